"""A file that can be read in any order, for the formats that are not read from start to end."""

from collections.abc import Iterable, Iterator
from contextlib import ExitStack, contextmanager
from tempfile import TemporaryFile, gettempdir
from typing import IO

from lda_cluster.errors import LdaClusterError
from lda_cluster.ingest.limits import TOO_PACKED, unpacked_limit
from lda_cluster.ingest.source import Source


def check_unpacked(source: Source, stored: int | None, unpacked: int, advice: str) -> None:
    """`stored` and `unpacked` are sizes in bytes. A pipe's stored size is unknown."""
    if stored is not None and unpacked > unpacked_limit(stored):
        raise source.error(None, f"{TOO_PACKED}. If you trust the file, {advice}")


@contextmanager
def seekable(source: Source) -> Iterator[IO[bytes]]:
    """The file itself, or a copy of one that is compressed, a pipe or in an archive."""
    if source.stored_file and source.is_plain_file:
        source.stored_file.seek(0)
        yield source.stored_file
    else:
        with temporary_copy(source, _limited_chunks(source)) as copy:
            yield copy


def _limited_chunks(source: Source) -> Iterator[bytes]:
    size = 0
    for chunk in source.chunks():
        size += len(chunk)
        stored = source.stored_file.tell() if source.stored_file else source.stored_bytes
        check_unpacked(source, stored, size, "unpack it first")
        yield chunk


@contextmanager
def temporary_copy(source: Source, chunks: Iterable[bytes]) -> Iterator[IO[bytes]]:
    """A file of these chunks, open at its start."""
    with ExitStack() as stack:
        # Without a buffer, closing the file has nothing left to fail on.
        file = stack.enter_context(TemporaryFile(buffering=0))
        for chunk in chunks:
            try:
                written = 0
                while written < len(chunk):
                    written += file.write(chunk[written:])
            except OSError as error:
                raise LdaClusterError(
                    f"Cannot copy {source.name} to a temporary file in {gettempdir()}: {error.strerror}. "
                    "Make room there, or set TMPDIR to another folder."
                ) from error
        file.seek(0)
        yield stack.enter_context(open(file.fileno(), "rb", closefd=False))
