"""Each draw against its distribution, and against a slightly wrong one, which it must not pass for."""

from dataclasses import replace

import numpy as np
import pytest
from scipy import special, stats

from lda_cluster.core.blocks import Block
from lda_cluster.core.model import Model
from lda_cluster.core.rows import Rows
from lda_cluster.methods import special as own_special
from lda_cluster.methods.samplers.draws import draw_dirichlet, draw_polya_urn
from lda_cluster.methods.samplers.hdp import draw_stick_weights
from lda_cluster.methods.samplers.histogram import Histogram
from lda_cluster.methods.samplers.sampling import log_likelihood_of_words, report_likelihood
from lda_cluster.methods.variational.alpha import newton_alpha
from tests.methods.blocks import Blocks

COUNTS = [0, 1, 7, 0, 0, 12, 300, 0]


def drawn(draw, counts, eta, pieces=3):
    model = Model.of(Rows.from_dense(counts), 1.0, np.ones(counts.shape[1]), eta)
    blocks = Blocks(model.rows, pieces)
    model = draw(model.without_rows(), blocks.iteration())
    return replace(model, rows=blocks.rows("drawn"))


def drawn_cells(draw, eta, words=100_000):
    model = drawn(draw, np.tile(COUNTS, (words, 1)), eta)
    assert model.totals.tolist() == model.rows.column_sums().tolist()
    return model.rows.to_dense().T * model.unit


def fits(values, distribution):
    edges = np.unique(distribution.ppf(np.append(np.linspace(0.05, 0.95, 19), 0.999)).clip(1e-6))
    expected = np.diff(distribution.cdf(edges), prepend=0, append=1) * len(values)
    return stats.chisquare(np.bincount(np.searchsorted(edges, values), minlength=len(expected)), expected).pvalue > 1e-4


@pytest.mark.parametrize("eta", [0.01, 0.3, 2])
@pytest.mark.parametrize(("draw", "family"), [(draw_polya_urn, stats.poisson), (draw_dirichlet, stats.gamma)])
def test_cells_of_phi(draw, family, eta):
    for count, values in zip(COUNTS, drawn_cells(draw, eta), strict=True):
        mean = count + eta
        assert fits(values, family(mean))
        assert not fits(values, family(mean + 0.03 * mean**0.5))


@pytest.mark.parametrize("draw", [draw_polya_urn, draw_dirichlet])
def test_cells_are_independent_and_do_not_follow_the_blocks(draw):
    counts = np.tile(COUNTS, (20_000, 1))
    cells = drawn(draw, counts, 0.3).rows.to_dense()
    np.testing.assert_array_equal(cells, drawn(draw, counts, 0.3, pieces=7).rows.to_dense())
    with_next_word = np.corrcoef(np.hstack([cells[:-1], cells[1:]]).T)
    assert np.abs(with_next_word - np.eye(2 * len(COUNTS))).max() < 4.5 / len(counts) ** 0.5


def test_an_empty_topic_is_still_a_dirichlet_under_a_tiny_prior():
    topics = drawn(draw_dirichlet, np.array([[1] + [0] * 600] * 3), 1e-6).probabilities()[1:]
    assert (topics.max(axis=1) > 0.99).mean() > 0.99
    assert stats.chisquare(np.bincount(topics.argmax(axis=1))).pvalue > 1e-4


def histogram_of(by_document):
    with_lengths = np.column_stack([by_document, by_document.sum(axis=1)])
    table = np.array([(with_lengths == count).sum(axis=0) * (count > 0) for count in range(with_lengths.max() + 1)])
    return Histogram.of(Rows.from_dense(table))


def test_fresh_tokens_have_their_closed_form_moments():
    random = np.random.default_rng(0)
    by_document, alpha = random.poisson([0.5, 4, 20, 0], (30, 4)), np.array([0.05, 0.5, 3, 1])
    histogram = histogram_of(by_document)

    def moments(a):
        mean = a * (special.digamma(a + by_document) - special.digamma(a)).sum(axis=0)
        return mean, mean + a**2 * (special.polygamma(1, a + by_document) - special.polygamma(1, a)).sum(axis=0)

    draws = np.array([histogram.draw_fresh_tokens(alpha, random) for _ in range(4000)])
    mean, variance = moments(alpha)
    assert (np.abs(draws.mean(axis=0) - mean) <= 4 * np.sqrt(variance / 4000)).all()
    np.testing.assert_allclose(draws.var(axis=0), variance, rtol=0.15)
    assert ((by_document > 0).sum(axis=0) <= draws).all()
    assert (draws <= by_document.sum(axis=0)).all()
    assert (np.abs(draws.mean(axis=0) - moments(alpha * 1.05)[0]) > 4 * np.sqrt(variance / 4000)).any()


def test_pooled_second_tokens_are_binomial():
    histogram, random = histogram_of(np.full((50, 1), 2)), np.random.default_rng(1)
    draws = np.array([histogram.draw_fresh_tokens(np.array([0.5]), random)[0] - 50 for _ in range(5000)])
    assert fits(draws, stats.binom(50, 1 / 3))
    assert not fits(draws, stats.binom(50, 0.345))


def test_stick_weights_have_their_closed_form_moments():
    fresh, random = np.array([5.0, 0, 3, 0, 0]), np.random.default_rng(0)
    draws = np.array([draw_stick_weights(fresh, 2.0, random) for _ in range(10_000)])
    np.testing.assert_allclose(draws.sum(axis=1), 1)

    def within_error(gamma, power):
        expected, rest = [], 1.0
        for k in range(4):
            a, b = 1 + fresh[k], gamma + fresh[k + 1 :].sum()
            expected.append(rest * stats.beta(a, b).moment(power))
            rest *= stats.beta(b, a).moment(power)
        return (np.abs((draws**power).mean(axis=0) - [*expected, rest]) < 4 * stats.sem(draws**power)).all()

    assert within_error(2.0, 1) and within_error(2.0, 2)
    assert not within_error(2.2, 1)


def test_log_likelihood_is_the_collapsed_joint():
    random = np.random.default_rng(0)
    by_word, by_document, alpha = (
        random.poisson([1, 30, 2050], (20, 3)),
        random.poisson(3, (40, 3)),
        np.array([0.1, 1, 2]),
    )

    def urn(counts, prior):
        cells = (special.gammaln(prior + counts) - special.gammaln(prior)).sum()
        return cells - (special.gammaln(prior.sum() + counts.sum(axis=1)) - special.gammaln(prior.sum())).sum()

    model = Model.of(Rows.from_dense(by_word), 1.0, alpha, 0.01)
    reported = report_likelihood(Block(0, model.rows), 0.01)
    assert log_likelihood_of_words(model, reported) == pytest.approx(urn(by_word.T, np.full(20, 0.01)))
    assert histogram_of(by_document).log_likelihood(alpha) == pytest.approx(urn(by_document, alpha))


@pytest.mark.parametrize(("mode", "truth"), [("asymmetric", [0.02, 0.3, 4.0]), ("symmetric", [0.07] * 3)])
def test_alpha_is_recovered(mode, truth):
    truth, random = np.array(truth), np.random.default_rng(0)
    mean_log_theta = special.digamma(truth) - special.digamma(truth.sum())
    for start in (1e-4, 100.0):
        np.testing.assert_allclose(newton_alpha(np.full(3, start), mean_log_theta, mode), truth, rtol=1e-6)
    histogram, alpha = histogram_of(random.multinomial(40, random.dirichlet(truth, 20_000))), np.ones(3)
    for _ in range(200):
        alpha = histogram.learn_alpha(alpha, mode)
    np.testing.assert_allclose(alpha, truth, rtol=0.1)


def test_special_functions():
    x = np.geomspace(1e-9, 1e12, 200)
    np.testing.assert_allclose(own_special.digamma(x), special.digamma(x), rtol=1e-10)
    np.testing.assert_allclose(own_special.trigamma(x), special.polygamma(1, x), rtol=1e-10)
    np.testing.assert_allclose(own_special.log_gamma(x), special.gammaln(x), rtol=1e-10, atol=1e-10)
