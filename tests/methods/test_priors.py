"""Learning η, and sharpening the common words, against their formulas."""

from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import optimize, special

from lda_cluster.core.blocks import Block
from lda_cluster.core.model import Model
from lda_cluster.core.rows import Rows
from lda_cluster.kernels.sharpening import sharpen
from lda_cluster.methods.samplers.eta import learn_eta, report_cell_counts
from lda_cluster.methods.settings import DEFAULT_ETA
from lda_cluster.methods.tuning import LARGEST_ETA


def learned(counts):
    model = Model.of(Rows.from_dense(counts), 1.0, np.ones(counts.shape[1]), DEFAULT_ETA)
    cells = report_cell_counts(Block(0, model.rows)).sums["cell_counts"]
    for _ in range(20):
        model = replace(model, eta=learn_eta(model, cells))
    return model.eta


def drawn_counts(eta, words=3000):
    random = np.random.default_rng(0)
    return random.multinomial(5000, random.dirichlet(np.full(words, eta), 20)).T


@pytest.mark.parametrize("truth", [0.02, 0.07])
def test_eta_is_the_likeliest_one(truth):
    counts = drawn_counts(truth)

    def surprise(eta):
        mass = len(counts) * eta
        by_topic = special.gammaln(mass + counts.sum(axis=0)) - special.gammaln(mass)
        return by_topic.sum() - (special.gammaln(eta + counts) - special.gammaln(eta)).sum()

    assert learned(counts) == pytest.approx(optimize.minimize_scalar(surprise, bounds=(1e-3, 1)).x, rel=0.01)
    assert learned(counts) == pytest.approx(truth, rel=0.1)


def test_eta_stays_within_its_limits():
    assert (learned(drawn_counts(0.001)), learned(drawn_counts(5))) == (DEFAULT_ETA, LARGEST_ETA)


@given(st.integers(0, 2**32), st.floats(0, 0.49), st.floats(1, 1e5))
def test_sharpening_follows_its_formula_and_keeps_every_cell(seed, strength, common_count):
    random = np.random.default_rng(seed)
    counts = random.poisson(random.lognormal(0, 3, (30, 1)) * random.lognormal(0, 2, (30, 7)))
    rows, totals = Rows.from_dense(counts), counts.sum(axis=1, keepdims=True)
    found = replace(rows, counts=sharpen(rows, strength, common_count)).to_dense()

    commonness = totals / (totals + common_count)
    moved = np.where(commonness > 0.1, strength * commonness, 0)
    squares = counts**2 / np.maximum((counts**2).sum(axis=1, keepdims=True), 1)
    np.testing.assert_allclose(found, (1 - moved) * counts + moved * totals * squares, atol=0.5001)
    assert ((found > 0) == (counts > 0)).all()
    assert (rows.to_dense() == counts).all()
