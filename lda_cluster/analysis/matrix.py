"""A corpus's document-term matrix and its table of documents, as files for R and Python."""

import csv
from collections.abc import Callable, Iterator
from functools import lru_cache
from pathlib import Path

import numpy as np

from lda_cluster.analysis.columns import beside, column_names
from lda_cluster.analysis.inferred import joined
from lda_cluster.analysis.spreadsheet import FORMULA_STARTS, inert
from lda_cluster.analysis.tuning import BATCH_ENTRIES, DOCUMENT_ENTRIES
from lda_cluster.core.texts import Texts, gather_spans
from lda_cluster.progress import progress
from lda_cluster.store.corpus import Corpus
from lda_cluster.store.passages import document_id, is_chunked
from lda_cluster.store.tuning import OPEN_SHARDS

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


def _cells(texts_of: Callable[[int], dict[str | None, Texts]], batch: Batch, name: str | None) -> Texts:
    """Empty where a shard lacks the column."""
    found = ((texts_of(index).get(name), rows) for index, rows in batch)
    return joined(Texts.of([""] * len(rows)) if texts is None else texts.take(rows) for texts, rows in found)


def _entries(corpus: Corpus, batch: Batch, order: np.ndarray) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """CSR offsets, columns and counts."""
    parts = []
    for index, rows in batch:
        shard = corpus.shard(index)
        offsets, words, counts = shard.documents(rows, corpus.vocabulary.word_rows).entries()
        parts.append((np.diff(offsets), words, counts))
    lengths, words, counts = map(np.concatenate, zip(*parts, strict=True))
    stops = np.cumsum(lengths)[order]
    offsets, places = gather_spans(stops - lengths[order], stops)
    return offsets, words[places], counts[places]


def _numbers(values: np.ndarray, end: str) -> Texts:
    return Texts.of(value + end for value in values.astype(str).tolist())


def _entry_lines(first_row: int, offsets: np.ndarray, words: np.ndarray, counts: np.ndarray, columns: Texts) -> bytes:
    """Each distinct number is formatted once, which is four times as fast as SciPy's writer."""
    rows, values = np.arange(len(offsets) - 1), np.unique(counts)
    texts = joined([columns, _numbers(first_row + 1 + rows, " "), _numbers(values, "\n")])
    fields = (
        np.repeat(len(columns) + rows, np.diff(offsets)),
        words,
        len(columns) + len(rows) + values.searchsorted(counts),
    )
    return texts.take(np.column_stack(fields).ravel()).utf8.tobytes()


def _inert(cells: list[str]) -> list[str]:
    """Few cells need the slower test."""
    return [inert(cell) if cell.startswith(FORMULA_STARTS) else cell for cell in cells]


def _header(corpus: Corpus, entries: int, *, whole: bool) -> bytes:
    sizes = f"\n{corpus.manifest.documents} {corpus.manifest.words} {entries}\n"
    start = f"%%MatrixMarket matrix coordinate {'integer' if whole else 'real'} general\n% documents by words"
    return (start.ljust(HEADER_BYTES - len(sizes)) + sizes).encode()


def write_matrix(corpus: Corpus, folder: Path) -> None:
    """Of the corpus's kept words and all its documents, held-out and empty ones too."""
    names, chunked = column_names(corpus), is_chunked(corpus)
    whole = all(shard.whole_counts for shard in corpus.manifest.shards)
    own_names = [name for name in OWN_COLUMNS if chunked or name != "document"]
    heading = own_names + [beside(name, own_names) for name in names]

    @lru_cache(OPEN_SHARDS)
    def texts_of(index: int) -> dict[str | None, Texts]:
        return {None: corpus.shard(index).ids()} | corpus.shard(index).columns()

    word_numbers = _numbers(np.arange(1, corpus.manifest.words + 1), " ")
    documents = entries = 0
    with (
        (folder / "counts.mtx").open("wb") as matrix,
        (folder / "documents.csv").open("w", encoding="utf-8", newline="") as file,
        progress("Writing", "documents", corpus.manifest.documents) as advance,
    ):
        matrix.seek(HEADER_BYTES)
        table = csv.writer(file, lineterminator="\n")
        table.writerow(_inert(heading))
        for batch, order in _batches(corpus):
            offsets, words, counts = _entries(corpus, batch, order)
            tokens = np.bincount(np.repeat(np.arange(len(order)), np.diff(offsets)), counts, len(order))
            if whole:
                counts, tokens = counts.astype(np.int64), tokens.astype(np.int64)
            matrix.write(_entry_lines(documents, offsets, words, counts, word_numbers))
            ids, *columns = (_inert(_cells(texts_of, batch, name).take(order).tolist()) for name in (None, *names))
            table.writerows(zip(ids, *[map(document_id, ids)] * chunked, tokens.tolist(), *columns, strict=True))
            documents, entries = documents + len(order), entries + len(words)
            advance(len(order))
        matrix.seek(0)
        matrix.write(_header(corpus, entries, whole=whole))
