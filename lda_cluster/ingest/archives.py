"""A zip or tar archive is read as a folder."""

import io
from collections import defaultdict
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import IO, Any, NamedTuple

from xopen import xopen

from lda_cluster.ingest.files import InputFile, name_order, reason_to_leave_out
from lda_cluster.ingest.source import Source
from lda_cluster.ingest.unpacking import seekable


class Member(NamedTuple):
    name: str
    stored_bytes: int
    entry: Any  # as the archive's library describes it


def is_archive(source: Source) -> bool:
    return source.suffix in (".zip", ".tar", ".tgz")


def members(file: InputFile, source: Source) -> Iterator[tuple[InputFile, Source]]:
    """The archive's files in order of name, because later files revise earlier ones and its own order is arbitrary."""
    import tarfile
    import zipfile

    zipped = source.suffix == ".zip"
    with seekable(source) as stream:
        try:
            listed, open_entry = _zipped(stream) if zipped else _tarred(stream, source)
            wanted = list(_wanted(source, listed))
            alone = zipped and len(wanted) == 1
            for name, size, entry in sorted(wanted, key=lambda member: name_order(member.name)):
                path = Path(source.name, name.lstrip("/"))
                label = file.label if alone else Path(file.label, name).as_posix()
                with open_entry(entry) as stored, xopen(io.BufferedReader(stored), "rb", threads=0) as content:
                    # A member of a compressed tar takes no more room than the whole of that does.
                    stored_bytes = min(size, source.stored_bytes or size)
                    member = Source(
                        str(path), content, source.given_encoding, source.findings, stored_bytes=stored_bytes
                    )
                    yield InputFile(path, label, in_folder=file.in_folder or not alone), member
        except RuntimeError as error:  # a password, or a rare kind of compression
            raise source.error(None, f"cannot read this archive ({error}). Unpack it first") from error
        except (zipfile.BadZipFile, tarfile.TarError, EOFError, OSError) as error:
            raise source.failure(error, None, f"cannot read this archive ({error}). Is it cut short?") from error


def _wanted(source: Source, listed: list[Member]) -> Iterator[Member]:
    paths, beside = [Path(member.name).parts for member in listed], defaultdict[tuple[str, ...], set[str]](set)
    for parts in paths:
        beside[parts[:-1]].update(parts[-1:])
    for member, parts in zip(listed, paths, strict=True):
        reasons = (reason_to_leave_out(part, beside[parts[:depth]]) for depth, part in enumerate(parts))
        if reason := next(filter(None, reasons), None):
            source.findings.leave_out(f"{source.name}/{member.name}", reason)
        else:
            yield member


def _zipped(stream: IO[bytes]) -> tuple[list[Member], Callable[[Any], Any]]:
    import zipfile

    archive = zipfile.ZipFile(stream)
    files = [entry for entry in archive.infolist() if not entry.filename.endswith("/")]
    return [Member(entry.filename, entry.compress_size, entry) for entry in files], archive.open


def _tarred(stream: IO[bytes], source: Source) -> tuple[list[Member], Callable[[Any], Any]]:
    import tarfile

    archive = tarfile.TarFile(fileobj=stream)
    files = list(filter(tarfile.TarInfo.isfile, archive))
    # The library takes a missing or damaged header for the end, and would leave out every later file.
    stream.seek(archive.offset)
    if stream.read(tarfile.BLOCKSIZE) != bytes(tarfile.BLOCKSIZE):
        raise tarfile.ReadError("its list of files breaks off")
    for entry in archive:
        if entry.issym() or entry.islnk():
            source.findings.leave_out(f"{source.name}/{entry.name}", "links inside an archive")
    return [Member(entry.name, entry.size, entry) for entry in files], archive.extractfile
