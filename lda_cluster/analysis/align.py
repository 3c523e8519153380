"""How alike topics are: the cosine between the square roots of their top words' probabilities.

That is their Bhattacharyya coefficient on those words: 1 for equal topics, and 0 for topics with no word in common.
"""

from typing import TYPE_CHECKING

import numpy as np

from lda_cluster.analysis.tuning import PROFILE_WORDS, SIMILARITY_BLOCK_TOPICS
from lda_cluster.analysis.words import TopicWords
from lda_cluster.core.model import Model
from lda_cluster.core.rows import Rows
from lda_cluster.store.trained import TrainedModel

if TYPE_CHECKING:
    from scipy.sparse import csr_matrix

WORD_FORM_SETTINGS = ("counts", "tokenised", "language", "stem", "context")  # of the preprocessing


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
    for first in range(0, n_topics, SIMILARITY_BLOCK_TOPICS):
        block = (vectors[first : first + SIMILARITY_BLOCK_TOPICS] @ by_word).toarray()
        np.fill_diagonal(block[:, first:], 0)
        best = np.argpartition(-block, count - 1, axis=1)[:, :count]
        best = np.take_along_axis(best, np.argsort(-np.take_along_axis(block, best, 1), axis=1, kind="stable"), 1)
        topics.append(best)
        similarities.append(np.take_along_axis(block, best, 1).clip(max=1))
    return np.concatenate(topics), np.concatenate(similarities)


def best_matches(ours: csr_matrix, theirs: csr_matrix) -> tuple[np.ndarray, np.ndarray]:
    """For each of our profiles, the most similar of theirs and its similarity."""
    by_word, topics, similarities = theirs.T.tocsr(), [], []
    for first in range(0, ours.shape[0], SIMILARITY_BLOCK_TOPICS):
        block = (ours[first : first + SIMILARITY_BLOCK_TOPICS] @ by_word).toarray()
        topics.append(block.argmax(axis=1))
        similarities.append(block.max(axis=1).clip(max=1))
    return np.concatenate(topics), np.concatenate(similarities)


def _comparable_words(first: TrainedModel, second: TrainedModel) -> list[list[str]]:
    """Their terms or, where they were made in different ways, the stems of their words in lower case."""
    models = first, second
    ways = [[trained.preprocessing.get(name) for name in WORD_FORM_SETTINGS] for trained in models]
    if ways[0] == ways[1]:
        return [trained.terms.tolist() for trained in models]
    import Stemmer  # type: ignore[import-not-found]

    words = [[word.lower() for word in trained.spellings.tolist()] for trained in models]
    named = (trained.preprocessing.get(name) for name in ("stem", "language") for trained in models)
    if language := next((name for name in named if name in Stemmer.algorithms()), None):
        return list(map(Stemmer.Stemmer(language, 0).stemWords, words))
    return words


def in_shared_words(first: TrainedModel, second: TrainedModel) -> tuple[Model, Model, float]:
    """Both with a row for each word of either, and the share of the first's tokens whose word the second has."""
    words = _comparable_words(first, second)
    if words[0] == words[1] and len(set(words[0])) == len(words[0]):
        return first.model, second.model, 1.0
    row_of = {word: row for row, word in enumerate(dict.fromkeys(words[0] + words[1]))}
    places = [np.array([row_of[word] for word in own]) for own in words]

    def moved(model: Model, new_rows: np.ndarray) -> Model:
        old, shape = model.rows, (len(row_of), model.n_topics)
        rows = Rows.from_entries(new_rows[old.row_indices()], old.topics, old.counts, shape)
        return Model.of(rows, model.unit, model.alpha, model.eta)

    rows = first.model.rows
    shared = rows.counts[np.isin(places[0], places[1])[rows.row_indices()]].sum() / max(1, rows.counts.sum())
    return moved(first.model, places[0]), moved(second.model, places[1]), float(shared)


def similarity(first: TrainedModel, second: TrainedModel) -> np.ndarray:
    """The first model's topics × the second's."""
    ours, theirs, _ = in_shared_words(first, second)
    return (profiles(TopicWords(ours)) @ profiles(TopicWords(theirs)).T).toarray().clip(max=1)


def match(first: TrainedModel, second: TrainedModel) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """The best one-to-one pairing of topics: indices into each model, and each pair's similarity."""
    from scipy.optimize import linear_sum_assignment

    table = similarity(first, second)
    ours, theirs = linear_sum_assignment(table, maximize=True)
    return ours, theirs, table[ours, theirs]
