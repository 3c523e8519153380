"""One rule that scores the topics of every tool. It uses nothing of ldacluster, so that it favours no tool."""

from typing import NamedTuple

import numpy as np
from scipy import sparse

TOP_WORDS = 10
# Every topic is mixed with this much of the corpus's word frequencies, so that a tool's zeros do not decide its score.
BACKGROUND_SHARE = 0.01
# The proportions of a held-out document are fitted in so many steps, under an even prior with this sum.
FITTING_STEPS, PRIOR_SUM = 50, 5.0
DOCUMENTS_AT_ONCE = 32  # few enough that their words' rows stay in the cache


class Scores(NamedTuple):
    perplexity: float
    npmi: float
    diversity: float


def score(weights: np.ndarray, train: sparse.csr_matrix, test: sparse.csr_matrix) -> Scores:
    """`weights` is topics × words, on any scale. The two matrices are counts, documents × words."""
    sizes = weights.sum(axis=1, dtype=float)
    topics = weights[sizes > 0] / sizes[sizes > 0, None]
    tops = np.argsort(-topics, axis=1, kind="stable")[:, :TOP_WORDS]
    return Scores(_perplexity(topics, train, test), _npmi(tops, train), len(np.unique(tops)) / tops.size)


def _perplexity(topics: np.ndarray, train: sparse.csr_matrix, test: sparse.csr_matrix) -> float:
    """By document completion: a random half of each document's tokens predicts the other half."""
    frequencies = np.bincount(train.indices, train.data, train.shape[1]) + 0.5
    background = frequencies / frequencies.sum()
    word_topic = np.ascontiguousarray((topics + BACKGROUND_SHARE * (background - topics)).T)
    given = test.copy()
    # NumPy keeps this generator's numbers the same in every release, so that scores can be compared across years.
    given.data = np.random.RandomState(0).binomial(test.data, 0.5)
    surprise = 0.0
    for first in range(0, test.shape[0], DOCUMENTS_AT_ONCE):
        whole, half = test[first : first + DOCUMENTS_AT_ONCE], given[first : first + DOCUMENTS_AT_ONCE]
        surprise -= (whole.data - half.data) @ np.log(_predict(word_topic, half))
    return float(np.exp(surprise / (test.sum() - given.sum())))


def _predict(word_topic: np.ndarray, counts: sparse.csr_matrix) -> np.ndarray:
    """The probability of each stored entry's word in its document, once the proportions are fitted to the counts."""
    documents, n_topics = counts.shape[0], word_topic.shape[1]
    owners, rows = np.repeat(np.arange(documents), np.diff(counts.indptr)), word_topic[counts.indices]
    proportions, ratios = np.full((documents, n_topics), 1 / n_topics), counts.astype(float)
    for _ in range(FITTING_STEPS):
        ratios.data = counts.data / np.einsum("ek,ek->e", rows, proportions[owners])
        expected = proportions * (ratios @ word_topic) + PRIOR_SUM / n_topics
        proportions = expected / expected.sum(axis=1, keepdims=True)
    return np.einsum("ek,ek->e", rows, proportions[owners])


def _npmi(tops: np.ndarray, train: sparse.csr_matrix) -> float:
    """The mean over all pairs of a topic's top words, by the share of training documents that have both."""
    words, places = np.unique(tops, return_inverse=True)
    has_word = (train[:, words] > 0).astype(np.int32)
    together = (has_word.T @ has_word).tocsr() / train.shape[0]
    first, second = (places[:, side].ravel() for side in np.triu_indices(tops.shape[1], 1))
    # The small term keeps the logarithm finite for words that never meet.
    log_both, log_each = np.log(np.asarray(together[first, second]) + 1e-12), np.log(together.diagonal() + 1e-12)
    return float(np.mean((log_each[first] + log_each[second]) / log_both - 1))
