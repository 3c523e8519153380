"""How alike topics are: the cosine between the square roots of their top words' probabilities.

That is their Bhattacharyya coefficient on those words: 1 for equal topics, and 0 for topics with no word in common.
"""

from typing import TYPE_CHECKING

import numpy as np

from lda_cluster.analysis.matched import rows_of_terms
from lda_cluster.analysis.words import TopicWords
from lda_cluster.store.trained import TrainedModel

if TYPE_CHECKING:
    from scipy.sparse import csr_matrix

PROFILE_WORDS = 100
BLOCK_TOPICS = 500


def profiles(ranked: TopicWords) -> csr_matrix:
    """Topics × words, with rows of length 1, or 0 for an unused topic."""
    from scipy.sparse import csr_matrix

    words, tokens = zip(*(ranked.top(topic, PROFILE_WORDS) for topic in range(ranked.model.n_topics)), strict=True)
    values = np.concatenate([np.sqrt(part / part.sum()) for part in tokens]).astype(np.float32)
    offsets = np.cumsum([0, *map(len, words)])
    return csr_matrix((values, np.concatenate(words), offsets), shape=(len(words), ranked.model.n_words))


def nearest(vectors: csr_matrix, count: int) -> tuple[np.ndarray, np.ndarray]:
    """For each topic, the most similar others and their similarities, best first."""
    n_topics, by_word = vectors.shape[0], vectors.T.tocsr()
    count, topics, similarities = min(count, n_topics), [], []
    for first in range(0, n_topics, BLOCK_TOPICS):
        block = (vectors[first : first + BLOCK_TOPICS] @ by_word).toarray()
        np.fill_diagonal(block[:, first:], 0)
        best = np.argpartition(-block, count - 1, axis=1)[:, :count]
        best = np.take_along_axis(best, np.argsort(-np.take_along_axis(block, best, 1), axis=1, kind="stable"), 1)
        topics.append(best)
        similarities.append(np.take_along_axis(block, best, 1).clip(max=1))
    return np.concatenate(topics), np.concatenate(similarities)


def similarity(first: TrainedModel, second: TrainedModel) -> np.ndarray:
    """The first model's topics × the second's. Words are matched by their terms."""
    ours, theirs = profiles(TopicWords(first.model)), profiles(TopicWords(second.model))
    rows = rows_of_terms(first.terms, second.terms)
    shared = np.flatnonzero(rows >= 0)
    return (ours[:, rows[shared]] @ theirs[:, shared].T).toarray().clip(max=1)


def match(first: TrainedModel, second: TrainedModel) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """The best one-to-one pairing of topics: indices into each model, and each pair's similarity."""
    from scipy.optimize import linear_sum_assignment

    table = similarity(first, second)
    ours, theirs = linear_sum_assignment(table, maximize=True)
    return ours, theirs, table[ours, theirs]
