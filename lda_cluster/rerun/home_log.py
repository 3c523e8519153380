"""Locking a home folder, writing its log, and explaining a failure."""

import logging
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from logging.handlers import RotatingFileHandler
from pathlib import Path

from lda_cluster.errors import LdaClusterError, LockedError, cause_of
from lda_cluster.paths import is_link
from lda_cluster.progress import log
from lda_cluster.rerun.tuning import LOG_BYTES
from lda_cluster.store.home import Home
from lda_cluster.store.lock import locked, require_locks

# For the log alone, whatever is shown on the terminal.
file_log = logging.getLogger("lda_cluster.file_log")
file_log.setLevel(logging.INFO)
file_log.propagate = False


class _LogFile(RotatingFileHandler):
    def emit(self, record: logging.LogRecord) -> None:
        with suppress(LockedError, OSError):
            require_locks(Path(self.baseFilename))
            super().emit(record)

    def handleError(self, record: logging.LogRecord) -> None:
        """Ignore a failure to log, so that on a full disk the job's own error is shown."""


def _explained(error: Exception, home: Home) -> LdaClusterError:
    if isinstance(error, LdaClusterError):
        kind, cause = type(error), str(error)
    elif isinstance(error, OSError | MemoryError):
        kind, cause = LdaClusterError, cause_of(error).removesuffix(".") + "."
    else:
        kind, cause = LdaClusterError, f"Unexpected {error!r}. Please report it."
    file_log.error("%s", cause, exc_info=not isinstance(error, LdaClusterError))
    version = home.link.resolve().name.lstrip("0")
    state = f"{home.link} is version {version}." if is_link(home.link) else "Nothing is published."
    return kind(f"{cause} {state} The log is {home.log_path}.")


@contextmanager
def locked_with_log(home: Home) -> Iterator[None]:
    """The log is written only under the lock, because appending from two NFS clients garbles a file."""
    home.check()
    with locked(home.folder):
        home.create()
        file = _LogFile(home.log_path, maxBytes=LOG_BYTES, backupCount=1, encoding="utf-8", errors="backslashreplace")
        file.setFormatter(logging.Formatter("%(asctime)s %(levelname)s %(message)s", "%Y-%m-%d %H:%M:%S%z"))
        for logger in (log, file_log):
            logger.addHandler(file)
        try:
            yield
        except Exception as error:
            raise _explained(error, home) from error
        except BaseException:
            file_log.error("Interrupted. The next rerun finishes the job.")
            raise
        finally:
            for logger in (log, file_log):
                logger.removeHandler(file)
            file.close()
