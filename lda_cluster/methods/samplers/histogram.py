"""What the samplers need to know of documents: how many have at least j tokens in each topic."""

from dataclasses import dataclass

import numpy as np

from lda_cluster.core.rows import Rows
from lda_cluster.methods import tuning


@dataclass(frozen=True, eq=False)
class Histogram:
    """`documents[i]` have more than `before[i]` tokens in `topics[i]`. Topic K stands for all of a document's tokens.

    Each of those has one token that came after `before[i]` others of its topic. So sums over documents of
    log Γ(α + m) - log Γ(α), and of its derivative, are plain sums over these entries.
    """

    topics: np.ndarray
    before: np.ndarray
    documents: np.ndarray
    n_topics: int

    @classmethod
    def of(cls, table: Rows) -> Histogram:
        """From the number of documents with exactly each count (the row) in each topic."""
        counts, topics = table.row_indices(), table.topics.astype(np.int64)
        largest = np.zeros(table.width, np.int64)
        largest[topics] = counts  # rows rise, and the last assignment holds
        ends = np.cumsum(largest)
        exactly = np.zeros(ends[-1] + 1, np.int64)
        exactly[ends[topics] - largest[topics] + counts - 1] = table.counts
        from_here = np.cumsum(exactly[::-1])[::-1]
        owners = np.repeat(np.arange(table.width), largest)
        before = np.arange(ends[-1]) - (ends - largest)[owners]
        return cls(owners, before, from_here[:-1] - from_here[ends[owners]], table.width - 1)

    def _urn_sizes(self, alpha: np.ndarray) -> np.ndarray:
        return np.append(alpha, alpha.sum())[self.topics] + self.before

    def _by_topic(self, values: np.ndarray) -> np.ndarray:
        return np.bincount(self.topics, values, self.n_topics + 1)

    def log_likelihood(self, alpha: np.ndarray) -> float:
        """log P(topics of all tokens | α)."""
        log_sizes = np.log(np.maximum(self._urn_sizes(alpha), 1e-300))
        sums = self._by_topic(self.documents * log_sizes)
        return float(sums[:-1].sum() - sums[-1])

    def slopes(self, alpha: np.ndarray) -> np.ndarray:
        """Σ ψ(α + m) - ψ(α) over documents, for each topic and then for the totals."""
        return self._by_topic(self.documents / np.maximum(self._urn_sizes(alpha), 1e-290))

    def learn_alpha(self, alpha: np.ndarray, mode: str) -> np.ndarray:
        """Minka's (2000) fixed point for the Dirichlet-multinomial."""
        for _ in range(tuning.FIXED_POINT_STEPS if mode != "fixed" else 0):
            slopes = self.slopes(alpha)
            alpha = alpha * slopes[:-1] / slopes[-1]
            alpha = np.full_like(alpha, alpha.mean()) if mode == "symmetric" else alpha
            alpha = alpha.clip(tuning.SMALLEST_ALPHA, tuning.LARGEST_ALPHA)
        return alpha

    def draw_fresh_tokens(self, alpha: np.ndarray, random: np.random.Generator) -> np.ndarray:
        """The HDP's l: how many tokens of each topic came from Ψ, and not by repeating one of their document."""
        sizes = self._urn_sizes(alpha)
        # A document's first token in a topic is always fresh, even where α has underflowed to 0.
        chances = np.divide(sizes - self.before, sizes, out=np.ones(len(sizes)), where=self.before > 0)
        return self._by_topic(random.binomial(self.documents, chances))[:-1]
