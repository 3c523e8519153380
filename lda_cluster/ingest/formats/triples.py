"""What UCI and Matrix Market files share: three sizes, then lines of `document word count` with ids from 1."""

from collections.abc import Iterable, Iterator
from itertools import chain
from typing import NamedTuple

import numpy as np

from lda_cluster.ingest.batch import Bags, Batch
from lda_cluster.ingest.counts import check_shape, counts_batch, parse_numbers
from lda_cluster.ingest.source import LineBlock, Source
from lda_cluster.ingest.tuning import BATCH_DOCUMENTS


class Entries(NamedTuple):
    documents: np.ndarray  # from 0
    words: np.ndarray
    counts: np.ndarray


class Triples:
    def __init__(self, source: Source, vocabulary: list[str] | None, *, with_counts: bool = True) -> None:
        self._source, self._vocabulary, self._fields = source, vocabulary, 3 if with_counts else 2
        self._blocks = source.blocks()
        sizes: list[bytes] = []
        for block in self._blocks:
            start = line = 0
            while len(sizes) < 3 and line < block.lines:
                end = block.data.index(b"\n", start) + 1
                sizes += block.data[start:end].partition(b"%")[0].split()
                start, line = end, line + 1
            if len(sizes) >= 3:
                rest = LineBlock(block.first_line + line, block.lines - line, block.data[start:])
                self._blocks = chain([rest], self._blocks)
                break
        if len(sizes) != 3 or not all(size.isdigit() and len(size) < 19 for size in sizes):
            raise source.error(1, "the header should hold the numbers of documents, words and entries")
        self._documents, self._words, self._entries = map(int, sizes)
        check_shape(source.name, self._documents, self._words, self._entries, vocabulary)

    def entries(self, *, ordered: bool) -> Iterator[Entries]:
        """The entries, checked. With `ordered`, the document ids must never decrease."""
        read, latest, line = 0, 0, 1
        for block in self._blocks:
            entries = self._parse(block, latest if ordered else None)
            read, line = read + len(entries.words), block.first_line + block.lines - 1
            if len(entries.words):
                latest = entries.documents[-1]
                if ordered:  # the header may announce entries that never come
                    check_shape(self._source.name, latest + 1, 0, read, None)
                yield entries
        if read != self._entries:
            problem = f"the header announces {self._entries:,} entries, and the file ends after {read:,}"
            raise self._source.error(line, f"{problem}. Copy it again or, if it was edited, correct the header")

    def _parse(self, block: LineBlock, latest: int | None) -> Entries:
        form = "a document id, a word id" + " and a count" * (self._fields == 3)
        offsets, values = parse_numbers(self._source, block, form, pairs=False)
        lengths = np.diff(offsets)

        def error_at(entry: int, problem: str) -> Exception:
            return self._source.error(block.first_line + int(np.flatnonzero(lengths)[entry]), problem)

        def require(valid: np.ndarray, problem: str) -> None:
            if not valid.all():
                raise error_at(int(valid.argmin()), problem)

        require(lengths[lengths > 0] == self._fields, f"this line should hold {form}")
        ids, words = values[0 :: self._fields], values[1 :: self._fields]
        counts = values[2::3] if self._fields == 3 else np.ones(len(ids))
        in_range = (ids >= 1) & (ids <= self._documents) & (ids == np.floor(ids))
        require(in_range, f"the document id is outside the header's range, 1 to {self._documents:,}")
        documents = ids.astype(np.int64) - 1
        if latest is not None:
            require(
                np.diff(documents, prepend=latest) >= 0,
                "the document ids are out of order. Sort the entries by document",
            )
        bags = counts_batch(np.zeros(1), words, counts, None, error_at, width=self._words, first_id=1).bags
        assert bags is not None
        return Entries(documents, bags.words, bags.counts)

    def batches(self, parts: Iterable[Entries]) -> Iterator[Batch]:
        """Make batches from entries that are sorted by document. A document without entries is empty."""
        done, waiting = 0, Entries(np.empty(0, np.int64), np.empty(0, np.int32), np.empty(0, np.float32))
        for part in chain(parts, [None]):
            if part is not None:
                waiting = joined([waiting, part])
            complete = self._documents if part is None else int(waiting.documents[-1])
            for start in range(done, complete, BATCH_DOCUMENTS):
                edges = np.searchsorted(waiting.documents, np.arange(start, min(start + BATCH_DOCUMENTS, complete) + 1))
                bags = Bags(edges, waiting.words[: edges[-1]], waiting.counts[: edges[-1]])
                yield Batch([""] * (len(edges) - 1), bags=bags, vocabulary=self._vocabulary, width=self._words)
                waiting = Entries(*(array[edges[-1] :] for array in waiting))
            done = complete


def joined(parts: list[Entries]) -> Entries:
    return Entries(*map(np.concatenate, zip(*parts, strict=True)))
