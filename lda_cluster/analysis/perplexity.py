"""Perplexity by document completion: proportions are fitted to a random half of a document, and the rest is scored."""

import math
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace

import numpy as np

from lda_cluster.analysis.fitting import Fitter, ordered_map
from lda_cluster.analysis.matched import model_rows, pieces
from lda_cluster.core.documents import Documents
from lda_cluster.core.model import Model
from lda_cluster.kernels.scores import hide_half, log_likelihoods
from lda_cluster.methods.hashing import scramble, stream
from lda_cluster.progress import progress
from lda_cluster.store.corpus import Corpus, Part
from lda_cluster.store.trained import TrainedModel


@dataclass(frozen=True)
class Completion:
    documents: int  # those with a word to score
    tokens: float  # hidden, and scored
    unknown_tokens: float  # passed over
    log_likelihood: float

    @property
    def perplexity(self) -> float | None:
        return math.exp(-self.log_likelihood / self.tokens) if self.tokens else None


def learned_rows(model: Model, word_rows: np.ndarray) -> np.ndarray:
    """With -1 for words that training never met, such as those of held-out documents alone."""
    return np.where((word_rows >= 0) & (np.diff(model.rows.offsets)[word_rows] > 0), word_rows, -1).astype(np.int32)


def complete(model: Model, batches: Iterable[Documents], threads: int | None = None) -> Completion:
    """Each batch is one chunk's worth, and its `word_rows` name only words that the model has learned."""
    fitter, inverse_mass = Fitter(model), model.inverse_mass()
    every_row = np.arange(model.n_words, dtype=np.int32)

    def score(documents: Documents) -> np.ndarray:
        offsets, words, counts = documents.entries()
        hidden = hide_half(offsets, counts, scramble(documents.keys, stream("completion")))
        kept = np.flatnonzero(hidden < counts)
        edges = np.searchsorted(kept, offsets)
        _, proportions = fitter(
            Documents(documents.keys, edges[:-1], edges[1:], words[kept], (counts - hidden)[kept], every_row)
        )
        weights = proportions / proportions.sum(axis=1, keepdims=True, dtype=float) * inverse_mass
        all_words = replace(documents, word_rows=np.zeros(len(documents.word_rows), np.int32))
        unknown = all_words.entries()[2].sum(dtype=float) - counts.sum(dtype=float)
        likelihood = log_likelihoods(offsets, words, hidden, weights, model).sum()
        return np.array([np.count_nonzero(np.diff(offsets)), hidden.sum(dtype=float), unknown, likelihood])

    totals = np.zeros(4)
    with progress("Scoring", "documents") as advance:
        for sums in ordered_map(score, batches, threads):
            totals += sums
            advance(int(sums[0]))
    return Completion(int(totals[0]), *totals[1:].tolist())


def complete_corpus(
    models: Sequence[TrainedModel],
    corpus: Corpus,
    part: Part = "all",
    threads: int | None = None,
    at_most: int | None = None,
) -> list[Completion]:
    """Score each model on the same hidden tokens, of the words that all of them have learned."""
    rows = [learned_rows(trained.model, model_rows(trained, corpus)) for trained in models]
    shared = np.min(rows, axis=0) >= 0
    results = []
    for trained, own in zip(models, rows, strict=True):
        work = pieces(corpus, np.where(shared, own, -1), trained.model.n_topics, part, at_most=at_most)
        results.append(complete(trained.model, (piece.documents for piece in work), threads))
    return results
