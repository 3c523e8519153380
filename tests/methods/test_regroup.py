"""Merging, splitting and their costs, against dense arithmetic, and alike in any blocks."""

from dataclasses import replace
from functools import partial
from itertools import combinations

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import special
from scipy.cluster import hierarchy

from lda_cluster.core.blocks import Block
from lda_cluster.core.chain import Chain
from lda_cluster.core.model import Model
from lda_cluster.core.rows import Rows
from lda_cluster.core.statistics import add_statistics
from lda_cluster.kernels import choose_instruction_set, likelihood
from lda_cluster.mapping.engine import Engine
from lda_cluster.methods.regrouping.merging import (
    likelihood_costs,
    report_pair_gains,
    report_rows,
    ward_costs,
    ward_places,
)
from lda_cluster.methods.regrouping.regroup import keep_topics, merge_topics, move_topics, scale_topics, split_topics
from lda_cluster.methods.step import Step
from lda_cluster.methods.tuning import TOPIC_SPLIT_NOISE
from lda_cluster.store.assignments import read_assignments
from tests.corpora import planted, write_corpus
from tests.methods.blocks import Blocks

SEEDS, PIECES = st.integers(0, 2**32), st.integers(1, 5)


def some_chain(seed, n_topics=6):
    random = np.random.default_rng(seed)
    counts = random.integers(1, 3000, (30, n_topics)) * (random.random((30, n_topics)) < 0.5)
    counts[0] += 1
    return Chain.starting_from(Model.of(Rows.from_dense(counts), 1.0, random.random(n_topics) + 0.1, 0.01)), counts


def changed(chain, change, pieces):
    """The chain and its dense counts, which must be the same whether it has its rows or its blocks have them."""
    whole, blocks = change(chain), Blocks(chain.model.rows, pieces)
    apart, _ = blocks.iteration().update_blocks(change(replace(chain, model=chain.model.without_rows())))
    counts = blocks.rows().to_dense()
    np.testing.assert_array_equal(whole.model.rows.to_dense(), counts)
    np.testing.assert_array_equal(apart.model.totals, counts.sum(axis=0))
    assert (blocks.rows().counts > 0).all()
    return whole, counts


@given(SEEDS, PIECES, st.permutations([-1, 0, 0, 1, 2, 2]))
def test_moving_adds_and_drops_columns(seed, pieces, places):
    (chain, counts), places = some_chain(seed), np.array(places)
    moved, result = changed(chain, lambda chain: move_topics(chain, places), pieces)
    belongs = places[:, None] == np.arange(3)
    np.testing.assert_array_equal(result, counts @ belongs)
    np.testing.assert_array_equal(moved.model.totals, result.sum(axis=0))
    np.testing.assert_allclose(moved.model.alpha, chain.model.alpha @ belongs)
    totals = counts.sum(axis=0)
    np.testing.assert_array_equal(totals[moved.origins], (totals[:, None] * belongs).max(axis=0))


@given(SEEDS, PIECES)
def test_splitting_keeps_every_token_and_gives_each_part_about_half(seed, pieces):
    chain, counts = some_chain(seed)
    parted, result = changed(chain, lambda chain: split_topics(chain, np.array([4, 1]), seed), pieces)
    tokens = result * parted.model.unit
    np.testing.assert_array_equal(tokens[:, [0, 2, 3, 5]], counts[:, [0, 2, 3, 5]])
    np.testing.assert_array_equal(tokens[:, [1, 4]] + tokens[:, 6:], counts[:, [1, 4]])
    shares = tokens[:, 6:][counts[:, [1, 4]] > 0] / counts[:, [1, 4]][counts[:, [1, 4]] > 0]
    assert 0.02 < np.abs(shares - 0.5).max() < TOPIC_SPLIT_NOISE + parted.model.unit
    assert parted.origins.tolist() == [0, 1, 2, 3, 4, 5, -1, -1]


@given(SEEDS, PIECES)
def test_scaling_and_reordering_follow_each_other(seed, pieces):
    (chain, counts), sizes, order = some_chain(seed), np.arange(1.0, 7), np.array([5, 0, 3])
    _, result = changed(chain, lambda chain: keep_topics(scale_topics(chain, sizes), order), pieces)
    expected = counts / counts.sum(axis=0) * counts.sum() * sizes / sizes.sum()
    np.testing.assert_allclose(result, expected[:, order], atol=0.501)


@pytest.mark.parametrize(
    ("pinned", "most", "limit", "groups"),
    [
        ([], 9, np.inf, [[0, 1], [2, 3], [4, 5]]),
        ([], 1, np.inf, [[0, 1], [2], [3], [4], [5]]),
        ([], 9, 4, [[0, 1], [2, 3], [4], [5]]),
        ([0, 1], 9, 4, [[0], [1, 2], [3], [4], [5]]),
    ],
)
def test_the_cheapest_pairs_merge_once_each_and_never_two_pinned(pinned, most, limit, groups):
    (chain, counts), costs = some_chain(0), np.full((6, 6), 9.0)
    costs[[0, 1, 2], [1, 2, 3]] = 1, 2, 3
    merged = merge_topics(chain, costs, np.array(pinned, int), most, limit)
    assert merged.model.rows.to_dense().T.tolist() == [counts[:, group].sum(axis=1).tolist() for group in groups]
    assert set(pinned) <= set(merged.origins)


@given(SEEDS, PIECES)
def test_pair_gains_and_wards_costs_equal_their_formulas(seed, pieces):
    (chain, counts), words = some_chain(seed), np.array([0, 3, 4, 17, 29])
    reports = partial(report_pair_gains, eta=0.3), partial(report_rows, words=words)
    tables = Blocks(chain.model.rows, pieces).run(Step(reports=reports), None).tables
    sizes, roots = counts.sum(axis=0), np.sqrt(counts[words] / counts[words].sum(axis=0))
    gains, ward = tables["pair_gains"].to_dense() * likelihood.UNIT, ward_costs(tables["rows"], sizes)
    for a, b in combinations(range(6), 2):
        both, first, second = special.gammaln(0.3 + np.array([counts[:, a] + counts[:, b], counts[:, a], counts[:, b]]))
        assert gains[a, b] == pytest.approx((both - first - second + special.gammaln(0.3)).sum(), abs=1e-4)
        distance = ((roots[:, a] - roots[:, b]) ** 2).sum() / 2
        assert ward[a, b] == pytest.approx(distance * sizes[a] * sizes[b] / (sizes[a] + sizes[b]), rel=1e-4, abs=0.1)


@given(SEEDS, st.integers(1, 11))
def test_merging_again_and_again_is_wards_clustering(seed, merges):
    random = np.random.default_rng(seed)
    points, sizes = random.normal(size=(12, 3)), random.integers(1, 5, 12)
    costs = ((points[:, None] - points) ** 2).sum(axis=2) / np.add.outer(1 / sizes, 1 / sizes)
    tree = hierarchy.linkage(np.repeat(points, sizes, axis=0), "ward")
    expected = hierarchy.fcluster(tree, 12 - merges, "maxclust")[np.cumsum(sizes) - 1]
    places = ward_places(costs, sizes, np.empty(0, int), merges)
    assert ((places[:, None] == places) == (expected[:, None] == expected)).all()
    pinned = np.arange(12 - merges)
    assert sorted(ward_places(costs, sizes, pinned, merges)[pinned]) == pinned.tolist()


def test_likelihood_costs_equal_the_fall_in_the_collapsed_joint(tmp_path):
    matrix, _ = planted(topics=4, words=50, documents=60, length=30, alpha=0.5)
    corpus, alpha, eta = write_corpus(tmp_path / "corpus", matrix), np.array([1e-5, 2e-5, 3e-5, 1e-5]), 0.1
    start = Model.of(Rows.empty(50, 4), 1.0, alpha, eta)
    step = Step("sweep", state="start", save_state=True, options={"pairs": True, "scatter_over": 4, "sweeps": 0})
    statistics, counts = Engine(corpus, choose_instruction_set(), 1, tmp_path).map(step, start, [start.rows])
    model = Model.of(counts.between(0, 50), 1.0, alpha, eta)
    costs = likelihood_costs(model, add_statistics([statistics, report_pair_gains(Block(0, model.rows), eta)]))

    topics = read_assignments(tmp_path, statistics.saved_files, [(0, 60)])[0, 60].topics.reshape(60, 30)
    by_document, by_word = (topics[:, :, None] == np.arange(4)).sum(axis=1), model.rows.to_dense()

    def log_joint(groups):
        n, m, a = by_word @ groups, by_document @ groups, alpha @ groups
        words = (special.gammaln(eta + n) - special.gammaln(eta)).sum()
        words -= (special.gammaln(50 * eta + n.sum(axis=0)) - special.gammaln(50 * eta)).sum()
        return words + (special.gammaln(a + m) - special.gammaln(a)).sum()

    for a, b in combinations(range(4), 2):
        groups = np.eye(4, dtype=int)
        groups[b, a] = 1
        assert costs[a, b] == pytest.approx(
            log_joint(np.eye(4, dtype=int)) - log_joint(np.delete(groups, b, 1)), abs=0.1
        )
