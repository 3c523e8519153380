"""Progress for long work. It follows the `lda_cluster` logger: shown at level INFO, silent above it."""

import logging
import sys
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager

from lda_cluster.tuning import SECONDS_BETWEEN_LINES

log = logging.getLogger("lda_cluster")


@contextmanager
def progress(title: str, unit: str, total: int | None = None) -> Iterator[Callable[..., None]]:
    """Yield `advance(amount=1, note="")`, which moves a bar on a terminal and otherwise logs now and then."""
    if log.isEnabledFor(logging.INFO) and sys.stderr.isatty():
        from tqdm.contrib.logging import tqdm_logging_redirect

        with tqdm_logging_redirect(desc=title, unit=f" {unit}", total=total, leave=False, loggers=[log]) as bar:

            def move_bar(amount: int = 1, note: str = "") -> None:
                bar.set_postfix_str(note, refresh=False)
                bar.update(amount)

            yield move_bar
        return

    done, last_line = 0, time.monotonic()

    def log_line(amount: int = 1, note: str = "") -> None:
        nonlocal done, last_line
        done += amount
        if time.monotonic() - last_line >= SECONDS_BETWEEN_LINES:
            last_line = time.monotonic()
            log.info("%s: %s%s %s%s", title, f"{done:,}", f" of {total:,}" if total else "", unit, note and f", {note}")

    yield log_line
