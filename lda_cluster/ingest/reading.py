"""Any input as one stream of batches in which every document has an id."""

import os
import re
from collections.abc import Iterable, Iterator
from dataclasses import replace
from itertools import chain, groupby, islice
from typing import Any

import numpy as np

from lda_cluster.ingest import formats
from lda_cluster.ingest.archives import is_archive, members
from lda_cluster.ingest.batch import Batch, Record, batches_of
from lda_cluster.ingest.files import InputFile, find_files
from lda_cluster.ingest.limits import EMPTY_LIMIT, RECORD_LIMIT, RECORD_LINE_LIMIT, TOO_MANY_LINES
from lda_cluster.ingest.memory import read_memory
from lda_cluster.ingest.options import ReadOptions
from lda_cluster.ingest.source import Source, open_source

# A path; `Path`s; or documents in memory: strings, lists of tokens, dicts, a data frame or a matrix of counts.
Inputs = Any
# A start that spares a folder's many documents the search for a format.
PROSE = re.compile(rb"[A-Z][^\s:]{2,40}( [^\s:]{1,40}){7}")


def read_batches(inputs: Inputs, options: ReadOptions | None = None) -> Iterator[Batch]:
    """A `str` on its own is a path, and among others a document.

    Search and seed words come without `options`. They are words even where a file has the same name.
    """
    may_name_files, options = options is not None, options or ReadOptions()
    are_paths = isinstance(inputs, str | os.PathLike)
    if are_paths:
        inputs = [inputs]
    elif isinstance(inputs, Iterable) and not hasattr(inputs, "shape"):
        items = iter(inputs)
        first = list(islice(items, 1))
        inputs, are_paths = chain(first, items), bool(first) and isinstance(first[0], os.PathLike)
    if are_paths:
        return batched(contents(find_files(inputs), options))
    return _numbered(read_memory(inputs, options, may_name_files=may_name_files), "", first=0)


def batched(items: Iterable[Any]) -> Iterator[Batch]:
    for is_record, run in groupby(items, lambda item: isinstance(item, tuple)):
        yield from (batches_of if is_record else iter)(run)


def contents(files: Iterable[InputFile], options: ReadOptions) -> Iterator[Any]:
    """Batches, or a record for a file that is one document."""
    for number, (file, source) in enumerate(_sources(files, options)):
        prose = file.in_folder and source.suffix in (".txt", ".md") and PROSE.match(source.start)
        name = options.format or ("files" if prose else formats.recognise(source, options))
        if name == "files" or (name == "lines" and file.in_folder and not options.format):
            source.note("this and each plain file like it is one document. For one on each line, give --format lines")
            yield _whole_file(source, file)
        else:
            batches = _not_mostly_empty(source, formats.reader(name)(source, options))
            for batch in _numbered(batches, file.label and f"{file.label}:", first=1):
                yield replace(batch, file=number)


def _sources(files: Iterable[InputFile], options: ReadOptions) -> Iterator[tuple[InputFile, Source]]:
    said: set[str] = set()
    for file in files:
        with open_source(file.path, options.encoding, said) as source:
            yield from members(file, source) if is_archive(source) else [(file, source)]


def _whole_file(source: Source, file: InputFile) -> Record:
    lines: list[str] = []
    size = 0
    for block in source.blocks():
        size += len(block.data)
        if size > RECORD_LIMIT or len(lines) > RECORD_LINE_LIMIT:
            raise source.error(None, f"{TOO_MANY_LINES}. If each line is a document, give --format lines")
        lines += source.decode(block)
    label = os.fsencode(file.label or file.path.name).decode(errors="replace")
    folder = label.rpartition("/")[0]
    return label, "\n".join(lines), {"folder": folder} if folder else {}


def _not_mostly_empty(source: Source, batches: Iterable[Batch]) -> Iterator[Batch]:
    surplus = 0
    for batch in batches:
        empty = batch.texts.count("") if batch.bags is None else int((np.diff(batch.bags.offsets) == 0).sum())
        surplus += 2 * empty - len(batch.ids)
        if surplus > EMPTY_LIMIT:
            raise source.error(None, f"empty documents outnumber the others by over the limit of {EMPTY_LIMIT:,}")
        yield batch


def _numbered(batches: Iterable[Batch], prefix: str, first: int) -> Iterator[Batch]:
    prefix = os.fsencode(prefix).decode(errors="replace")
    named = False
    for batch in batches:
        named = named or any(batch.ids)
        if not all(batch.ids):
            # Among real ids, a bare number could be taken for one of them.
            start = prefix or ("row " if named else "")
            batch.ids = [id_ or f"{start}{number}" for number, id_ in enumerate(batch.ids, first)]
        first += len(batch.ids)
        yield batch
