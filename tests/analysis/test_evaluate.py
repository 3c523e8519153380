import json
from itertools import combinations

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import lda_cluster
from lda_cluster.analysis.align import match
from lda_cluster.analysis.coherence import coherence
from lda_cluster.analysis.perplexity import complete_corpus
from lda_cluster.kernels import scores
from scripts.bench.analysis import gensim_npmi
from tests.analysis.runs import write_run
from tests.corpora import planted, write_corpus
from tests.peers import ask_peers


@pytest.mark.parametrize("topics", [1, 3, 50])
@pytest.mark.parametrize("test", [np.eye(8)[:1], np.full((1, 8), 0.3), np.random.default_rng(0).poisson(2, (300, 8))])
def test_uniform_topics_over_eight_words_have_perplexity_eight(tmp_path, topics, test):
    model = write_run(tmp_path / "run", write_corpus(tmp_path / "corpus", np.ones((1, 8))).folder, np.ones((topics, 8)))
    assert model.evaluate(test, vocab=model.vocabulary).perplexity == pytest.approx(8, rel=1e-9)


def test_hidden_tokens_are_not_seen_by_the_fit(tmp_path):
    """With a word for each topic and one token of each of two words, the hidden word's topic has only its prior."""
    corpus = write_corpus(tmp_path / "corpus", np.ones((1, 2)))
    model = write_run(tmp_path / "run", corpus.folder, 100 * np.eye(2), alpha=0.5, eta=0)
    assert model.evaluate(np.ones((40, 2)), vocab=model.vocabulary).perplexity == pytest.approx((1 + 2 * 0.5) / 0.5)


@given(st.lists(st.lists(st.integers(1, 70), max_size=9), min_size=1, max_size=5), st.integers(0, 2**63))
def test_half_of_each_document_is_hidden(documents, seed):
    offsets = np.cumsum([0, *map(len, documents)])
    counts = np.array([count for document in documents for count in document], np.float32)
    hidden = scores.hide_half(offsets, counts, np.arange(len(documents), dtype=np.uint64) + np.uint64(seed))
    assert ((hidden >= 0) & (hidden <= counts) & (hidden % 1 == 0)).all()
    assert [part.sum() for part in np.split(hidden, offsets[1:-1])] == [(sum(one) + 1) // 2 for one in documents]


def test_hiding_is_hypergeometric():
    seeds = np.random.default_rng(0).integers(0, 2**64, 20_000, np.uint64)
    hidden = scores.hide_half(np.arange(0, 60_001, 3), np.tile(np.float32([4, 1, 5]), 20_000), seeds).reshape(-1, 3)
    shares = np.array([0.4, 0.1, 0.5])
    assert hidden.mean(axis=0) == pytest.approx(5 * shares, abs=0.02)
    assert hidden.var(axis=0) == pytest.approx(5 * shares * (1 - shares) * 5 / 9, abs=0.02)


def test_likelihood_kernel_matches_dense_arithmetic(tmp_path):
    matrix, truth = planted(documents=30)
    model = write_run(tmp_path / "run", write_corpus(tmp_path / "corpus", matrix).folder, truth * 300)
    theta, numbers = np.random.default_rng(0).dirichlet(np.ones(5), 30), model.trained.model
    arrays = matrix.indptr.astype(np.int64), matrix.indices, matrix.data.astype(np.float32)
    expected = (matrix.toarray() * np.log(theta @ model.topic_word())).sum(axis=1)
    assert scores.log_likelihoods(*arrays, theta * numbers.inverse_mass(), numbers) == pytest.approx(expected)


def test_two_models_are_scored_on_the_words_that_both_know(tmp_path):
    corpus = write_corpus(tmp_path / "corpus", np.full((10, 4), 2))
    wide = write_run(tmp_path / "wide", corpus.folder, [[1, 1, 1, 1]], eta=0)
    narrow = write_run(tmp_path / "narrow", corpus.folder, [[1, 1, 0, 0]], eta=0)
    results = complete_corpus([wide.trained, narrow.trained], corpus)
    assert [(result.tokens, result.unknown_tokens) for result in results] == [(20, 40)] * 2
    assert [result.perplexity for result in results] == pytest.approx([4, 2])


def test_npmi_at_its_limits_and_with_absent_words(tmp_path):
    corpus = write_corpus(tmp_path / "corpus", [[1, 1, 0, 0]] * 2 + [[0, 0, 1, 0]] * 2, terms=list("abcd"))
    result = write_run(
        tmp_path / "run", corpus.folder, [[2, 1, 0, 0], [2, 0, 1, 0], [2, 1, 0, 1], [0, 0, 1, 1]]
    ).evaluate()
    assert [topic.npmi for topic in result.topics] == [1, -1, 1, None]
    assert (result.npmi, result.absent_words) == (pytest.approx(1 / 3), ["d"])


@pytest.fixture
def scored(tmp_path):
    """Counts, each topic's top words, and their NPMI."""
    matrix, truth = planted(documents=2500, length=25, eta=0.2)
    corpus, tops = write_corpus(tmp_path / "corpus", matrix, shards=2), list(np.argsort(-truth)[:, :10])
    return matrix, tops, coherence(tops, corpus, corpus.vocabulary.word_rows).npmi


def test_npmi_matches_set_arithmetic(scored):
    matrix, tops, found = scored
    holding = [set(column.indices) for column in matrix.T.tocsr()]

    def npmi(a, b):
        joint = len(holding[a] & holding[b]) / 2500
        return np.log(joint * 2500**2 / len(holding[a]) / len(holding[b])) / -np.log(joint)

    assert found == pytest.approx([np.mean([npmi(*pair) for pair in combinations(top, 2)]) for top in tops], abs=1e-12)


def test_npmi_matches_gensim(scored):
    matrix, tops, found = scored
    texts, topics = [list(map(str, row.indices)) for row in matrix], [list(map(str, top)) for top in tops]
    _, theirs = ask_peers(gensim_npmi, topics, texts, 1, 1)
    assert found == pytest.approx(theirs, 1e-6)


def test_poor_topics_are_flagged(tmp_path):
    matrix, truth = planted(topics=8, words=1000, documents=1000, eta=0.02)
    unrelated = np.zeros(1000)
    unrelated[np.argsort(-truth)[:, 20]] = 1 / 8
    poor = [truth[0], truth.mean(axis=0), unrelated, truth[1] / 300, 0 * truth[0]]
    model = write_run(
        tmp_path / "run", write_corpus(tmp_path / "corpus", matrix).folder, np.vstack([truth, *poor]) * 5e3
    )
    result = model.evaluate()
    flags = [topic.flags for topic in result.topics]
    assert flags[:9] == [["duplicate"]] * 2 + [[]] * 6 + [["duplicate"]]
    assert "generic" in flags[9]
    assert flags[10:] == [["incoherent"], ["tiny", "duplicate"], ["unused"]]
    assert (result.topics[0].nearest, result.topics[0].similarity) == (8, pytest.approx(1))
    topics = model.topic_word()[:12]
    best = np.argsort(-topics[3])[:10]
    assert result.topics[3].exclusivity == pytest.approx((topics[3] / topics.sum(axis=0))[best].mean())
    assert result.diversity == len({word for one in result.topics for word in one.words}) / 118


def test_topics_are_matched_across_vocabularies(tmp_path):
    matrix, truth = planted()
    first = write_run(tmp_path / "a", write_corpus(tmp_path / "one", matrix).folder, truth * 1e4)
    backwards = write_corpus(tmp_path / "two", matrix[:, ::-1], terms=first.vocabulary[::-1])
    second = write_run(tmp_path / "b", backwards.folder, truth[[3, 0, 4], ::-1] * 1e4)
    ours, theirs, similarities = match(first.trained, second.trained)
    assert (ours.tolist(), theirs.tolist()) == ([0, 3, 4], [1, 0, 2])
    assert similarities == pytest.approx(1, abs=1e-3)


def test_the_command_says_which_documents_it_scored(themed, themed_corpus, tmp_path, ldacluster):
    seen = ldacluster("evaluate", "run")
    assert "240 training documents" in seen.stdout and "--holdout" in seen.stderr
    model = lda_cluster.train(themed_corpus, tmp_path / "held", topics=3, holdout=0.2)
    result = json.loads(ldacluster("evaluate", "held", "--json").stdout)
    assert (result["scored_on"], result["documents"]) == ("held-out", 240 - sum(map(len, model.run.corpus().read())))
    assert 6.5 < result["perplexity"] < 7.6  # each theme has seven words, equally likely
    nothing = model.evaluate(["zebra crossing"])
    assert (nothing.scored_on, nothing.perplexity, nothing.unknown_tokens) == ("input", None, 2)
