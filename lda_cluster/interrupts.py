"""Ending a command on a signal, whenever it comes.

The handler raises an exception, so that progress is saved and workers are ended. But that exception can be raised
inside a library, which may swallow it or be left holding a lock. So a thread ends the process in any case after a
few seconds, which is safe because every command recovers from being killed.
"""

import os
import signal
import sys
import threading
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from types import FrameType

from lda_cluster.tuning import GRACE_SECONDS

SIGNALS = (signal.SIGINT, signal.SIGTERM, signal.SIGHUP)

_finished: list[Callable[[], bool]] = []


def finish_once(published: Callable[[], bool]) -> None:
    """Ignore signals from the moment that `published()` is true, for a command that could not then be repeated."""
    _finished.append(published)


def _end_after_grace(wakeups: int) -> None:
    while (number := os.read(wakeups, 1)[0]) not in SIGNALS:
        pass
    time.sleep(GRACE_SECONDS)
    os._exit(128 + number)


@contextmanager
def ending_on_signals() -> Iterator[None]:
    """Wrap a whole command. After a signal, the process ends here, and its status is 128 plus the signal's number."""
    received: list[int] = []

    def interrupt(number: int, frame: FrameType | None) -> None:
        if not received and not any(published() for published in _finished):
            received.append(number)
            raise SystemExit(128 + number)

    # Python writes to this pipe at once, even while the main thread is inside a kernel.
    wakeups, writing = os.pipe()
    os.set_blocking(writing, False)
    signal.set_wakeup_fd(writing)
    threading.Thread(target=_end_after_grace, args=(wakeups,), daemon=True).start()
    try:
        for number in SIGNALS:
            if signal.getsignal(number) != signal.SIG_IGN:  # as under nohup
                signal.signal(number, interrupt)
        yield
    finally:
        # If the exception was swallowed and the result published, the command has succeeded.
        if not received or any(published() for published in _finished):
            for number in SIGNALS:
                signal.signal(number, signal.SIG_IGN)
        else:
            with suppress(OSError, RuntimeError):
                sys.stdout.flush()
            os._exit(128 + received[0])  # without waiting for threads that are still computing
