"""The documents in input files, as batches that know their place."""

import os
from collections import deque
from collections.abc import Iterable, Iterator
from dataclasses import replace
from itertools import groupby
from typing import Any

import numpy as np

from lda_cluster.ingest import formats
from lda_cluster.ingest.archives import is_archive, members
from lda_cluster.ingest.batch import Batch, Place, Record, batches_of
from lda_cluster.ingest.files import InputFile
from lda_cluster.ingest.findings import Findings
from lda_cluster.ingest.limits import EMPTY_LIMIT
from lda_cluster.ingest.options import ReadOptions
from lda_cluster.ingest.pieces import Piece
from lda_cluster.ingest.source import Source, open_source

NO_TEXT = "no text, as in a scan"

type Document = tuple[int, Record]  # a file that is one document, after the index of its input


def read_piece(piece: Piece, options: ReadOptions, findings: Findings) -> Iterator[Batch]:
    items: Iterator[Any] = _of_range(piece, options, findings) if piece.span else _of_files(piece, options, findings)
    for is_document, run in groupby(items, lambda item: isinstance(item, tuple)):
        yield from (_document_batches if is_document else iter)(run)


def _of_files(piece: Piece, options: ReadOptions, findings: Findings) -> Iterator[Batch | Document]:
    for index, input_file in enumerate(piece.files, piece.first):
        with open_source(input_file.path, options.encoding, findings) as opened:
            sources = members(input_file, opened) if is_archive(opened) else [(input_file, opened)]
            for member, (file, source) in enumerate(sources):
                name = options.format or formats.recognise(source, options, in_folder=file.in_folder)
                if name not in formats.DOCUMENTS:
                    yield from _table(source, name, options, Place([index], member, _label(file)))
                elif record := _document(source, name, file):
                    yield index, record
                else:
                    findings.leave_out(source.name, NO_TEXT)
                    continue
                findings.files_read += 1


def _of_range(piece: Piece, options: ReadOptions, findings: Findings) -> Iterator[Batch]:
    """Read a range of a JSON Lines file. The start of the file decides the columns' roles."""
    (file,) = piece.files
    with open_source(file.path, options.encoding, findings) as start:
        next(formats.reader("jsonl")(start, options), None)
    with open_source(file.path, start.encoding, findings, piece.span) as source:
        source.roles = start.roles
        yield from _table(source, "jsonl", options, Place([piece.first], 0, _label(file)))
    findings.files_read += not source.offset


def _label(file: InputFile) -> str:
    return os.fsencode(file.label).decode(errors="replace")


def _document(source: Source, name: str, file: InputFile) -> Record | None:
    if (found := formats.document_reader(name)(source)) is None:
        return None
    text, columns = found
    label = _label(file if file.label else replace(file, label=file.path.name))
    folder = label.rpartition("/")[0]
    return label, text, ({"folder": folder} if folder else {}) | columns


def _document_batches(documents: Iterable[Document]) -> Iterator[Batch]:
    inputs = deque[int]()

    def records() -> Iterator[Record]:
        for index, record in documents:
            inputs.append(index)
            yield record

    for batch in batches_of(records()):
        yield replace(batch, place=Place([inputs.popleft() for _ in batch.ids], -1, ""))


def _table(source: Source, name: str, options: ReadOptions, place: Place) -> Iterator[Batch]:
    surplus = 0  # empty documents less the others
    for batch in formats.reader(name)(source, options):
        empty = batch.texts.count("") if batch.bags is None else int((np.diff(batch.bags.offsets) == 0).sum())
        surplus += 2 * empty - len(batch.ids)
        if surplus > EMPTY_LIMIT:
            raise source.error(None, f"empty documents outnumber the others by over the limit of {EMPTY_LIMIT:,}")
        yield replace(batch, place=place)
