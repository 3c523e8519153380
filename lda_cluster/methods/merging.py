"""Merging the topics that the corpus does not tell apart."""

from dataclasses import replace

import numpy as np

from lda_cluster.kernels import sparse
from lda_cluster.methods.regroup import move
from lda_cluster.methods.special import log_gamma
from lda_cluster.methods.sweep import PAIR_UNIT
from lda_cluster.store.chain import Chain
from lda_cluster.store.model import Model
from lda_cluster.store.statistics import Statistics


def merge_gains(model: Model, statistics: Statistics) -> np.ndarray:
    """At [a, b] for a < b: what merging the two adds to the collapsed log-likelihood, taking each α to be small."""
    rising = np.append(0, np.cumsum(np.log(model.eta + np.arange(2 * model.rows.counts.max()))))
    prior_mass, sizes = model.n_words * model.eta, model.totals
    alone = log_gamma(prior_mass + sizes)
    words = sparse.pair_gains(model.rows, rising) + np.add.outer(alone, alone) - log_gamma(prior_mass)
    words -= np.array([log_gamma(prior_mass + size + sizes) for size in sizes])

    histogram, pairs = statistics.tables["histogram"], statistics.tables["pairs"].to_dense()
    documents = histogram.column_sums()[:-1]
    either, opened = np.add.outer(documents, documents) - pairs[1::2], documents * np.log(model.alpha)
    merged = either * np.log(np.add.outer(model.alpha, model.alpha))
    return np.triu(words + pairs[::2] * PAIR_UNIT + merged - np.add.outer(opened, opened), 1)


def merge_alike(chain: Chain, statistics: Statistics, pinned: np.ndarray) -> Chain:
    """Merge the best pairs, each topic at most once. `pinned` topics keep their identity."""
    gains = merge_gains(chain.model, statistics)
    gains[np.ix_(pinned, pinned)] = 0
    pairs = np.argwhere(gains > 0)
    places, taken = np.arange(len(gains)), set()
    for first, second in pairs[np.argsort(-gains[gains > 0], kind="stable")].tolist():
        if first not in taken and second not in taken:
            taken |= {first, second}
            places[second] = first
    places = np.unique(places, return_inverse=True)[1]
    merged = move(chain, places, places.max() + 1)
    origins = merged.origins.copy()
    origins[places[pinned]] = chain.origins[pinned]
    return replace(merged, origins=origins)
