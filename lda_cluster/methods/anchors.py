"""Seed words. All of a seed word's count is credited to its topic, so the topic cannot drift away from it."""

from collections.abc import Callable
from dataclasses import dataclass, field, replace
from functools import partial

import numpy as np

from lda_cluster.core.blocks import Block
from lda_cluster.core.rows import Rows, add_rows
from lda_cluster.core.statistics import Statistics
from lda_cluster.methods.step import Step, block_function


def anchored(rows: Rows, words: np.ndarray, topics: np.ndarray, least: int = 1) -> Rows:
    """A word that seeds several topics is shared evenly among them. Each gets at least `least`."""
    sharing = (words == words[:, None]).sum(axis=1)
    counts = np.maximum(-(-rows.take(words).to_dense().sum(axis=1) // sharing), least)
    others = np.arange(len(rows))
    others[words] = -1
    return add_rows([rows.take(others), Rows.from_entries(words, topics, counts, (len(rows), rows.width))])


@block_function
def anchor_mapped(block: Block, words: np.ndarray, topics: np.ndarray) -> Block:
    assert block.mapped is not None
    own = (block.first <= words) & (words < block.stop)
    return replace(block, mapped=anchored(block.mapped, words[own] - block.first, topics[own])) if own.any() else block


@dataclass(frozen=True, eq=False)
class Anchors:
    """Pairs of a word's row and a topic's place in the first model."""

    words: np.ndarray = field(default_factory=lambda: np.empty(0, np.int64))
    topics: np.ndarray = field(default_factory=lambda: np.empty(0, np.int64))

    def places(self, origins: np.ndarray) -> np.ndarray:
        """Where each pair's topic is now."""
        return (origins == self.topics[:, None]).argmax(axis=1)

    def run(self, run: Callable[[Step], Statistics], step: Step, origins: np.ndarray) -> Statistics:
        """Run the step as if its map had given the seed words to their topics."""
        if not (len(self.words) and step.map):
            return run(step)
        (words, rows), topics = np.unique(self.words, return_inverse=True), self.places(origins)
        first = partial(anchor_mapped, words=self.words, topics=topics)
        statistics = run(replace(step, seed_words=words.tolist(), updates=(first, *step.updates)))
        seeds = statistics.tables["seeds"]
        totals = statistics.sums["totals"] - seeds.column_sums() + anchored(seeds, rows, topics).column_sums()
        return replace(statistics, sums=statistics.sums | {"totals": totals})
