"""Sparse integer counts by word and topic: the form of every model and statistic, so that sums are exact."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike

from lda_cluster.core.tuning import ENTRIES_PER_THREAD
from lda_cluster.kernels import packing, sparse


@dataclass(frozen=True, eq=False)
class Rows:
    """A CSR matrix. Row r holds `counts[offsets[r]:offsets[r + 1]]`, all above 0, for those `topics`, in order."""

    offsets: np.ndarray  # int64
    topics: np.ndarray  # uint16
    counts: np.ndarray  # int64
    width: int  # topics in all

    @classmethod
    def empty(cls, length: int, width: int) -> Rows:
        return cls(np.zeros(length + 1, np.int64), np.empty(0, np.uint16), np.empty(0, np.int64), width)

    @classmethod
    def from_dense(cls, counts: np.ndarray) -> Rows:
        rows, topics = np.nonzero(counts)
        offsets = np.searchsorted(rows, np.arange(len(counts) + 1))
        return cls(offsets, topics.astype(np.uint16), counts[rows, topics].astype(np.int64), counts.shape[1])

    @classmethod
    def from_entries(cls, rows: np.ndarray, topics: np.ndarray, counts: np.ndarray, shape: tuple[int, int]) -> Rows:
        """From entries in any order. Repeats are added."""
        tally = sparse.Tally(*shape, dense_cells=0)
        tally.add(rows.astype(np.int64), topics.astype(np.int64), counts.astype(np.int64))
        return cls(*sparse.drain([tally], 0, tally.blocks), shape[1])

    @classmethod
    def stacked(cls, parts: Sequence[Rows]) -> Rows:
        if len(parts) == 1:
            return parts[0]
        firsts = np.cumsum([0, *(part.entries for part in parts)])
        offsets = [part.offsets[:-1] + first for part, first in zip(parts, firsts, strict=False)]
        topics, counts = np.concatenate([p.topics for p in parts]), np.concatenate([p.counts for p in parts])
        return cls(np.concatenate([*offsets, firsts[-1:]]), topics, counts, parts[0].width)

    @classmethod
    def between(cls, parts: Sequence[Rows], first: int, stop: int) -> Rows:
        """`stacked(parts)[first:stop]`, which copies no entries if they lie in one part."""
        found = []
        for part in parts:
            if first < len(part) and stop > max(first, 0):
                offsets = part.offsets[max(first, 0) : stop + 1]
                entries = slice(offsets[0], offsets[-1])
                found.append(cls(offsets - offsets[0], part.topics[entries], part.counts[entries], part.width))
            first, stop = first - len(part), stop - len(part)
        return cls.stacked(found) if found else cls.empty(0, parts[0].width)

    def __len__(self) -> int:
        return len(self.offsets) - 1

    @property
    def entries(self) -> int:
        return len(self.topics)

    def packed(self) -> PackedRows:
        return PackedRows(packing.pack(self))

    def unpacked(self) -> Rows:
        return self

    def row_indices(self) -> np.ndarray:
        """The row of each entry."""
        return np.repeat(np.arange(len(self)), np.diff(self.offsets))

    def to_dense(self) -> np.ndarray:
        dense = np.zeros((len(self), self.width), np.int64)
        dense[self.row_indices(), self.topics] = self.counts
        return dense

    def column_sums(self) -> np.ndarray:
        return sparse.column_sums(self)

    def row_sums(self) -> np.ndarray:
        """As floats."""
        return np.bincount(self.row_indices(), self.counts, len(self))

    def take(self, rows: np.ndarray) -> Rows:
        """The given rows, in that order. -1 gives an empty row."""
        return Rows(*sparse.take(self, np.ascontiguousarray(rows, np.int64)), self.width)

    def placed_at(self, rows: np.ndarray, length: int) -> Rows:
        """The reverse of `take`, for rising `rows`."""
        offsets = np.zeros(length + 1, np.int64)
        offsets[1:][rows] = np.diff(self.offsets)
        return Rows(np.cumsum(offsets), self.topics, self.counts, self.width)

    def edges(self, most: int) -> list[int]:
        """The edges of up to `most` ranges of rows with about equal work, each large enough to be worth a thread."""
        ranges = max(1, min(most, self.entries // ENTRIES_PER_THREAD))
        work = self.offsets + np.arange(len(self.offsets))
        return sorted(set(np.searchsorted(work, work[-1] * np.arange(ranges + 1) // ranges).tolist()))


class PackedRows:
    """Rows as they travel between processes. `workers/packing.pyx` describes the bytes."""

    def __init__(self, data: memoryview) -> None:
        self.data = data
        self._length, self.width, self.entries = packing.shape_of(data)

    def __len__(self) -> int:
        return self._length

    def unpacked(self) -> Rows:
        return Rows(*packing.unpack(self.data), self.width)


def add_rows(parts: Sequence[Rows], weights: ArrayLike | None = None) -> Rows:
    """The sum of parts of one shape, which is exact without weights.

    `weights` holds for each part a number, or one for each topic. Each product is rounded.
    """
    if weights is None and len(parts) == 1:
        return parts[0]
    width = parts[0].width
    scales = None if weights is None else np.reshape(weights, (len(parts), -1)) * np.ones(width)
    return Rows(*sparse.add(list(parts), scales), width)
