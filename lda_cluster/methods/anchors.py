"""Seed words. All of a seed word's count is credited to its topic, so the topic cannot drift away from it."""

from dataclasses import dataclass, field

import numpy as np

from lda_cluster.store.rows import Rows, add_rows


@dataclass(frozen=True, eq=False)
class Anchors:
    """Pairs of a word's row and a topic's place in the first model."""

    words: np.ndarray = field(default_factory=lambda: np.empty(0, np.int64))
    topics: np.ndarray = field(default_factory=lambda: np.empty(0, np.int64))

    def places(self, origins: np.ndarray) -> np.ndarray:
        """Where each pair's topic is now."""
        return (origins == self.topics[:, None]).argmax(axis=1)

    def apply(self, rows: Rows, origins: np.ndarray, least: int = 0) -> Rows:
        """A word that seeds several topics is shared evenly among them. Each gets at least `least`."""
        if not len(self.words):
            return rows
        sharing = (self.words == self.words[:, None]).sum(axis=1)
        counts = np.maximum(-(-rows.take(self.words).to_dense().sum(axis=1) // sharing), least)
        others = np.arange(len(rows))
        others[self.words] = -1
        seeded = Rows.from_entries(self.words, self.places(origins), counts, (len(rows), rows.width))
        return add_rows([rows.take(others), seeded])
