"""Documents that are already in memory."""

from collections.abc import Iterable, Iterator, Mapping
from dataclasses import replace
from itertools import batched, chain, filterfalse, islice, starmap
from typing import Any

import numpy as np

from lda_cluster.errors import InputError
from lda_cluster.ingest.batch import Batch, Record, batches_of
from lda_cluster.ingest.cells import cell_text
from lda_cluster.ingest.columns import object_batches
from lda_cluster.ingest.counts import load_vocabulary, matrix_batches
from lda_cluster.ingest.file_names import refuse_file_names
from lda_cluster.ingest.findings import Findings
from lda_cluster.ingest.options import ReadOptions
from lda_cluster.ingest.source import Origin
from lda_cluster.ingest.tuning import BATCH_MEMORY_RECORDS, MEMORY_SAMPLE_ITEMS

NAME = "The input"
TOKEN_LISTS = (list, tuple, np.ndarray)


def read_memory(documents: Any, options: ReadOptions, findings: Findings, *, may_name_files: bool) -> Iterator[Batch]:
    if hasattr(documents, "columns") and hasattr(documents, "to_dict"):
        documents = documents.to_dict("records")
    elif len(getattr(documents, "shape", ())) == 2:
        return matrix_batches(NAME, documents, load_vocabulary(options))
    if not isinstance(documents, Iterable):
        raise InputError(f"Cannot read documents from {type(documents).__name__}. Give paths, texts or a matrix.")
    items = iter(documents)
    first = list(islice(items, MEMORY_SAMPLE_ITEMS))
    if may_name_files:
        refuse_file_names(first)
    items = chain(first, items)
    example = next(filterfalse(_is_missing, first), "")
    if isinstance(example, Mapping):
        objects = batched(starmap(_record, enumerate(items)), BATCH_MEMORY_RECORDS, strict=False)
        return object_batches(Origin(NAME, findings), objects, options)
    if isinstance(example, TOKEN_LISTS):
        records: Iterator[Record] = (("", _joined(number, tokens), {}) for number, tokens in enumerate(items))
        return (replace(batch, tokenised=True) for batch in batches_of(records))
    return batches_of(("", _text(number, item), {}) for number, item in enumerate(items))


def _is_missing(item: Any) -> bool:
    """None, NaN and the like stand for an empty document, so that the others keep their places."""
    return not isinstance(item, Iterable) and not cell_text(item)


def _record(number: int, item: Any) -> Mapping[Any, Any]:
    if isinstance(item, Mapping):
        return item
    if not _is_missing(item):
        raise InputError(f"Document {number} is {type(item).__name__}, but the first ones are dicts.")
    return {}


def _text(number: int, item: Any) -> str:
    if not isinstance(item, str) and cell_text(item):
        raise InputError(f"Document {number} is {type(item).__name__}, not text.")
    return cell_text(item)


def _joined(number: int, tokens: Any) -> str:
    if _is_missing(tokens):
        return ""
    if not isinstance(tokens, TOKEN_LISTS) or not all(isinstance(token, str) for token in tokens):
        raise InputError(f"Document {number} is not a list of words. Give counts as a NumPy or SciPy matrix.")
    return " ".join("_".join(token.split()) for token in tokens)
