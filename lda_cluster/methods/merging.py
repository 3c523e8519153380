"""What it would cost to merge each pair of topics."""

import numpy as np

from lda_cluster.kernels import sparse
from lda_cluster.methods.special import log_gamma
from lda_cluster.methods.sweep import PAIR_UNIT
from lda_cluster.store.model import Model
from lda_cluster.store.statistics import Statistics

COMPARED_WORDS = 4000
# Comparing all pairs of topics takes memory in their square: about 150 MB at this many. Beyond it, none are merged.
MOST_COMPARED = 2000


def likelihood_costs(model: Model, statistics: Statistics) -> np.ndarray:
    """At [a, b] for a < b: the fall in the collapsed log-likelihood, taking each α to be small."""
    rising = np.append(0, np.cumsum(np.log(model.eta + np.arange(2 * model.rows.counts.max()))))
    prior_mass, sizes = model.n_words * model.eta, model.totals
    alone = log_gamma(prior_mass + sizes)
    words = sparse.pair_gains(model.rows, rising) + np.add.outer(alone, alone) - log_gamma(prior_mass)
    words -= np.array([log_gamma(prior_mass + size + sizes) for size in sizes])

    histogram, pairs = statistics.tables["histogram"], statistics.tables["pairs"].to_dense()
    documents = histogram.column_sums()[:-1]
    either, opened = np.add.outer(documents, documents) - pairs[1::2], documents * np.log(model.alpha)
    merged = either * np.log(np.add.outer(model.alpha, model.alpha))
    return np.add.outer(opened, opened) - merged - pairs[::2] * PAIR_UNIT - words


def ward_costs(model: Model, sizes: np.ndarray) -> np.ndarray:
    """Ward's criterion on the Hellinger distance over the common words: cheap for small topics and for alike ones."""
    common = np.argsort(-np.diff(np.append(0, np.cumsum(model.rows.counts))[model.rows.offsets]), kind="stable")
    counts = model.rows.take(common[:COMPARED_WORDS]).to_dense()
    # Whole numbers keep the product exact, whatever order the linear algebra library adds in.
    roots = np.rint(np.sqrt(counts / np.maximum(counts.sum(axis=0), 1)) * 2**20)
    return (1 - roots.T @ roots / 2**40) / np.add.outer(1 / sizes, 1 / sizes)
