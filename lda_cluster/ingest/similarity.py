"""An order in which neighbouring documents share words, so that any run of them needs few of the model's rows.

The documents are halved again and again. Each halving starts from an arbitrary division, and in a few rounds moves
each document towards the side that holds more of its words.
"""

from collections.abc import Callable, Iterator

import numpy as np

from lda_cluster.ingest.shards import cut_rows
from lda_cluster.ingest.spool import Spool
from lda_cluster.ingest.tuning import (
    SHARD_THREADS,
    SIMILARITY_EXPONENT,
    SIMILARITY_HELD_ENTRIES,
    SIMILARITY_LEVELS,
    SIMILARITY_ROUNDS,
    SIMILARITY_SMALLEST_GROUP,
)
from lda_cluster.kernels import bisection, spans
from lda_cluster.parallel import available_cores, parallel_map

WEIGHTS = -(np.arange(1, 1 << 16) ** SIMILARITY_EXPONENT).astype(np.float32)

Part = tuple[slice, np.ndarray, np.ndarray]  # some of a group's documents, with their offsets and words


def _halve(parts: Callable[[], Iterator[Part]], size: int, n_words: int) -> np.ndarray:
    """Each document's side. The sides are of equal size."""
    sides = (np.arange(size) >= size // 2).view(np.uint8)
    moved, holders = np.ones(size, bool), np.zeros((n_words, 2), np.int32)
    for round_ in range(SIMILARITY_ROUNDS):
        for part, offsets, words in parts():
            bisection.move(offsets, words, np.flatnonzero(moved[part]), sides[part], holders, round_ > 0)
        pulls = [bisection.pulls(offsets, words, sides[part], holders, WEIGHTS) for part, offsets, words in parts()]
        before, sides = sides, np.zeros(size, np.uint8)
        sides[np.argsort(np.concatenate(pulls), kind="stable")[size // 2 :]] = 1
        moved = sides != before
    return sides


def _order_in_memory(offsets: np.ndarray, words: np.ndarray, n_words: int, levels: int) -> np.ndarray:
    size = len(offsets) - 1
    if levels <= 0 or size < SIMILARITY_SMALLEST_GROUP:
        return np.arange(size)
    sides, orders = _halve(lambda: iter([(slice(None), offsets, words)]), size, n_words), []
    for half in np.flatnonzero(sides == 0), np.flatnonzero(sides):
        ends, data = spans.gather(words.view(np.uint8), 4 * offsets[half], 4 * offsets[half + 1])
        orders.append(half[_order_in_memory(ends // 4, data.view(np.int32), n_words, levels - 1)])
    return np.concatenate(orders)


def similarity_order(spool: Spool, rows: np.ndarray, word_rows: np.ndarray) -> np.ndarray:
    """A permutation of `range(len(rows))`. Words whose row is -1 play no part."""
    n_words, entries = int(word_rows.max()) + 1, spool.entries()[rows]

    def load(group: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        offsets, words = spool.words(rows[group])
        words = word_rows[words]
        return offsets - np.searchsorted(np.flatnonzero(words < 0), offsets), words[words >= 0]

    def halve(group: np.ndarray) -> list[np.ndarray]:
        cuts = cut_rows(spool, rows[group])
        sides = _halve(lambda: ((part, *load(group[part])) for part in cuts), len(group), n_words)
        return [group[sides == 0], group[sides == 1]]

    groups, levels, threads = [np.arange(len(rows))], SIMILARITY_LEVELS, min(SHARD_THREADS, available_cores())
    while levels and max(entries[group].sum() for group in groups) > SIMILARITY_HELD_ENTRIES:
        groups, levels = [half for halves in parallel_map(halve, groups, threads) for half in halves], levels - 1
    if levels:
        groups = parallel_map(lambda group: group[_order_in_memory(*load(group), n_words, levels)], groups, threads)
    return np.concatenate(groups)
