"""A model's words by topic, ranked without a dense topics × words array."""

from collections.abc import Iterator
from functools import cached_property

import numpy as np

from lda_cluster.analysis.tuning import RELEVANCE_STEP, UNUSED_SHARE, UNUSED_TOKENS
from lda_cluster.core.model import Model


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
        self.used = model.topic_tokens > min(UNUSED_TOKENS, UNUSED_SHARE * model.topic_tokens.sum())
        rows = model.rows
        order = np.argsort(rows.topics, kind="stable")
        self.offsets = np.concatenate([[0], np.cumsum(np.bincount(rows.topics, minlength=model.n_topics))])
        self.words = rows.row_indices()[order]
        self.tokens = rows.counts[order] * model.unit
        self.inverse_mass = model.inverse_mass()

    @cached_property
    def word_probabilities(self) -> np.ndarray:
        """p(w): the topics, mixed by their sizes."""
        sizes = self.model.topic_tokens
        weights = self.inverse_mass * sizes / (sizes.sum() or 1)
        return self.sum_over_topics(weights)

    @cached_property
    def word_tokens(self) -> np.ndarray:
        """Each word's tokens in all topics."""
        return self.model.rows.row_sums() * self.model.unit

    def sum_over_topics(self, weights: np.ndarray) -> np.ndarray:
        """`weights @ (tokens + η)`, for each word."""
        weighted = self.tokens * np.repeat(weights, np.diff(self.offsets))
        return np.bincount(self.words, weighted, self.model.n_words) + self.model.eta * weights.sum()

    def of(self, topic: int) -> tuple[np.ndarray, np.ndarray]:
        """The words that have tokens in the topic, rising, and those tokens."""
        span = slice(self.offsets[topic], self.offsets[topic + 1])
        return self.words[span], self.tokens[span]

    def probability(self, topic: int | np.ndarray, tokens: np.ndarray) -> np.ndarray:
        return (tokens + self.model.eta) * self.inverse_mass[topic]

    def top(self, topic: int, count: int, relevance: float = 1.0) -> tuple[np.ndarray, np.ndarray]:
        """Its best words and their tokens. An unused topic has none.

        Relevance (Sievert and Shirley 2014) is λ log p(w|k) + (1 − λ) log(p(w|k) / p(w)).
        """
        words, tokens = self.of(topic)
        best = largest(self._relevance(words, tokens, relevance), count if self.used[topic] else 0)
        return words[best], tokens[best]

    def candidates(self, topic: int, count: int) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        """Every word that is among its best at some step of a relevance slider, and its tokens, most probable first.

        Also steps × `count`: the places of the best in that list, from a relevance of 0 to one of 1.
        """
        words, tokens = self.of(topic)
        count = count if self.used[topic] else 0
        steps = np.linspace(0, 1, round(1 / RELEVANCE_STEP) + 1)
        rankings = np.array([largest(self._relevance(words, tokens, step), count) for step in steps])
        best = np.unique(rankings)
        order = largest(tokens[best], len(best))
        return words[best[order]], tokens[best[order]], np.argsort(order)[best.searchsorted(rankings)]

    def _relevance(self, words: np.ndarray, tokens: np.ndarray, relevance: float) -> np.ndarray:
        if relevance == 1:
            return tokens
        return np.log(tokens + self.model.eta) - (1 - relevance) * self._log_word_probabilities[words]

    @cached_property
    def _log_word_probabilities(self) -> np.ndarray:
        return np.log(np.maximum(self.word_probabilities, np.finfo(float).tiny))

    def dense_rows(self) -> Iterator[np.ndarray]:
        """Each topic's probability of every word, a topic at a time. An empty topic is uniform."""
        for topic in range(self.model.n_topics):
            words, tokens = self.of(topic)
            row = np.full(self.model.n_words, self.model.eta if len(words) else 1, float)
            row[words] += tokens
            yield row / row.sum()
