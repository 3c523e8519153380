import numpy as np
import pytest
from scipy import sparse
from scipy.special import digamma, gammaln

from lda_cluster.core.documents import Documents
from lda_cluster.core.model import Model
from lda_cluster.core.rows import Rows
from lda_cluster.kernels import sparse as sparse_kernel
from lda_cluster.kernels import usable_instruction_sets
from lda_cluster.methods.step import Step
from lda_cluster.methods.variational.estep import SUM_UNIT, EStep, Infer
from lda_cluster.methods.workspace import ModelRows, Workspace

pytestmark = pytest.mark.parametrize("instruction_set", usable_instruction_sets())
UNIT = 2.0**-30


def oracle(matrix, topics, alpha, sweeps):
    """The E-step in float64, with the bound term by term as Blei, Ng and Jordan give it."""
    gammas, counts, bound = [], np.zeros(topics.T.shape), 0.0
    for document in matrix:
        beta, c = topics.T[document.indices], document.data
        gamma = alpha + c.sum() / len(alpha)
        for sweep in range(sweeps):
            log_phi = np.log(beta) + (digamma(gamma) if sweep else np.log(gamma))
            phi = np.exp(log_phi - log_phi.max(axis=1, keepdims=True))
            phi /= phi.sum(axis=1, keepdims=True)
            gamma = alpha + c @ phi
        log_theta = digamma(gamma) - digamma(gamma.sum())
        bound += gammaln(alpha.sum()) - gammaln(alpha).sum() - gammaln(gamma.sum()) + gammaln(gamma).sum()
        bound += (alpha - gamma) @ log_theta + c @ (phi * (log_theta + np.log(beta) - np.log(phi + 1e-300))).sum(axis=1)
        counts[document.indices] += c[:, None] * phi
        gammas.append(gamma)
    return np.array(gammas), counts, bound


def random_model(n_words, n_topics, alpha, random):
    counts = random.poisson(random.gamma(0.1, 300, (n_words, n_topics)))
    return Model.of(Rows.from_dense(counts), 1.0, alpha * random.uniform(0.5, 1.5, n_topics), 0.01)


def random_documents(lengths, n_words, random):
    rows = [np.bincount(random.zipf(1.2, length) % n_words, minlength=n_words) for length in lengths]
    return sparse.csr_matrix(np.array(rows, float))


def run_kernel(instruction_set, matrix, model, **options):
    workspace, documents = Workspace(instruction_set, 1), Documents.from_csr(matrix)
    tally = sparse_kernel.Tally(model.n_words, model.n_topics)
    sums = (
        EStep(Step("estep", options=options | {"unit": UNIT}), model, workspace, ModelRows.of(model))
        .run(documents, {"words": tally}, None)
        .sums
    )
    counts = Rows(*sparse_kernel.drain([tally], 0, tally.blocks), model.n_topics).to_dense() * UNIT
    inferred = (
        Infer(Step("infer", options=options), model, workspace, ModelRows.of(model))
        .run(documents, {}, None)
        .per_document
    )
    return inferred, counts, sums


def check_against_oracle(instruction_set, matrix, model, sweeps):
    inferred, counts, sums = run_kernel(instruction_set, matrix, model, inner_iterations=sweeps, tolerance=0)
    gammas, expected_counts, bound = oracle(matrix, model.probabilities(), model.alpha, sweeps)
    tokens = np.asarray(matrix.sum(axis=1)).ravel()
    np.testing.assert_allclose(
        inferred["proportions"], gammas / gammas.sum(axis=1, keepdims=True), rtol=2e-3, atol=1e-6
    )
    np.testing.assert_allclose(inferred["tokens"], tokens, rtol=1e-6)
    np.testing.assert_allclose(counts, expected_counts, rtol=2e-3, atol=1e-4)
    assert sums["bound"] * SUM_UNIT == pytest.approx(bound, rel=1e-5, abs=1e-3)
    assert sums["documents"] == (tokens > 0).sum()
    rises = (digamma(gammas) - digamma(model.alpha)).sum(axis=0)
    total_rise = (digamma(gammas.sum(axis=1)) - digamma(model.alpha.sum())).sum()
    np.testing.assert_allclose(sums["alpha"] * SUM_UNIT, [*rises, total_rise], rtol=2e-3, atol=2e-3)


@pytest.mark.parametrize("n_topics", [1, 7, 50, 1000])
def test_matches_the_oracle_from_empty_to_huge_documents(instruction_set, n_topics):
    random = np.random.default_rng(n_topics)
    matrix = random_documents([0, 1, 2, 17, 60, 150, 400, 0, 100_000], 3000, random)
    check_against_oracle(instruction_set, matrix, random_model(3000, n_topics, 0.1, random), sweeps=4)


def test_matches_the_oracle_on_100000_distinct_words(instruction_set):
    random = np.random.default_rng(0)
    matrix = sparse.csr_matrix(np.ones((1, 100_000)))
    check_against_oracle(instruction_set, matrix, random_model(100_000, 7, 0.1, random), sweeps=5)


def test_matches_the_oracle_at_every_length_with_fractional_weights(instruction_set):
    random = np.random.default_rng(1)
    matrix = sparse.csr_matrix(np.tril(random.uniform(0.1, 3, (300, 300)))[::7])
    check_against_oracle(instruction_set, matrix, random_model(300, 20, 0.5, random), sweeps=10)


def test_dropping_dead_topics_stays_near_the_fixed_point(instruction_set):
    random = np.random.default_rng(2)
    matrix, model = random_documents([80] * 40, 500, random), random_model(500, 50, 0.05, random)
    gammas, _, bound = oracle(matrix, model.probabilities(), model.alpha, 300)
    inferred, counts, sums = run_kernel(
        instruction_set, matrix, model, inner_iterations=300, tolerance=1e-6, drop_below=1e-3
    )
    distances = np.abs(inferred["proportions"] - gammas / gammas.sum(axis=1, keepdims=True)).sum(axis=1) / 2
    assert distances.mean() < 0.005
    assert sums["bound"] * SUM_UNIT == pytest.approx(bound, rel=5e-4)
    assert counts.sum() == pytest.approx(matrix.sum(), rel=1e-6)


def test_stops_when_the_bound_levels_off(instruction_set):
    random = np.random.default_rng(4)
    matrix, model = random_documents([80], 500, random), random_model(500, 50, 0.05, random)
    bounds = np.array([oracle(matrix, model.probabilities(), model.alpha, sweeps)[2] for sweeps in range(1, 40)])
    last = 1 + np.argmax(np.diff(bounds) <= 1e-3 * np.abs(bounds[:-1]))
    _, _, sums = run_kernel(instruction_set, matrix, model, inner_iterations=300, tolerance=0, bound_tolerance=1e-3)
    assert sums["bound"] * SUM_UNIT == pytest.approx(bounds[last], rel=1e-5)


@pytest.mark.parametrize("weight", [1e-6, 1, 1e7])
@pytest.mark.parametrize("alpha", [1e-9, 1e-6, 1e4])
def test_extreme_priors_and_weights_lose_no_tokens(instruction_set, alpha, weight):
    random = np.random.default_rng(3)
    matrix, model = random_documents([2, 2, 30], 40, random) * weight, random_model(40, 500, alpha, random)
    inferred, counts, _ = run_kernel(
        instruction_set, matrix, model, inner_iterations=20, tolerance=1e-3, drop_below=1e-3
    )
    np.testing.assert_allclose(inferred["proportions"].sum(axis=1), 1, rtol=1e-5)
    assert counts.sum() == pytest.approx(matrix.sum(), rel=0.1 if weight < 1 else 1e-5)


def test_a_short_document_is_not_swallowed_by_the_topic_with_the_largest_alpha(instruction_set):
    counts = np.zeros((2, 100), np.int64)
    counts[0, :99] = counts[1, 99] = 1000
    model = Model.of(Rows.from_dense(counts), 1.0, np.array([0.2] + [0.001] * 99), 0.01)
    step = Step("infer", options={"inner_iterations": 100, "tolerance": 1e-3})
    task = Infer(step, model, Workspace(instruction_set, 1), ModelRows.of(model))
    result = task.run(Documents.from_csr(sparse.csr_matrix([[0, 1]])), {}, None)
    assert result.per_document["proportions"].argmax() == 99
