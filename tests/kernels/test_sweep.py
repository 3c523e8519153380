"""One sweep with Φ fixed, against probabilities worked out by hand."""

import numpy as np
import pytest
from scipy import sparse, stats

from lda_cluster.core.documents import Documents
from lda_cluster.core.model import Model
from lda_cluster.core.rows import Rows
from lda_cluster.kernels import sparse as sparse_kernel
from lda_cluster.kernels import usable_instruction_sets, vector_kernel
from lda_cluster.methods.samplers.sweep import Sweep
from lda_cluster.methods.step import Step
from lda_cluster.methods.workspace import ModelRows, Workspace

pytestmark = pytest.mark.parametrize("instruction_set", usable_instruction_sets())
DENSE_AND_SPARSE = [3, 40, 300]


def sweep(instruction_set, matrix, model, topics, number=0, **options):
    step = Step("sweep", number, state="continue", options=options)
    task = Sweep(step, model, Workspace(instruction_set, 1, int(matrix.sum(axis=1).max())), ModelRows.of(model))
    tallies = {name: sparse_kernel.Tally(*shape) for name, shape in task.tables.items()}
    task.run(Documents.from_csr(sparse.csr_matrix(matrix)), tallies, topics)
    drained = {name: sparse_kernel.drain([tally], 0, tally.blocks) for name, tally in tallies.items()}
    return {name: Rows(*arrays, task.tables[name][1]).to_dense() for name, arrays in drained.items()}


def fits(draws, probabilities):
    observed, expected = (
        np.bincount(draws, minlength=len(probabilities)),
        probabilities / probabilities.sum() * len(draws),
    )
    assert not observed[expected == 0].any()
    rare = expected < 5
    observed, expected = (np.append(values[~rare], values[rare].sum()) for values in (observed, expected))
    return stats.chisquare(observed[expected > 0], expected[expected > 0]).pvalue > 1e-4


def some_model(n_topics, eta):
    random = np.random.default_rng(n_topics)
    counts = random.poisson(4, (6, n_topics)) * (random.random((6, n_topics)) < 0.6)
    counts[:, :3] += 1
    counts[-1] += 1
    return Model.of(Rows.from_dense(counts), 1.0, random.gamma(2, 1 / n_topics, n_topics), eta)


@pytest.mark.parametrize("n_topics", DENSE_AND_SPARSE)
@pytest.mark.parametrize(("eta", "leave_out"), [(0, False), (0.5, False), (0.5, True)])
def test_first_token_follows_its_conditional(instruction_set, n_topics, eta, leave_out):
    model, documents = some_model(n_topics, eta), 40_000
    held = np.array([0, 1, 1, 2], np.uint16)
    topics = np.tile(held, documents)
    sweep(instruction_set, np.tile([1, 2, 0, 1, 0, 0], (documents, 1)), model, topics, leave_out=leave_out)
    phi = model.probabilities()[:, 0]
    phi[0] -= leave_out * model.inverse_mass()[0]
    others = np.bincount(held[1:], minlength=n_topics)
    assert fits(topics[::4], phi * (model.alpha + others))
    assert not fits(topics[::4], phi * (model.alpha * 1.3 + others))


@pytest.mark.parametrize("n_topics", DENSE_AND_SPARSE)
def test_repeated_sweeps_reach_the_joint_distribution(instruction_set, n_topics):
    model, documents = some_model(n_topics, 0), 40_000
    topics = np.zeros(2 * documents, np.uint16)
    sweep(instruction_set, np.tile([2, 0, 0, 0, 0, 0], (documents, 1)), model, topics, sweeps=15)
    phi, alpha = model.probabilities()[:, 0], model.alpha
    joint = np.outer(phi * alpha, phi) * (alpha + np.eye(n_topics))
    assert fits(topics[::2], joint.sum(axis=1))
    assert fits((topics[::2] == topics[1::2]).astype(int), np.array([joint.sum() - joint.trace(), joint.trace()]))


def test_one_token_documents_draw_from_the_alias_table(instruction_set):
    model, topics = some_model(300, 0), np.zeros(200_000, np.uint16)
    sweep(instruction_set, np.tile([1, 0, 0, 0, 0, 0], (len(topics), 1)), model, topics)
    weights = model.probabilities()[:, 0] * model.alpha
    assert fits(topics, weights)
    assert not fits(topics, weights**1.05)


@pytest.mark.parametrize("n_topics", DENSE_AND_SPARSE)
def test_counts_agree_with_the_assignments(instruction_set, n_topics):
    random = np.random.default_rng(0)
    matrix = random.poisson(random.gamma(0.5, 8, (50, 1)), (50, 6))
    words, owners = (np.repeat(index, matrix[matrix > 0]) for index in np.nonzero(matrix)[::-1])
    topics = random.integers(n_topics, size=len(words)).astype(np.uint16)
    tables = sweep(instruction_set, matrix, some_model(n_topics, 0.1), topics)
    by_word, by_document = np.zeros((6, n_topics), int), np.zeros((50, n_topics + 1), int)
    np.add.at(by_word, (words, topics), 1)
    np.add.at(by_document, (owners, topics), 1)
    by_document[:, -1] = matrix.sum(axis=1)
    assert (tables["words"] == by_word).all()
    for count in range(1, len(tables["histogram"])):
        assert (tables["histogram"][count] == (by_document == count).sum(axis=0)).all()


@pytest.mark.parametrize("n_topics", DENSE_AND_SPARSE)
def test_a_word_that_no_topic_has_keeps_its_topics(instruction_set, n_topics):
    counts = np.outer([0, 1], np.ones(n_topics, int))
    model, topics = Model.of(Rows.from_dense(counts), 1.0, np.ones(n_topics), 0.0), np.array([2, 0, 1], np.uint16)
    sweep(instruction_set, np.array([[3, 0]]), model, topics)
    assert topics.tolist() == [2, 0, 1]


def test_a_draw_never_falls_on_a_weight_of_zero(instruction_set):
    pick_at, almost_one = vector_kernel("sweep", instruction_set).pick_at, 1 - 2.0**-24
    assert {pick_at([0, 2, 1, 0], 0), pick_at([0, 2, 1, 0], almost_one)} == {1, 2}
    assert pick_at([0, 0], 0.5) is None
    random = np.random.default_rng(0)
    for _ in range(1000):
        weights = np.append(random.lognormal(0, 8, 60) * (random.random(60) < 0.2), 1e-3)[random.permutation(61)]
        assert all(weights[pick_at(weights, uniform)] > 0 for uniform in (0, almost_one, random.random()))


def test_copies_of_a_text_draw_differently_and_a_rerun_repeats_them(instruction_set):
    def draws(number):
        topics = np.zeros(120, np.uint16)
        sweep(instruction_set, np.full((2, 6), 10), some_model(40, 0.1), topics, number, sweeps=3)
        return topics.tolist()

    assert draws(1)[:60] != draws(1)[60:]
    assert draws(1) == draws(1) != draws(2)
