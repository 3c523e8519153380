"""`evaluate --against`, on topics that are written down."""

import json

import numpy as np
import pytest

import lda_cluster
from lda_cluster import InputError
from lda_cluster.analysis.importing.run import import_model
from lda_cluster.analysis.stability import compare
from tests.analysis.runs import printed, write_run
from tests.corpora import write_corpus
from tests.released.test_released import STORED

# Seven themes of ten words each.
A, B, C, D, E, F, G = np.kron(np.eye(7), np.arange(10, 0, -1))


@pytest.fixture
def runs(tmp_path):
    corpus = write_corpus(tmp_path / "corpus", np.ones((1, 70))).folder
    write_run(tmp_path / "run", corpus, [A, B + C, D, E, 5 * F, 0 * A], ids=[1, 2, 3, 4, 5, 6], labels={1: "First"})
    write_run(tmp_path / "other", corpus, [G, D + E, C, B, 3 * A], ids=[10, 11, 12, 13, 14])
    write_run(tmp_path / "twin", corpus, [F, E, D, B + C, A])
    return tmp_path


def test_topics_come_back_whole_split_merged_or_not_at_all(runs):
    result = compare(lda_cluster.load(runs / "run").run, [runs / "other"])
    matches = [topic.matches[0] for topic in result.topics]
    assert [(match.verdict, match.topic, sorted(match.parts)) for match in matches] == [
        ("same", 14, []),
        ("split", 12, [12, 13]),
        ("merged", 11, [3, 4]),
        ("merged", 11, [3, 4]),
        ("absent", None, []),
    ]
    assert [match.similarity for match in matches] == pytest.approx([1, *[0.5**0.5] * 3, 0], abs=1e-6)
    assert [match.joint_similarity for match in matches[1:4]] == pytest.approx([1, 1, 1])
    assert result.against[0].verdicts == {"same": 1, "split": 1, "merged": 2, "absent": 1}
    assert result.summary.startswith("Of the 5 topics, 4 came back in another run of 5 topics, and held 50% of the")


def test_the_command_takes_runs_after_one_option_or_several(runs):
    command = ["evaluate", runs / "run", "--against", runs / "other"]
    result = json.loads(printed(*command, "--against", runs / "twin", "--json"))
    assert [topic["comes_back"] for topic in result["topics"]] == [2, 2, 2, 2, 1]
    assert "1 came back in some runs and 0 in none" in result["summary"]
    table = printed(*command, runs / "twin")
    assert all(part in table for part in ("merged 3+4 into 11 (1.00)", "[First]", result["summary"]))


def test_other_forms_of_the_words_are_matched(themed, tmp_path):
    plurals = [word if word.endswith("s") else f"{word.upper()}S" for word in themed.vocabulary]
    np.save(tmp_path / "topics.npy", themed.topic_word()[::-1, ::-1])
    import_model(tmp_path / "topics.npy", tmp_path / "plurals", vocab=plurals[::-1])
    matches = [topic.matches[0] for topic in compare(themed.run, [tmp_path / "plurals"]).topics]
    assert [match.topic for match in matches] == [2, 1, 0]
    assert min(match.similarity for match in matches) > 0.99


def test_runs_without_a_common_word_are_refused(runs):
    with pytest.raises(InputError, match="no words in common"):
        compare(lda_cluster.load(runs / "run").run, [STORED / "auto"])


def test_stored_runs_are_compared():
    result = compare(lda_cluster.load(STORED / "auto").run, [STORED / "vem", STORED / "home/current"])
    assert [len(topic.matches) for topic in result.topics] == [2, 2, 2]
    assert all(other.mean_similarity > 0.5 for other in result.against)
