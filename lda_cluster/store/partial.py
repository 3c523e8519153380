"""Hidden names for files and folders that are being written, and the removal of those that a killed process left."""

import os
import re
import shutil
import socket
import zlib
from contextlib import suppress
from pathlib import Path

from lda_cluster.paths import listed, status_of

SUFFIX = ".partial"
# Leaves room for the rest of a partial name in 255 bytes, at up to four bytes a character.
NAME_CHARACTERS = 50


def machine() -> str:
    """An id that is the same for processes that can see each other.

    Linux containers may share a host name and not their processes. On other systems, the host name alone decides.
    """
    namespace = status_of("/proc/self/ns/pid")
    return f"{zlib.crc32(f'{socket.gethostname()} {namespace and namespace.st_ino}'.encode()):08x}"


def _prefix(path: Path) -> str:
    name = path.name
    return (
        f".{name}." if len(name) <= NAME_CHARACTERS else f".{name[:NAME_CHARACTERS]}{zlib.crc32(os.fsencode(name)):x}."
    )


def partial_name(path: Path) -> Path:
    return path.with_name(f"{_prefix(path)}{machine()}-{os.getpid()}-{os.urandom(4).hex()}{SUFFIX}")


def partials_of(path: Path) -> list[Path]:
    pattern = re.compile(re.escape(_prefix(path)) + r"[\da-f-]{12,}" + re.escape(SUFFIX))
    return [found for found in listed(path.parent) if pattern.fullmatch(found.name)]


def writer_lives(partial: Path) -> bool | None:
    """Whether the process that writes it is alive, or None if this machine cannot tell."""
    writer = re.search(rf"\.{machine()}-(\d{{1,9}})-\w+{re.escape(SUFFIX)}$", partial.name)
    if writer is None:
        return None
    try:
        os.kill(int(writer[1]), 0)
    except ProcessLookupError:
        return False
    except PermissionError:  # it is another user's
        pass
    return True


def remove(partial: Path) -> None:
    with suppress(OSError):
        partial.unlink()
    shutil.rmtree(partial, ignore_errors=True)
