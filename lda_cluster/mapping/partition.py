"""Cutting the words into blocks of about equal work. No result depends on where the cuts fall."""

from functools import lru_cache

import numpy as np

from lda_cluster.core.rows import ENTRIES_PER_THREAD
from lda_cluster.methods.step import Step
from lda_cluster.store.corpus import Corpus

ROW_COST = 1.0  # in cells, for a row that has none
# A word's tokens gather in some topics, so it fills about their number to this power, until it is in most topics.
GATHERING = 0.75


class WordCutter:
    def __init__(self, corpus: Corpus) -> None:
        self.corpus = corpus
        self._running_work = lru_cache(4)(self._find_running_work)

    def worthwhile_blocks(self, step: Step, n_topics: int) -> int:
        """The most that are each worth handing to a thread."""
        return max(1, int(self._work(step, n_topics, 1)[-1] // ENTRIES_PER_THREAD))

    def edges(self, step: Step, n_topics: int, blocks: int, mappers: int = 1) -> list[int]:
        """Of at most that many blocks. None is empty."""
        work = self._work(step, n_topics, mappers)
        inner = np.searchsorted(work, work[-1] * np.arange(1, blocks) / blocks)
        return sorted({0, *inner.tolist(), len(work)})

    def _work(self, step: Step, n_topics: int, mappers: int) -> np.ndarray:
        # The nearest power of two, so that the blocks stay put while the HDP's topics come and go.
        return self._running_work(step.least_tokens, step.batches, 1 << n_topics.bit_length(), mappers)

    def _find_running_work(self, least_tokens: float, batches: int, width: int, mappers: int) -> np.ndarray:
        """An owner adds each mapper's cells, and then updates its own."""
        vocabulary = self.corpus.vocabulary
        tokens = vocabulary.token_counts[vocabulary.kept]
        tokens = np.where(tokens >= least_tokens, tokens / batches, 0)

        def cells(tokens: np.ndarray) -> np.ndarray:
            unbounded = np.minimum(tokens, tokens**GATHERING)
            return unbounded / (1 + unbounded / width)

        return np.cumsum(mappers * cells(tokens / mappers) + cells(tokens) + ROW_COST)
