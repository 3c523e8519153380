"""The input, cut into pieces that can be read separately. The cuts depend only on the files."""

import os
import stat
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import pairwise

from lda_cluster.ingest import formats
from lda_cluster.ingest.files import COMPRESSED, InputFile
from lda_cluster.ingest.limits import RECORD_LIMIT
from lda_cluster.ingest.options import ReadOptions
from lda_cluster.ingest.source import Span, open_source
from lda_cluster.ingest.tuning import FILE_COST, PIECE_COST, SLOW_FILE_FACTOR

SLOW_SUFFIXES = (*COMPRESSED, ".zip", ".tgz", ".parquet", ".xlsx", ".pdf", ".docx", ".odt", ".html", ".htm", ".eml")


@dataclass(frozen=True)
class Piece:
    """Some consecutive files, or a range of one."""

    first: int  # the index of its first file in the input
    files: list[InputFile]
    stored_bytes: int | None  # None for a pipe, which can be read only once
    cost: int = 0
    span: Span | None = None

    @property
    def is_json_lines(self) -> bool:
        return bool(self.span) or all({".jsonl", ".ndjson"} & set(file.path.suffixes) for file in self.files)


def cut_input(files: list[InputFile], options: ReadOptions) -> Iterator[Piece]:
    first = size = cost = 0
    for index, file in enumerate(files):
        stored = _stored_bytes(file)
        own_cost = FILE_COST + (stored or 0) * (
            SLOW_FILE_FACTOR if file.path.name.lower().endswith(SLOW_SUFFIXES) else 1
        )
        if index > first and (stored is None or cost + own_cost > PIECE_COST):
            yield Piece(first, files[first:index], size, cost)
            first, size, cost = index, 0, 0
        if stored is None:
            yield Piece(index, [file], None)
            first += 1
        elif stored > 2 * PIECE_COST and (edges := _line_edges(file, stored, options)):
            for start, stop in pairwise(edges):
                yield Piece(index, [file], stop - start, stop - start, (start, stop if stop < stored else None))
            first += 1
        else:
            size, cost = size + stored, cost + own_cost
    if first < len(files):
        yield Piece(first, files[first:], size, cost)


def _stored_bytes(file: InputFile) -> int | None:
    """The file's size, or None for a pipe. A missing file gives None too, and is reported when it is read."""
    try:
        status = os.stat(file.path)  # noqa: PTH116 (Path is slow, for a folder's many files)
    except OSError:
        return None
    return status.st_size if stat.S_ISREG(status.st_mode) and str(file.path) != "-" else None


def _line_edges(file: InputFile, size: int, options: ReadOptions) -> list[int]:
    """Where to cut plain JSON Lines in UTF-8. In other formats, a line's start may lie inside a record."""
    with open_source(file.path, options.encoding) as source:
        stored = source.stored_file
        if not (stored and source.is_plain_file and source.encoding in (None, "utf-8", "utf-8-sig")):
            return []
        if (options.format or formats.recognise(source, options, in_folder=file.in_folder)) != "jsonl":
            return []
        edges = [0]
        while edges[-1] + PIECE_COST < size:
            stored.seek(edges[-1] + PIECE_COST)
            if not stored.readline(RECORD_LIMIT).endswith(b"\n") or stored.tell() >= size:
                break
            edges.append(stored.tell())
        return [*edges, size]
