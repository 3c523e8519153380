"""The numbers of a topic model, and the symbols that the code shares with the papers.

D, V, K, N  The numbers of documents, words, topics and tokens.
Φ, φ        The topics: φ_kv is the probability of word v in topic k. Blei, Ng and Jordan (2003) call it β.
θ           A document's proportions: the share of each topic in it.
α           The Dirichlet prior on θ, one value for each topic. A smaller α gives a document fewer topics.
η           The Dirichlet prior on Φ: a count that is added to every word in every topic. The samplers' papers say β.
z           The topic that a sampler has assigned to each token.
n_kv, n_k   The tokens of word v in topic k, and of all words in topic k. A word and a topic make one cell.
m_dk        The tokens of document d in topic k.
γ           In EM, the Dirichlet that estimates a document's θ: α plus its expected tokens in each topic.
            In the HDP, the concentration of Ψ, which is the setting `gamma`.
Ψ           In the HDP, the share of each topic in the whole corpus.
"""

from dataclasses import dataclass, replace

import numpy as np

from lda_cluster.core.rows import Rows


@dataclass(frozen=True, eq=False)
class Model:
    """Φ as counts: P(word v | topic k) = (rows[v, k] × unit + eta) / (totals[k] × unit + n_words × eta)."""

    rows: Rows  # every word's row, or only some, or none
    totals: np.ndarray  # int64: each topic's sum over all words
    n_words: int
    unit: float  # the tokens in one count
    alpha: np.ndarray  # float64: the documents' prior on each topic
    eta: float  # the topics' prior on each word

    @classmethod
    def of(cls, rows: Rows, unit: float, alpha: np.ndarray, eta: float) -> Model:
        return cls(rows, rows.column_sums(), len(rows), unit, alpha, eta)

    @property
    def n_topics(self) -> int:
        return len(self.totals)

    @property
    def topic_tokens(self) -> np.ndarray:
        return self.totals * self.unit

    def inverse_mass(self, scales: np.ndarray | float = 1.0) -> np.ndarray:
        """The reciprocal of each topic's denominator with its counts scaled, or 0 for a topic with no mass."""
        mass = self.topic_tokens * scales + self.n_words * self.eta
        return np.divide(1, mass, out=np.zeros(len(mass)), where=mass > 0)

    def probabilities(self) -> np.ndarray:
        """Dense topics × words. An empty topic is uniform."""
        inverse_mass = self.inverse_mass()
        dense = np.empty((self.n_topics, len(self.rows)))
        dense[:] = np.where(inverse_mass > 0, self.eta * inverse_mass, 1 / self.n_words)[:, None]
        topics = self.rows.topics
        dense[topics, self.rows.row_indices()] += self.rows.counts * self.unit * inverse_mass[topics]
        return dense

    def restricted_to(self, words: np.ndarray) -> Model:
        """Only these words' rows, with their probabilities unchanged."""
        return replace(self, rows=self.rows.take(words))

    def without_rows(self) -> Model:
        return replace(self, rows=Rows.empty(0, self.n_topics))
