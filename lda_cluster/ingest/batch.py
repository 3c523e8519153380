"""What every reader yields: some consecutive documents, as text or as counts."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from typing import NamedTuple

import numpy as np

from lda_cluster.ingest.tuning import BATCH_BYTES, BATCH_DOCUMENTS

TITLE = "title"  # the column in which a reader of records repeats the title


class Bags(NamedTuple):
    """The arrays of a CSR matrix."""

    offsets: np.ndarray  # int64
    words: np.ndarray  # int32
    counts: np.ndarray  # float32


class Place(NamedTuple):
    """Where in the input a batch's records stand."""

    inputs: list[int]  # the index of their input file; or one for each, where each file is a record
    member: int = 0  # the index of the file within an archive
    label: str | None = None  # names the records that have no id. None for documents in memory


@dataclass
class Batch:
    ids: list[str]  # a reader gives "" for a document without one
    texts: list[str] = field(default_factory=list)
    columns: dict[str, list[str]] = field(default_factory=dict)
    title: str | None = None  # the column that repeats the start of the text
    tokenised: bool = False  # the texts are tokens between spaces
    bags: Bags | None = None  # in place of texts
    vocabulary: list[str] | None = None  # names the bags' words; a reader may append to it between batches
    width: int = 0  # of bags without a vocabulary
    revises: bool = False  # the format defines a repeated id as a revision
    deleted: list[str] = field(default_factory=list)  # ids withdrawn after these documents
    place: Place = field(default_factory=lambda: Place([0]))


Record = tuple[str, str, dict[str, str]]  # id, text, other columns
FileText = tuple[str, dict[str, str]]  # the text and other columns of a file that is one document


def batch_of(records: list[Record], *, revises: bool = False) -> Batch:
    names = dict.fromkeys(name for _, _, columns in records for name in columns)
    columns = {name: [values.get(name, "") for _, _, values in records] for name in names}
    return Batch([id_ for id_, _, _ in records], [text for _, text, _ in records], columns, TITLE, revises=revises)


def batches_of(records: Iterable[Record], *, revises: bool = False) -> Iterator[Batch]:
    waiting, size = [], 0
    for record in records:
        waiting.append(record)
        size += len(record[0]) + len(record[1]) + sum(map(len, record[2].values()))
        if size >= BATCH_BYTES or len(waiting) >= BATCH_DOCUMENTS:
            yield batch_of(waiting, revises=revises)
            waiting, size = [], 0
    if waiting:
        yield batch_of(waiting, revises=revises)
