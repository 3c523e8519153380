"""What it would cost to merge each pair of topics."""

import numpy as np

from lda_cluster.core.blocks import Block
from lda_cluster.core.model import Model
from lda_cluster.core.rows import Rows
from lda_cluster.core.statistics import Statistics
from lda_cluster.kernels import likelihood
from lda_cluster.methods.samplers.sweep import PAIR_UNIT
from lda_cluster.methods.special import log_gamma
from lda_cluster.methods.step import block_function
from lda_cluster.methods.tuning import COMPARED_WORDS, MOST_COMPARED_TOPICS


def can_compare(n_topics: int) -> bool:
    """Whether there is memory for the cost of every pair."""
    return n_topics <= MOST_COMPARED_TOPICS


@block_function
def report_pair_gains(block: Block, eta: float) -> Statistics:
    return Statistics({"pair_gains": Rows.from_dense(likelihood.pair_gains(block.counts, eta))})


def likelihood_costs(model: Model, statistics: Statistics) -> np.ndarray:
    """At [a, b] for a < b: the fall in the collapsed log-likelihood, taking each α to be small."""
    prior_mass, sizes = model.n_words * model.eta, model.totals
    alone = log_gamma(prior_mass + sizes)
    words = statistics.tables["pair_gains"].to_dense() * likelihood.UNIT
    words += np.add.outer(alone, alone) - log_gamma(prior_mass)
    words -= np.array([log_gamma(prior_mass + size + sizes) for size in sizes])

    histogram, pairs = statistics.tables["histogram"], statistics.tables["pairs"].to_dense()
    documents = histogram.column_sums()[:-1]
    either, opened = np.add.outer(documents, documents) - pairs[1::2], documents * np.log(model.alpha)
    merged = either * np.log(np.add.outer(model.alpha, model.alpha))
    return np.add.outer(opened, opened) - merged - pairs[::2] * PAIR_UNIT - words


def commonest(tokens: np.ndarray) -> np.ndarray:
    """The words that topics are compared by, given each word's number of tokens."""
    return np.sort(np.argsort(-tokens, kind="stable")[:COMPARED_WORDS])


@block_function
def report_rows(block: Block, words: np.ndarray) -> Statistics:
    own = (block.first <= words) & (words < block.stop)
    return Statistics({"rows": block.counts.take(np.where(own, words - block.first, -1))})


def ward_costs(common: Rows, sizes: np.ndarray) -> np.ndarray:
    """Ward's criterion on the Hellinger distance over these words' rows: cheap for small topics and for alike ones."""
    # Whole numbers keep the product exact, whatever order the linear algebra library adds in.
    roots = np.zeros((len(common), common.width))
    shares = common.counts / common.column_sums()[common.topics]
    roots[common.row_indices(), common.topics] = np.rint(np.sqrt(shares) * 2**20)
    return (1 - roots.T @ roots / 2**40) / np.add.outer(1 / sizes, 1 / sizes)


def ward_places(costs: np.ndarray, sizes: np.ndarray, pinned: np.ndarray, merges: int) -> np.ndarray:
    """Each topic's place once the cheapest pair has been merged so many times. No two pinned topics are merged.

    A merged topic can be merged again, since a theme may have three copies. Lance and Williams (1967) give its costs.
    """
    costs, sizes, groups = costs.copy(), sizes.astype(float), np.arange(len(sizes))
    costs[np.ix_(pinned, pinned)] = costs[groups, groups] = np.inf
    for _ in range(merges):
        first, second = divmod(int(costs.argmin()), len(costs))
        together = (sizes[first] + sizes) * costs[first] + (sizes[second] + sizes) * costs[second]
        sizes_together = sizes[first] + sizes[second]
        costs[first] = costs[:, first] = (together - sizes * costs[first, second]) / (sizes_together + sizes)
        costs[second] = costs[:, second] = np.inf
        sizes[first], groups[groups == second] = sizes_together, first
    return np.unique(groups, return_inverse=True)[1]
