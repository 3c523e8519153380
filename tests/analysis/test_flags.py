"""Junk that NPMI would pass, and good topics that it would fail."""

import numpy as np
import pytest

from tests.analysis.runs import write_run
from tests.corpora import planted, write_corpus


def diagnosed(folder, matrix, counts, alpha=0.1, **options):
    corpus = write_corpus(folder / "corpus", matrix)
    return write_run(folder / "run", corpus.folder, counts, alpha=alpha).evaluate(**options).topics


def with_background(lengths):
    """Five planted topics over 300 words, and 40 further words that every document uses alike."""
    random = np.random.default_rng(0)
    topics = np.zeros((6, 340))
    topics[:5, :300], topics[5, 300:] = random.dirichlet(np.full(300, 0.05), 5), 1 / 40
    mixtures = np.column_stack([random.dirichlet(np.full(5, 0.1), len(lengths)), np.ones(len(lengths))]) / 2
    matrix = random.multinomial(lengths, mixtures @ topics)
    return matrix, topics * (lengths @ mixtures)[:, None]


def test_common_words_are_incoherent_where_documents_differ_in_length(tmp_path):
    *good, junk = diagnosed(tmp_path, *with_background(np.repeat([10, 1000], [600, 60])))
    assert junk.npmi > 0.2 and "incoherent" in junk.flags
    assert not any(topic.flags for topic in good)


def test_links_are_found_where_every_document_holds_every_common_word(tmp_path):
    matrix, truth = planted(documents=100, length=20_000, alpha=0.5, eta=0.5)
    assert [topic.flags for topic in diagnosed(tmp_path, matrix, truth * 4e5)] == [[]] * 5


def test_good_words_that_seldom_meet_are_not_flagged(tmp_path):
    matrix, truth = planted(topics=10, words=2000, documents=1500, length=4, alpha=0.01, eta=0.03)
    topics = diagnosed(tmp_path, matrix, truth * 600)
    assert min(topic.npmi for topic in topics) < 0
    assert not any(topic.flags for topic in topics)


def test_two_themes_that_never_meet_are_incoherent_together(tmp_path):
    themes = np.kron(np.eye(5), np.full(10, 0.1))
    matrix = np.random.default_rng(0).multinomial(20, themes[np.repeat(np.arange(5), [200, 200, 200, 10, 10])])
    counts = np.vstack([themes[:3], np.isin(np.arange(50), range(35, 45)) / 10]) * 2000
    *good, joined = diagnosed(tmp_path, matrix, counts)
    assert joined.linked > 0.4
    assert joined.flags == ["incoherent"] and not any(topic.flags for topic in good)


@pytest.mark.parametrize("words", [2, 10])
def test_one_documents_topic_is_narrow_however_many_words_are_scored(tmp_path, words):
    matrix, truth = planted()
    counts, matrix = np.pad(truth * 4800, ((0, 1), (0, 10))), np.pad(matrix.toarray(), ((0, 1), (0, 10)))
    counts[-1, -10:] = matrix[-1, -10:] = 30
    *good, junk = diagnosed(tmp_path, matrix, counts, words=words)
    assert (junk.npmi, junk.flags) == (pytest.approx(1), ["incoherent", "narrow"])
    assert not any(topic.flags for topic in good)


def test_the_commonest_words_are_generic_only_in_a_topic_that_most_documents_have(tmp_path):
    matrix, truth = planted(words=1000)
    counts = truth * 1000
    counts[0] = np.where(truth[0] >= np.sort(truth[0])[-10], 100, 0)
    for name, alpha, flags in [("even", 0.1, []), ("background", [2, 0.1, 0.1, 0.1, 0.1], ["generic"])]:
        assert diagnosed(tmp_path / name, matrix, counts, alpha)[0].flags == flags


def test_topics_with_the_same_top_words_are_duplicates_whatever_their_rare_ones(tmp_path):
    counts = np.zeros((2, 200))
    counts[:, :10], counts[0, 10:90], counts[1, 90:170] = 60, 5, 5
    first, second = diagnosed(tmp_path, planted()[0], counts)
    assert first.similarity == pytest.approx(0.6) and "duplicate" in first.flags and "duplicate" in second.flags
