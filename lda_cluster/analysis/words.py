"""A model's words by topic, ranked without a dense topics × words array."""

from collections.abc import Iterator
from functools import cached_property

import numpy as np

from lda_cluster.store.model import Model

# A topic with fewer tokens than this rounds to none, and is called unused.
UNUSED_BELOW = 0.5


def largest(values: np.ndarray, count: int) -> np.ndarray:
    """The indices of the `count` largest values, largest first. Ties go to the lowest index."""
    candidates = np.arange(len(values))
    if len(values) > count > 0:
        candidates = np.flatnonzero(values >= np.partition(values, -count)[-count])
    return candidates[np.argsort(-values[candidates], kind="stable")[:count]]


class TopicWords:
    """Topics are indices into the model here, and words are its rows."""

    def __init__(self, model: Model) -> None:
        self.model = model
        self.used = model.topic_tokens >= UNUSED_BELOW
        rows = model.rows
        order = np.argsort(rows.topics, kind="stable")
        self.offsets = np.concatenate([[0], np.cumsum(np.bincount(rows.topics, minlength=model.n_topics))])
        self.words = rows.row_indices()[order]
        self.tokens = rows.counts[order] * model.unit
        self._inverse_mass = model.inverse_mass()

    @cached_property
    def word_tokens(self) -> np.ndarray:
        """Each word's tokens in all topics."""
        return np.bincount(self.words, self.tokens, self.model.n_words)

    def of(self, topic: int) -> tuple[np.ndarray, np.ndarray]:
        """The words that have tokens in the topic, rising, and those tokens."""
        span = slice(self.offsets[topic], self.offsets[topic + 1])
        return self.words[span], self.tokens[span]

    def probability(self, topic: int | np.ndarray, tokens: np.ndarray) -> np.ndarray:
        return (tokens + self.model.eta) * self._inverse_mass[topic]

    def top(self, topic: int, count: int, relevance: float = 1.0) -> tuple[np.ndarray, np.ndarray]:
        """Its best words and their tokens. An unused topic has none.

        Relevance (Sievert and Shirley 2014) is λ log p(w|k) + (1 − λ) log(p(w|k) / p(w)).
        """
        words, tokens = self.of(topic)
        scores = tokens if relevance == 1 else (tokens + self.model.eta) * self.rarity(words) ** (1 - relevance)
        best = largest(scores, count if self.used[topic] else 0)
        return words[best], tokens[best]

    def rarity(self, words: np.ndarray) -> np.ndarray:
        """Proportional to 1 / p(w), with the same smoothing as p(w|k)."""
        return 1 / (self.word_tokens[words] + self.model.eta * self.model.n_topics)

    def dense_rows(self) -> Iterator[np.ndarray]:
        """Each topic's probability of every word, a topic at a time. An empty topic is uniform."""
        for topic in range(self.model.n_topics):
            words, tokens = self.of(topic)
            row = np.full(self.model.n_words, self.model.eta if len(words) else 1.0)
            row[words] += tokens
            yield row / row.sum()
