"""Gibbs visits states as often as the enumerated posterior says."""

import itertools
from collections import Counter
from dataclasses import replace

import numpy as np
from scipy import special, stats

from lda_cluster.kernels import choose_instruction_set
from lda_cluster.mapping.engine import Engine
from lda_cluster.mapping.threads import Threads
from lda_cluster.methods.registry import method_of
from lda_cluster.methods.samplers.draws import draw_dirichlet
from lda_cluster.methods.settings import Settings
from lda_cluster.store.checkpoint import Checkpoints
from lda_cluster.training.loop import Loop
from lda_cluster.training.origin import first_model
from tests.corpora import write_corpus

# Four tokens of three words. The counts by word and topic tell 12 classes of states apart.
MATRIX, WORDS, OWNERS = [[1, 1, 0], [0, 1, 1]], [0, 1, 1, 2], [0, 0, 1, 1]
ALPHA, ETA, THINNING = 0.4, 0.5, 4


def posterior():
    weights = Counter()
    for topics in itertools.product(range(2), repeat=4):
        by_word, by_document = np.zeros((3, 2), int), np.zeros((2, 2))
        np.add.at(by_word, (WORDS, topics), 1)
        np.add.at(by_document, (OWNERS, topics), 1)
        words = special.gammaln(ETA + by_word).sum() - special.gammaln(3 * ETA + by_word.sum(axis=0)).sum()
        weights[tuple(by_word[:, 0])] += np.exp(words + special.gammaln(ALPHA + by_document).sum())
    return weights


def agreement(folder, iterations, **bias):
    corpus = write_corpus(folder / "corpus", MATRIX)
    settings = Settings(
        2, "gibbs", warmup=0, alpha=ALPHA, eta=ETA, alpha_mode="fixed", iterations=iterations, tolerance=0
    )
    (stage,) = method_of(settings).plan(settings, corpus, 2)
    visited, draw = [], bias.get("draw", stage.draw)

    def watch(model, iteration):
        visited.append(tuple(runner.counts()[0].to_dense()[:, 0]))
        return draw(model, iteration)

    runner = Threads(Engine(corpus, choose_instruction_set(), 1, folder))
    loop = Loop([replace(stage, draw=watch)], runner, Checkpoints(folder / "saved"), 0, np.inf, lambda trace: None)
    loop.run(lambda: first_model(corpus, settings).model)
    counts, exact = Counter(visited[::THINNING]), posterior()
    expected = [weight / exact.total() * counts.total() for weight in exact.values()]
    return stats.chisquare([counts[state] for state in exact], expected).pvalue


def test_gibbs_samples_the_exact_posterior(tmp_path):
    assert agreement(tmp_path, 10_000) > 1e-3


def test_a_draw_with_the_wrong_prior_is_caught(tmp_path):
    assert (
        agreement(tmp_path, 4000, draw=lambda model, iteration: draw_dirichlet(replace(model, eta=2 * ETA), iteration))
        < 1e-4
    )
