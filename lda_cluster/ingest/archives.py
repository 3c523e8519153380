"""A zip or tar archive is read as a folder."""

import io
import shutil
from collections.abc import Iterator
from pathlib import Path
from tempfile import TemporaryFile
from typing import Any

from xopen import xopen

from lda_cluster.ingest.files import InputFile, is_litter
from lda_cluster.ingest.source import Source


def is_archive(source: Source) -> bool:
    return source.suffix in (".zip", ".tar", ".tgz")


def members(file: InputFile, source: Source) -> Iterator[tuple[InputFile, Source]]:
    import tarfile
    import zipfile

    try:
        for name, stream, alone in _zipped(source) if source.suffix == ".zip" else _tarred(source):
            if _wanted(name):
                path = Path(source.name, name.lstrip("/"))
                label = file.label if alone else Path(file.label, name).as_posix()
                with xopen(io.BufferedReader(stream), "rb", threads=0) as content:
                    member = Source(str(path), content, source.encoding, source.said)
                    yield InputFile(path, label, in_folder=file.in_folder or not alone), member
    except (zipfile.BadZipFile, tarfile.TarError, RuntimeError, EOFError, OSError) as error:
        raise source.error(None, f"cannot read this archive ({error}). Is it cut short?") from error


def _wanted(name: str) -> bool:
    return not name.endswith("/") and not any(map(is_litter, Path(name).parts))


def _zipped(source: Source) -> Iterator[tuple[str, Any, bool]]:
    import zipfile

    with source.seekable() as stream, zipfile.ZipFile(stream) as archive:
        entries = sorted((entry for entry in archive.infolist() if _wanted(entry.filename)), key=lambda e: e.filename)
        for entry in entries:
            with archive.open(entry) as member:
                yield entry.filename, member, len(entries) == 1


def _tarred(source: Source) -> Iterator[tuple[str, Any, bool]]:
    import tarfile

    # Later files revise earlier ones, and a tar's own order is chance. A compressed one can be read only in that.
    with xopen(source.name, "rb", threads=0) as stream, TemporaryFile() as plain:
        shutil.copyfileobj(stream, plain)
        plain.seek(0)
        with tarfile.open(fileobj=plain, mode="r:") as archive:
            for entry in sorted(filter(tarfile.TarInfo.isfile, archive), key=lambda entry: entry.name):
                yield entry.name, archive.extractfile(entry), False
