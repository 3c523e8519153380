"""A corpus's document-term matrix and its table of documents, as files for R and Python."""

import io
from collections.abc import Callable, Iterator
from functools import lru_cache
from pathlib import Path
from typing import BinaryIO

import numpy as np
from scipy.io import mmwrite
from scipy.sparse import coo_matrix, csr_matrix, vstack

from lda_cluster.analysis.columns import column_names
from lda_cluster.analysis.inferred import joined
from lda_cluster.analysis.spreadsheet import csv_bytes
from lda_cluster.progress import progress
from lda_cluster.store.corpus import OPEN_SHARDS, Corpus
from lda_cluster.store.documents import Documents
from lda_cluster.store.passages import document_id, is_chunked
from lda_cluster.store.texts import Texts

# What is held at once, which takes about 100 MB. A document's cells count as some entries more.
BATCH_ENTRIES, DOCUMENT_ENTRIES = 1 << 20, 20
# The number of entries is known last, so the header has a fixed length and is written again.
HEADER_BYTES = 160
OWN_COLUMNS = ("id", "document", "tokens")

type Batch = list[tuple[int, np.ndarray]]  # shards, each with some of its rows


def _batches(corpus: Corpus) -> Iterator[tuple[Batch, np.ndarray]]:
    """Runs of documents in input order, each with the order that its shards' rows must be put in."""
    parts = []
    for index, span in corpus.locate():
        shard = corpus.shard(index)
        rows = np.flatnonzero(corpus.members(shard, span, "all"))
        parts.append((shard.keys[rows], np.full(len(rows), index), rows, np.diff(shard.offsets)[rows]))
    keys, shards, rows, lengths = map(np.concatenate, zip(*parts, strict=True))
    order = np.argsort(keys, kind="stable")
    edges = np.flatnonzero(np.diff(np.cumsum(lengths[order] + DOCUMENT_ENTRIES) // BATCH_ENTRIES)) + 1
    for stored in map(np.sort, np.split(order, edges)):
        by_shard = np.split(stored, np.flatnonzero(np.diff(shards[stored])) + 1)
        yield [(int(shards[own[0]]), rows[own]) for own in by_shard], np.argsort(keys[stored], kind="stable")


def _counts(corpus: Corpus, index: int, rows: np.ndarray) -> csr_matrix:
    shard = corpus.shard(index)
    bags = shard.offsets[rows], shard.offsets[rows + 1], shard.words, shard.counts
    return Documents(shard.keys[rows], *bags, corpus.vocabulary.word_rows).to_csr(corpus.manifest.words)


def _cells(texts_of: Callable[[int], dict[str | None, Texts]], batch: Batch, name: str | None) -> Texts:
    """Empty where a shard lacks the column."""
    found = ((texts_of(index).get(name), rows) for index, rows in batch)
    return joined(Texts.of([""] * len(rows)) if texts is None else texts.take(rows) for texts, rows in found)


def _write_entries(file: BinaryIO, counts: csr_matrix, first_row: int) -> None:
    entries, text = counts.tocoo(), io.BytesIO()
    shape = first_row + counts.shape[0], counts.shape[1]
    mmwrite(text, coo_matrix((entries.data, (entries.row + first_row, entries.col)), shape), symmetry="general")
    text.seek(0)
    next(line for line in text if not line.startswith(b"%"))  # the header ends with the sizes
    file.write(text.read())


def _header(corpus: Corpus, entries: int, *, whole: bool) -> bytes:
    sizes = f"\n{corpus.manifest.documents} {corpus.manifest.words} {entries}\n"
    start = f"%%MatrixMarket matrix coordinate {'integer' if whole else 'real'} general\n% documents by words"
    return (start.ljust(HEADER_BYTES - len(sizes)) + sizes).encode()


def write_matrix(corpus: Corpus, folder: Path) -> None:
    """Of the corpus's kept words and all its documents, held-out and empty ones too."""
    names, chunked = column_names(corpus), is_chunked(corpus)
    whole = all(shard.whole_counts for shard in corpus.manifest.shards)
    own_names = [name for name in OWN_COLUMNS if chunked or name != "document"]
    heading = own_names + [f"column_{name}" if name in own_names else name for name in names]

    @lru_cache(OPEN_SHARDS)
    def texts_of(index: int) -> dict[str | None, Texts]:
        return {None: corpus.shard(index).ids()} | corpus.shard(index).columns()

    documents = entries = 0
    with (
        (folder / "counts.mtx").open("wb") as matrix,
        (folder / "documents.csv").open("wb") as table,
        progress("Writing", "documents", corpus.manifest.documents) as advance,
    ):
        matrix.seek(HEADER_BYTES)
        table.write(csv_bytes([heading]))
        for batch, order in _batches(corpus):
            counts = vstack([_counts(corpus, *part) for part in batch], "csr")[order]
            tokens = counts.astype(float).sum(axis=1).A1
            _write_entries(matrix, counts.astype(np.int32) if whole else counts, documents)
            ids, *columns = (_cells(texts_of, batch, name).take(order).tolist() for name in (None, *names))
            own = [ids, *[map(document_id, ids)] * chunked, (tokens.astype(int) if whole else tokens).tolist()]
            table.write(csv_bytes(zip(*own, *columns, strict=True)))
            documents, entries = documents + len(order), entries + counts.nnz
            advance(len(order))
        matrix.seek(0)
        matrix.write(_header(corpus, entries, whole=whole))
