"""Sparse integer counts by word and topic: the form of every model and statistic, so that sums are exact."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from lda_cluster.kernels import sparse
from lda_cluster.parallel import parallel_map
from lda_cluster.store.bundle import Bundle

MAX_TOPICS = 65_000  # a topic's index is 16 bits
# Below this many entries, handing work to threads costs more than it saves.
ENTRIES_PER_THREAD = 30_000


@dataclass(frozen=True, eq=False)
class Rows:
    """CSR. Row r holds `counts[offsets[r]:offsets[r + 1]]`, all above 0, for those `topics`, which rise."""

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
    def stacked(cls, parts: Sequence[tuple[np.ndarray, np.ndarray, np.ndarray]], width: int) -> Rows:
        """From the (offsets, topics, counts) of consecutive blocks of rows."""
        if len(parts) == 1:
            return cls(*parts[0], width)
        offsets, topics, counts = zip(*parts, strict=True)
        firsts = np.cumsum([0, *map(len, topics)])
        shifted = [block[:-1] + first for block, first in zip(offsets, firsts, strict=False)]
        return cls(np.concatenate([*shifted, firsts[-1:]]), np.concatenate(topics), np.concatenate(counts), width)

    def __len__(self) -> int:
        return len(self.offsets) - 1

    def row_indices(self) -> np.ndarray:
        """The row of each entry."""
        return np.repeat(np.arange(len(self)), np.diff(self.offsets))

    def to_dense(self) -> np.ndarray:
        dense = np.zeros((len(self), self.width), np.int64)
        dense[self.row_indices(), self.topics] = self.counts
        return dense

    def column_sums(self) -> np.ndarray:
        return sparse.column_sums(self)

    def take(self, rows: np.ndarray) -> Rows:
        """The given rows, in that order. -1 gives an empty row."""
        return Rows(*sparse.take(self, np.ascontiguousarray(rows, np.int64)), self.width)

    def placed_at(self, rows: np.ndarray, length: int) -> Rows:
        """The reverse of `take`, for rising `rows`."""
        offsets = np.zeros(length + 1, np.int64)
        offsets[1:][rows] = np.diff(self.offsets)
        return Rows(np.cumsum(offsets), self.topics, self.counts, self.width)

    def in_blocks(self, kernel: Callable[[int, int], Any], threads: int) -> list[Any]:
        """Call `kernel(first_row, stop_row)` on threads, for blocks of rows with about equal work."""
        blocks = max(1, min(threads, len(self.topics) // ENTRIES_PER_THREAD))
        if blocks == 1:
            return [kernel(0, len(self))]
        work = self.offsets + 4 * np.arange(len(self.offsets))
        edges = np.searchsorted(work, work[-1] * np.arange(blocks + 1) // blocks).tolist()
        return parallel_map(lambda block: kernel(edges[block], edges[block + 1]), range(blocks), threads)

    def to_arrays(self, name: str) -> dict[str, np.ndarray]:
        """For a bundle, in the narrowest types that hold the values."""
        arrays = {"lengths": np.diff(self.offsets), "topics": self.topics, "counts": self.counts}
        narrow = {key: array.astype(np.min_scalar_type(array.max(initial=0))) for key, array in arrays.items()}
        return {f"{name}.{key}": array for key, array in (narrow | {"width": np.array(self.width)}).items()}

    @classmethod
    def from_bundle(cls, bundle: Bundle, name: str) -> Rows:
        lengths = bundle.array(f"{name}.lengths")
        offsets = np.zeros(len(lengths) + 1, np.int64)
        np.cumsum(lengths, dtype=np.int64, out=offsets[1:])
        topics = bundle.array(f"{name}.topics").astype(np.uint16, copy=False)
        return cls(offsets, topics, bundle.array(f"{name}.counts").astype(np.int64), int(bundle.array(f"{name}.width")))


def add_rows(parts: Sequence[Rows], weights: ArrayLike | None = None, threads: int = 1) -> Rows:
    """The sum of parts of one shape, which is exact without weights.

    `weights` holds for each part a number, or one for each topic. Each product is rounded.
    """
    if weights is None and len(parts) == 1:
        return parts[0]
    largest = max(parts, key=lambda part: len(part.topics))
    scales = None if weights is None else np.reshape(weights, (len(parts), -1)) * np.ones(largest.width)
    blocks = largest.in_blocks(lambda first, stop: sparse.add(list(parts), scales, first, stop), threads)
    return Rows.stacked(blocks, largest.width)
