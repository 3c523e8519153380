"""Learning η, the topics' Dirichlet prior."""

import numpy as np

from lda_cluster.core.blocks import Block
from lda_cluster.core.model import Model
from lda_cluster.core.statistics import Statistics
from lda_cluster.methods import tuning
from lda_cluster.methods.settings import DEFAULT_ETA
from lda_cluster.methods.special import digamma
from lda_cluster.methods.step import block_function


@block_function
def report_cell_counts(block: Block) -> Statistics:
    """How many cells hold each count."""
    cells = np.bincount(
        np.minimum(block.counts.counts, tuning.LARGEST_COUNT_FOR_ETA), minlength=tuning.LARGEST_COUNT_FOR_ETA + 1
    )
    return Statistics(sums={"cell_counts": cells})


def learn_eta(model: Model, cell_counts: np.ndarray) -> float:
    """Minka's (2000) fixed point for a symmetric Dirichlet-multinomial, from the model's η."""
    eta, counts = model.eta, np.arange(len(cell_counts))
    for _ in range(tuning.FIXED_POINT_STEPS):
        mass = model.n_words * eta
        by_cell = (cell_counts * (digamma(eta + counts) - digamma(eta))).sum()
        by_topic = (digamma(mass + model.totals) - digamma(mass)).sum()
        eta = float(np.clip(eta * by_cell / (model.n_words * by_topic), DEFAULT_ETA, tuning.LARGEST_ETA))
    return eta
