"""Seed words. All of a seed word's count is credited to its topic, so the topic cannot drift away from it."""

from collections.abc import Callable
from dataclasses import dataclass, field, replace
from functools import partial

import numpy as np

from lda_cluster.core.blocks import Block
from lda_cluster.core.rows import Rows, add_rows
from lda_cluster.core.statistics import Statistics
from lda_cluster.methods.step import Step, block_function


def credit_to_topics(rows: Rows, words: np.ndarray, topics: np.ndarray, least: int = 1) -> Rows:
    """Move each word's whole count to its topic, or share it evenly among several. Each gets at least `least`."""
    sharing = (words == words[:, None]).sum(axis=1)
    counts = np.maximum(-(-rows.take(words).to_dense().sum(axis=1) // sharing), least)
    others = np.arange(len(rows))
    others[words] = -1
    return add_rows([rows.take(others), Rows.from_entries(words, topics, counts, (len(rows), rows.width))])


@block_function
def credit_mapped(block: Block, words: np.ndarray, topics: np.ndarray) -> Block:
    assert block.mapped is not None
    own = (block.first <= words) & (words < block.stop)
    if not own.any():
        return block
    return replace(block, mapped=credit_to_topics(block.mapped, words[own] - block.first, topics[own]))


@dataclass(frozen=True, eq=False)
class SeedWords:
    """Pairs of a word's row and a topic's place in the first model."""

    words: np.ndarray = field(default_factory=lambda: np.empty(0, np.int64))
    topics: np.ndarray = field(default_factory=lambda: np.empty(0, np.int64))

    def places(self, origins: np.ndarray) -> np.ndarray:
        """The present place of each pair's topic, given the chain's `origins`."""
        return (origins == self.topics[:, None]).argmax(axis=1)

    def run(self, run: Callable[[Step], Statistics], step: Step, origins: np.ndarray) -> Statistics:
        """Run the step as if its map had given the seed words to their topics."""
        if not (len(self.words) and step.map):
            return run(step)
        (words, rows), topics = np.unique(self.words, return_inverse=True), self.places(origins)
        first = partial(credit_mapped, words=self.words, topics=topics)
        statistics = run(replace(step, seed_words=words.tolist(), updates=(first, *step.updates)))
        seeds = statistics.tables["seeds"]
        totals = statistics.sums["totals"] - seeds.column_sums() + credit_to_topics(seeds, rows, topics).column_sums()
        return replace(statistics, sums=statistics.sums | {"totals": totals})
