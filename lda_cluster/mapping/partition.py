"""Cutting the words into blocks of about equal work. No result depends on where the cuts fall."""

from functools import lru_cache

import numpy as np

from lda_cluster.core.tuning import ENTRIES_PER_THREAD
from lda_cluster.mapping import tuning
from lda_cluster.methods.step import Step
from lda_cluster.store.corpus import Corpus


class WordCutter:
    def __init__(self, corpus: Corpus) -> None:
        self.corpus = corpus
        self._running_work = lru_cache(tuning.CACHED_WORD_LISTS)(self._find_running_work)

    def worthwhile_blocks(self, step: Step, n_topics: int) -> int:
        """The most blocks that are each large enough to be worth a thread."""
        return max(1, int(self._work(step, n_topics, 1)[-1] // ENTRIES_PER_THREAD))

    def edges(self, step: Step, n_topics: int, blocks: int, mappers: int = 1) -> list[int]:
        """The edges of at most that many blocks, none of them empty."""
        work = self._work(step, n_topics, mappers)
        inner = np.searchsorted(work, work[-1] * np.arange(1, blocks) / blocks)
        return sorted({0, *inner.tolist(), len(work)})

    def _work(self, step: Step, n_topics: int, mappers: int) -> np.ndarray:
        # The nearest power of two, so that the blocks stay put while the HDP's topics come and go.
        return self._running_work(step.least_tokens, step.batches, 1 << n_topics.bit_length(), mappers)

    def _find_running_work(self, least_tokens: float, batches: int, width: int, mappers: int) -> np.ndarray:
        """The work up to each word. A block's owner adds each mapper's cells, and then updates its own."""
        vocabulary = self.corpus.vocabulary
        tokens = vocabulary.token_counts[vocabulary.kept]
        tokens = np.where(tokens >= least_tokens, tokens / batches, 0)

        def cells(tokens: np.ndarray) -> np.ndarray:
            unbounded = np.minimum(tokens, tokens**tuning.CELLS_POWER)
            return unbounded / (1 + unbounded / width)

        return np.cumsum(mappers * cells(tokens / mappers) + cells(tokens) + tuning.ROW_COST)
