"""Atomic publishing: a reader sees a whole file or folder, or none."""

import json
import os
import shutil
import stat
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any, BinaryIO

from lda_cluster.errors import DamagedFileError, InputError, LdaClusterError
from lda_cluster.paths import exists, is_folder, listed, make_folder, retried, status_of
from lda_cluster.store.lock import require_locks
from lda_cluster.store.partial import partial_name, partials_of, remove, writer_lives


def _rename(source: Path, target: Path) -> None:
    try:
        source.replace(target)
    except FileNotFoundError:
        # NFS can repeat a rename whose reply was lost, and then reports that the source is gone.
        if not exists(target):
            raise


def _cannot_write(path: Path, error: OSError) -> LdaClusterError:
    return LdaClusterError(f"Cannot write {path}: {error.strerror or error}.")


def _keep_access(path: Path, partial: Path) -> None:
    """Give the partial the owner, group, mode and access lists of what it is to replace, while it is still empty."""
    if (old := status_of(path)) is None:
        return
    for owner in (-1, old.st_uid):
        with suppress(OSError):  # only root may give a file away, and only a member to its group
            os.chown(partial, owner, old.st_gid)
    with suppress(PermissionError):  # some filesystems have no modes
        shutil.copystat(path, partial)
        if partial.stat().st_gid != old.st_gid:  # another group must not gain the first one's rights
            partial.chmod(stat.S_IMODE(old.st_mode) & ~stat.S_IRWXG)


def _remove_abandoned(path: Path, *, replaced: bool) -> None:
    """Once `path` is replaced, a partial from another machine is of no use, whether its writer lives or not."""
    with suppress(PermissionError):  # a folder may be written to and not listed
        for partial in partials_of(path):
            if (lives := writer_lives(partial)) is False or (replaced and lives is None):
                remove(partial)


@contextmanager
def stored_file(path: Path, *, durable: bool = True, private: bool = False) -> Iterator[BinaryIO]:
    """Write under a hidden name, then rename.

    A `durable` file is flushed to the disk, and keeps the permissions of the file that it replaces. A `private` file
    lies in a folder that no later holder of the lock will use, so the lock is not checked.
    """
    partial = partial_name(path)
    try:
        with partial.open("xb") as file:
            if durable:
                _keep_access(path, partial)
            yield file
            if durable:
                file.flush()
                os.fsync(file.fileno())
        if not private:
            require_locks(path)
        _rename(partial, path)
    except BaseException as error:
        remove(partial)
        if isinstance(error, OSError) and error.filename in (None, str(partial)):
            raise _cannot_write(path, error) from error
        raise


@contextmanager
def atomic_file(path: Path) -> Iterator[BinaryIO]:
    """A `stored_file` that the user names. A link is followed, and what a killed writer left is removed."""
    path = path.resolve()
    _remove_abandoned(path, replaced=False)
    with stored_file(path) as file:
        yield file
    _remove_abandoned(path, replaced=True)


def share_file(source: Path, target: Path) -> None:
    """Give a file that never changes a second name."""
    require_locks(target)
    try:
        os.link(source, target)
    except OSError:  # some cluster filesystems have no hard links between folders
        shutil.copyfile(source, target)


def require_unused(path: Path) -> None:
    if exists(path) and not (is_folder(path) and not listed(path)):
        raise InputError(f"{path} already exists and is not an empty folder. Choose another --out, or remove it.")


@contextmanager
def scratch_folder(path: Path) -> Iterator[Path]:
    """A hidden folder beside `path`, which is removed afterwards or, after a kill, the next time."""
    path = path.resolve()
    _remove_abandoned(path, replaced=False)
    partial = partial_name(path)
    try:
        try:
            make_folder(partial)
        except OSError as error:
            raise _cannot_write(path, error) from error
        yield partial
    finally:
        remove(partial)


@contextmanager
def private_scratch_folder(path: Path) -> Iterator[Path]:
    """A scratch folder that only its owner can open, because it will hold documents' words and ids."""
    with scratch_folder(path) as folder:
        with suppress(PermissionError):  # some filesystems have no modes
            folder.chmod(0o700)
        yield folder


@contextmanager
def atomic_folder(path: Path) -> Iterator[Path]:
    """Yield a hidden folder that becomes `path` on success. Nothing that exists is overwritten."""
    require_unused(path)
    path = path.resolve()
    with scratch_folder(path) as partial:
        _keep_access(path, partial)
        yield partial
        require_unused(path)
        _rename(partial, path)
    _remove_abandoned(path, replaced=True)


def check_format(path: Path, header: Any, kind: str, version: int) -> None:
    if not isinstance(header, dict) or header.get("format") != f"ldacluster-{kind}":
        raise DamagedFileError(f"{path} is not an ldacluster {kind} file.")
    if not isinstance(header.get("version"), int):
        raise DamagedFileError(f"{path} is damaged: it names no version.")
    if header["version"] > version:
        raise InputError(
            f"{path} has {kind} format {header['version']}, and this ldacluster reads up to {version}. Upgrade it."
        )


def format_header(kind: str, version: int) -> dict[str, Any]:
    return {"format": f"ldacluster-{kind}", "version": version}


@retried
def write_json(path: Path, kind: str, version: int, content: dict[str, Any], *, durable: bool = True) -> None:
    with stored_file(path, durable=durable) as file:
        file.write(json.dumps(format_header(kind, version) | content, indent=1).encode())


@retried
def read_json(path: Path, kind: str, version: int) -> dict[str, Any]:
    try:
        content = json.loads(path.read_bytes())
    except ValueError as error:
        raise DamagedFileError(f"{path} is damaged: {error}.") from error
    check_format(path, content, kind, version)
    return {key: value for key, value in content.items() if key not in ("format", "version")}
