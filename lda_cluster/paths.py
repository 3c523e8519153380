"""Finding out what is at a path, without taking an error of the disk for an absent file.

`Path.exists`, `is_file`, `is_dir` and `glob` hide every error, so one failed `stat` on a shared disk would pass for
an absent file, and work would be deleted or started again. A test keeps them out of the package.

A shared disk also has temporary errors, and remembers that a name was absent. `retried` and `appears` deal with those.
"""

import errno
import math
import os
import stat
import time
from collections.abc import Callable
from fnmatch import fnmatchcase
from functools import wraps
from pathlib import Path

from lda_cluster.tuning import APPEARING_SECONDS, BY_NAME_SECONDS, LISTING_SECONDS, RETRY_SECONDS

# A name that is too long, or that passes through a file, names nothing either.
ABSENT = (errno.ENOENT, errno.ENOTDIR, errno.ENAMETOOLONG)
# What soft NFS mounts and evicted Lustre clients report until they have reconnected.
TEMPORARY = (errno.EIO, errno.ESTALE, errno.ETIMEDOUT, errno.ESHUTDOWN, errno.ENOTCONN)


def retried[**Arguments, Result](operation: Callable[Arguments, Result]) -> Callable[Arguments, Result]:
    """Repeat an operation that fails with a temporary error of the disk, or with an error that one has caused."""

    @wraps(operation)
    def repeat(*arguments: Arguments.args, **options: Arguments.kwargs) -> Result:
        for pause in RETRY_SECONDS:
            try:
                return operation(*arguments, **options)
            except Exception as error:
                causes = error, error.__cause__
                if not any(isinstance(cause, OSError) and cause.errno in TEMPORARY for cause in causes):
                    raise
            time.sleep(pause)
        return operation(*arguments, **options)

    return repeat


@retried
def make_folder(path: Path) -> None:
    path.mkdir(parents=True, exist_ok=True)


@retried
def delete_file(path: Path) -> None:
    path.unlink(missing_ok=True)


@retried
def status_of(path: str | os.PathLike[str], *, follow_links: bool = True) -> os.stat_result | None:
    try:
        return os.stat(path, follow_symlinks=follow_links)  # noqa: PTH116 (it takes strings too)
    except OSError as error:
        if error.errno in ABSENT:
            return None
        raise


def exists(path: str | os.PathLike[str]) -> bool:
    return status_of(path) is not None


def is_file(path: str | os.PathLike[str]) -> bool:
    return (status := status_of(path)) is not None and stat.S_ISREG(status.st_mode)


def is_folder(path: str | os.PathLike[str]) -> bool:
    return (status := status_of(path)) is not None and stat.S_ISDIR(status.st_mode)


def is_link(path: str | os.PathLike[str]) -> bool:
    return (status := status_of(path, follow_links=False)) is not None and stat.S_ISLNK(status.st_mode)


@retried
def listed(folder: Path, pattern: str = "*") -> list[Path]:
    """The folder's entries whose names match, hidden ones too, in order. An absent folder has none."""
    try:
        return sorted(path for path in folder.iterdir() if fnmatchcase(path.name, pattern))
    except OSError as error:
        if error.errno in ABSENT:
            return []
        raise


def appears(path: Path, seconds: float = APPEARING_SECONDS) -> bool:
    """Whether a file that another machine makes, at an absolute path, becomes visible here within `seconds`.

    NFS remembers for up to a minute that a name was absent, until its folder is listed. So the folder is listed first.
    But a listing can stay stale for as long as the folder does not change again, so now and then the name is tried too.
    """
    deadline = time.monotonic() + seconds
    by_name = min(deadline, time.monotonic() + BY_NAME_SECONDS) if seconds > 0 else math.inf
    while True:
        now = time.monotonic()
        if (_is_listed(path) or now >= by_name) and exists(path):
            return True
        if now >= deadline:
            return False
        if now >= by_name:
            by_name = min(deadline, now + BY_NAME_SECONDS)
        time.sleep(LISTING_SECONDS)


def _is_listed(path: Path) -> bool:
    try:
        return path.name in retried(os.listdir)(path.parent)
    except PermissionError:  # a folder may be passed through and not listed
        return True
    except FileNotFoundError:
        _is_listed(path.parent)  # the folder's own absence may be what is remembered
        return False
