"""Any input as one stream of batches in which every document has an id."""

import os
import re
from collections.abc import Iterable, Iterator
from dataclasses import replace
from itertools import chain, groupby, islice
from typing import Any

from lda_cluster.ingest import formats
from lda_cluster.ingest.archives import is_archive, members
from lda_cluster.ingest.batch import Batch, Record, batches_of
from lda_cluster.ingest.files import InputFile, find_files
from lda_cluster.ingest.memory import read_memory
from lda_cluster.ingest.options import ReadOptions
from lda_cluster.ingest.source import RECORD_LIMIT, TOO_LONG, Source, open_source

# A path; `Path`s; or documents in memory: strings, lists of tokens, dicts, a data frame or a matrix of counts.
Inputs = Any
# A start that spares a folder's many documents the search for a format.
PROSE = re.compile(rb"[A-Z][^\s:]{2,40}( [^\s:]{1,40}){7}")


def read_batches(inputs: Inputs, options: ReadOptions) -> Iterator[Batch]:
    """A `str` on its own is a path, and among others a document."""
    if isinstance(inputs, str | os.PathLike):
        inputs = [inputs]
    elif hasattr(inputs, "shape") or not isinstance(inputs, Iterable):
        return _numbered(read_memory(inputs, options), "", first=0)
    else:
        items = iter(inputs)
        first = list(islice(items, 1))
        inputs = chain(first, items)
        if not (first and isinstance(first[0], os.PathLike)):
            return _numbered(read_memory(inputs, options), "", first=0)
    return batched(contents(find_files(inputs), options))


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
            for batch in _numbered(formats.reader(name)(source, options), file.label and f"{file.label}:", first=1):
                yield replace(batch, file=number)


def _sources(files: Iterable[InputFile], options: ReadOptions) -> Iterator[tuple[InputFile, Source]]:
    said: set[str] = set()
    for file in files:
        with open_source(file.path, options.encoding, said) as source:
            yield from members(file, source) if is_archive(source) else [(file, source)]


def _whole_file(source: Source, file: InputFile) -> Record:
    lines, size = [], 0
    for block in source.blocks():
        size += len(block.data)
        if size > RECORD_LIMIT:
            raise source.error(None, f"{TOO_LONG}. If each line is a document, give --format lines")
        lines += source.decode(block)
    label = os.fsencode(file.label or file.path.name).decode(errors="replace")
    folder = label.rpartition("/")[0]
    return label, "\n".join(lines), {"folder": folder} if folder else {}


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
