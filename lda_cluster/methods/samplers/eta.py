"""Learning η, the topics' Dirichlet prior."""

import numpy as np

from lda_cluster.core.blocks import Block
from lda_cluster.core.model import Model
from lda_cluster.core.statistics import Statistics
from lda_cluster.methods.settings import DEFAULT_ETA
from lda_cluster.methods.special import digamma
from lda_cluster.methods.step import block_function

# Larger counts are taken as this. A cell's weight in the fixed point grows only as η × log(count).
LARGEST_COUNT = 128
# Where every topic uses every word, η would grow until the topics were all alike.
LARGEST_ETA = 0.1
FIXED_POINT_STEPS = 3  # in each iteration; the next one carries on


@block_function
def report_cell_counts(block: Block) -> Statistics:
    """How many cells hold each count."""
    cells = np.bincount(np.minimum(block.counts.counts, LARGEST_COUNT), minlength=LARGEST_COUNT + 1)
    return Statistics(sums={"cell_counts": cells})


def learn_eta(model: Model, cell_counts: np.ndarray) -> float:
    """Minka's (2000) fixed point for a symmetric Dirichlet-multinomial, from the model's η."""
    eta, counts = model.eta, np.arange(len(cell_counts))
    for _ in range(FIXED_POINT_STEPS):
        mass = model.n_words * eta
        by_cell = (cell_counts * (digamma(eta + counts) - digamma(eta))).sum()
        by_topic = (digamma(mass + model.totals) - digamma(mass)).sum()
        eta = float(np.clip(eta * by_cell / (model.n_words * by_topic), DEFAULT_ETA, LARGEST_ETA))
    return eta
