"""Atomic publishing: a reader sees a whole file or folder, or none."""

import json
import os
import shutil
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any, BinaryIO

from lda_cluster.errors import DamagedFileError, InputError, LdaClusterError
from lda_cluster.paths import exists, is_folder

PARTIAL_SUFFIX = ".partial"


def _partial_name(path: Path) -> Path:
    return path.with_name(f".{path.name[:100]}.{os.urandom(6).hex()}{PARTIAL_SUFFIX}")


def _rename(source: Path, target: Path) -> None:
    try:
        source.replace(target)
    except FileNotFoundError:
        # NFS can repeat a rename whose reply was lost, and then reports that the source is gone.
        if not exists(target):
            raise


def _cannot_write(path: Path, error: OSError) -> LdaClusterError:
    return LdaClusterError(f"Cannot write {path}: {error.strerror or error}.")


@contextmanager
def atomic_file(path: Path, *, durable: bool = True) -> Iterator[BinaryIO]:
    """Write under a hidden name, then rename. Scratch files that a crash may lose pass `durable=False`."""
    partial = _partial_name(path)
    try:
        with partial.open("xb") as file:
            yield file
            if durable:
                file.flush()
                os.fsync(file.fileno())
        _rename(partial, path)
    except BaseException as error:
        partial.unlink(missing_ok=True)
        if isinstance(error, OSError) and error.filename in (None, str(partial)):
            raise _cannot_write(path, error) from error
        raise


def require_unused(path: Path) -> None:
    if exists(path) and not (is_folder(path) and not any(path.iterdir())):
        raise InputError(f"{path} already exists and is not an empty folder. Choose another --out, or remove it.")


@contextmanager
def atomic_folder(path: Path) -> Iterator[Path]:
    """Yield a hidden folder that becomes `path` on success. Nothing that exists is overwritten."""
    require_unused(path)
    path = path.resolve()
    partial = _partial_name(path)
    try:
        partial.mkdir(parents=True)
    except OSError as error:
        raise _cannot_write(path, error) from error
    try:
        yield partial
        require_unused(path)
        _rename(partial, path)
    finally:
        shutil.rmtree(partial, ignore_errors=True)


def check_format(path: Path, header: Any, kind: str, version: int) -> None:
    if not isinstance(header, dict) or header.get("format") != f"ldacluster-{kind}":
        raise DamagedFileError(f"{path} is not an ldacluster {kind} file.")
    if header["version"] > version:
        raise InputError(
            f"{path} has {kind} format {header['version']}, and this ldacluster reads up to {version}. Upgrade it."
        )


def format_header(kind: str, version: int) -> dict[str, Any]:
    return {"format": f"ldacluster-{kind}", "version": version}


def write_json(path: Path, kind: str, version: int, content: dict[str, Any], *, durable: bool = True) -> None:
    with atomic_file(path, durable=durable) as file:
        file.write(json.dumps(format_header(kind, version) | content, indent=1).encode())


def read_json(path: Path, kind: str, version: int) -> dict[str, Any]:
    try:
        content = json.loads(path.read_bytes())
    except ValueError as error:
        raise DamagedFileError(f"{path} is damaged: {error}.") from error
    check_format(path, content, kind, version)
    return {key: value for key, value in content.items() if key not in ("format", "version")}
