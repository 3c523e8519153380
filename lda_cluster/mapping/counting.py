"""The tallies that a process's threads count in during a map, and the rows that come out of them."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from itertools import pairwise

import numpy as np

from lda_cluster.core.rows import Rows
from lda_cluster.core.statistics import Statistics
from lda_cluster.core.tuning import ENTRIES_PER_THREAD
from lda_cluster.kernels import sparse
from lda_cluster.mapping import tuning
from lda_cluster.parallel import parallel_map

Shapes = dict[str, tuple[int, int]]


@dataclass(frozen=True, eq=False)
class WordCounts:
    """One map's counts by word and topic."""

    pieces: list[Rows]  # consecutive, with a row for each of `words`
    words: np.ndarray  # rising

    def between(self, first: int, stop: int) -> Rows:
        """The counts of this range of words, with a row for every one."""
        low, high = self.words.searchsorted([first, stop]).tolist()
        rows = Rows.between(self.pieces, low, high)
        return rows if high - low == stop - first else rows.placed_at(self.words[low:high] - first, stop - first)


class Tallies:
    """A process's tallies. They are kept from step to step, which saves the page faults."""

    def __init__(self, threads: int) -> None:
        self.threads = threads
        self._kept: dict[str, tuple[tuple[int, int], list[sparse.Tally]]] = {}

    @contextmanager
    def for_step(
        self, shapes: Shapes, most_words: int, *, every_topic: bool
    ) -> Iterator[dict[str, list[sparse.Tally]]]:
        """Empty tallies, by name and thread. Those of a failed step are discarded, so that no counts are left over."""
        # A tally's width is a power of two anyway, so one serves while the HDP's topics come and go.
        wanted = {
            name: (most_words if name == "words" else length, 1 << (width - 1).bit_length())
            for name, (length, width) in shapes.items()
        }
        kept = {
            name: (shape, tallies)
            for name, (shape, tallies) in self._kept.items()
            if name in wanted
            and wanted[name][1] == shape[1]
            and wanted[name][0] <= shape[0] < tuning.OVERSIZED_TALLY_FACTOR * wanted[name][0]
        }
        self._kept = {}
        for name in wanted.keys() - kept.keys():
            kept[name] = wanted[name], sparse.Tally.for_threads(*wanted[name], self.threads, every_topic=every_topic)
        yield {name: tallies for name, (_, tallies) in kept.items()}
        self._kept = kept

    def drain(
        self, tallies: dict[str, list[sparse.Tally]], shapes: Shapes, words: np.ndarray, seed_words: list[int]
    ) -> tuple[Statistics, WordCounts | None]:
        """The counts by word stay apart from the other tables. Their column sums are the sum "totals"."""
        drained = {name: self._pieces(tallies[name], width) for name, (_, width) in shapes.items()}
        pieces, totals = drained.pop("words", ([], None))
        tables = {name: Rows.between(parts, 0, shapes[name][0]) for name, (parts, _) in drained.items()}
        if totals is None:
            return Statistics(tables), None
        counts = WordCounts(pieces, words)
        if seed_words:
            tables["seeds"] = Rows.stacked([counts.between(word, word + 1) for word in seed_words])
        return Statistics(tables, {"totals": totals}), counts

    def _pieces(self, tallies: list[sparse.Tally], width: int) -> tuple[list[Rows], np.ndarray]:
        def drain(blocks: tuple[int, int]) -> tuple[Rows, np.ndarray]:
            rows = Rows(*sparse.drain(tallies, *blocks), width)
            return rows, rows.column_sums()

        running = np.cumsum(sum(tally.block_sizes() for tally in tallies))
        parts = max(1, min(tuning.PIECES_PER_THREAD * self.threads, int(running[-1]) // ENTRIES_PER_THREAD))
        edges = sorted({0, *running.searchsorted(running[-1] * np.arange(1, parts) // parts).tolist(), len(running)})
        pieces, sums = zip(*parallel_map(drain, list(pairwise(edges)), self.threads), strict=True)
        return list(pieces), sum(sums[1:], sums[0])
