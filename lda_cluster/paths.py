"""What is at a path. Only "no such file" means that nothing is.

`Path.exists`, `is_file`, `is_dir` and `glob` hide every error, so one failed `stat` on a shared disk would pass for
an absent file, and work would be deleted or started again. A test keeps them out of the package.
"""

import errno
import os
import stat
from fnmatch import fnmatchcase
from pathlib import Path

# A name that is too long, or that passes through a file, names nothing either.
ABSENT = (errno.ENOENT, errno.ENOTDIR, errno.ENAMETOOLONG)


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


def listed(folder: Path, pattern: str = "*") -> list[Path]:
    """The folder's entries whose names match, hidden ones too, in order. An absent folder has none."""
    try:
        return sorted(path for path in folder.iterdir() if fnmatchcase(path.name, pattern))
    except OSError as error:
        if error.errno in ABSENT:
            return []
        raise
