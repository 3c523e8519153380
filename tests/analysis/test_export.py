import json

import numpy as np
import pytest

import lda_cluster
from lda_cluster import InputError
from lda_cluster.store.ldac import read_ldac_model
from tests.analysis.runs import write_run
from tests.corpora import planted, write_corpus
from tests.peers import ask_peers


def lines(path):
    return path.read_text().splitlines()


def test_npy(themed, tmp_path, ldacluster):
    themed.label({7: "Eyes"})
    ldacluster("export", "run", "--format", "npy", "--out", "out")
    out = tmp_path / "out"
    assert np.load(out / "topics.npy") == pytest.approx(themed.topic_word(), rel=1e-12)
    assert (np.load(out / "topic_ids.npy").tolist(), np.load(out / "alpha.npy").tolist()) == ([4, 7, 9], [0.1] * 3)
    assert lines(out / "terms.txt")[lines(out / "vocab.txt").index("patients")] == "patient"
    assert json.loads((out / "labels.json").read_text()) == {"7": "Eyes"}
    with pytest.raises(InputError, match="already exists"):
        themed.export("mallet", out)


def test_empty_topics_are_kept_and_zeros_survive(tmp_path):
    model = write_run(tmp_path / "run", write_corpus(tmp_path / "corpus", [[1, 1]]).folder, [[4, 0], [0, 0]], eta=0)
    for name in ("npy", "lda-c", "mallet", "ldavis"):
        model.export(name, tmp_path / name)
    assert np.load(tmp_path / "npy/topics.npy").tolist() == [[1, 0], [0.5, 0.5]]
    assert lines(tmp_path / "lda-c/final.beta") == [" 0.0000000000 -100.0000000000", " -0.6931471806 -0.6931471806"]


def test_lda_c(themed, tmp_path):
    themed.export("lda-c", tmp_path / "out")
    topics, alpha = read_ldac_model(tmp_path / "out/final")
    assert topics == pytest.approx(themed.topic_word(), rel=1e-9) and alpha == 0.1
    assert np.loadtxt(tmp_path / "out/final.gamma") == pytest.approx(themed.transform() * 36.3, rel=1e-6)


def test_lda_c_loses_no_alpha(tmp_path):
    corpus = write_corpus(tmp_path / "corpus", [[1, 1]]).folder
    write_run(tmp_path / "run", corpus, np.eye(2), alpha=np.array([0.25, 0.75])).export("lda-c", tmp_path / "out")
    assert (lines(tmp_path / "out/alpha.txt"), read_ldac_model(tmp_path / "out/final")[1]) == (["0.25", "0.75"], 0.5)


def test_mallet(themed, tmp_path):
    themed.export("mallet", tmp_path / "out")
    assert lines(tmp_path / "out/topic-keys.txt")[1] == "7\t0.1\tpatients retina scan cornea lens vision laser "
    rows = [line.split("\t") for line in lines(tmp_path / "out/doc-topics.txt")]
    assert [row[:2] for row in rows] == [[str(number), f"doc{number}"] for number in range(240)]
    assert np.array_equal(np.array([row[2:] for row in rows], np.float32), themed.transform())
    ids, words, weights = np.array([line.split("\t") for line in lines(tmp_path / "out/topic-word-weights.txt")]).T
    assert (ids[::19].tolist(), words[:19].tolist()) == (["4", "7", "9"], themed.vocabulary)
    weights = weights.astype(float).reshape(3, -1)
    assert weights / weights.sum(axis=1, keepdims=True) == pytest.approx(themed.topic_word())


def test_awkward_words_and_ids_keep_their_places(tmp_path):
    words = ["=cmd", "two words", "</script>"]
    lda_cluster.split([{"id": '"=1\t2', "text": "a"}, {"id": "=1", "text": "a"}], tmp_path / "ids", tokenised=True)
    write_run(tmp_path / "one", tmp_path / "ids", [[1]]).export("mallet", tmp_path / "named")
    assert [line.split("\t")[1] for line in lines(tmp_path / "named/doc-topics.txt")] == ["'=1_2", "'=1"]
    model = write_run(tmp_path / "run", write_corpus(tmp_path / "corpus", [[1, 1, 1]], terms=words).folder, [[3, 2, 1]])
    model.export("mallet", tmp_path / "mallet")
    model.export("ldavis", tmp_path / "ldavis")
    assert lines(tmp_path / "mallet/topic-keys.txt") == ["0\t0.1\t'=cmd two_words </script> "]
    assert "<" not in json.dumps(json.loads((tmp_path / "ldavis/lda.json").read_text()))


@pytest.fixture
def prepared(tmp_path):
    """A model, its counts, and its export for LDAvis."""
    matrix, truth = planted(topics=3, words=300, eta=0.5)
    counts = truth * np.array([[1e5], [7e5], [2e5]]) + 1
    model = write_run(tmp_path / "run", write_corpus(tmp_path / "corpus", matrix).folder, counts, ids=[4, 7, 9])
    model.export("ldavis", tmp_path / "out")
    return model, counts, json.loads((tmp_path / "out/lda.json").read_text())


def test_ldavis_keeps_ids_and_sizes(prepared):
    *_, data = prepared
    assert data["mdsDat"]["topics"] == [4, 7, 9]
    assert data["mdsDat"]["Freq"] == pytest.approx([10, 70, 20], abs=0.1)


def pyldavis_views(data, inputs):
    """Our export as pyLDAvis holds it, and its words beside those that pyLDAvis would choose."""
    import pandas as pd
    import pyLDAvis

    def shown(view, topic, relevance):
        return view.sorted_terms(topic, relevance)[:30].sort_values("Term").to_dict("list")

    tables = [pd.DataFrame(data[name]) for name in ("mdsDat", "tinfo", "token.table")]
    ours = pyLDAvis.PreparedData(*tables, data["R"], data["lambda.step"], data["plot.opts"], data["topic.order"])
    theirs = pyLDAvis.prepare(
        *inputs, sort_topics=False, n_jobs=1, lambda_step=0.1, mds=lambda topics: topics.values[:, :2]
    )
    pairs = [
        (shown(ours, topic_id, relevance), shown(theirs, number, relevance))
        for number, topic_id in enumerate([4, 7, 9], 1)
        for relevance in (0.1, 0.6, 1)
    ]
    yield ours.to_json(), ours.topic_coordinates.to_dict("list"), pairs


def test_pyldavis_loads_the_export_and_would_have_chosen_the_same_words(prepared):
    model, counts, data = prepared
    inputs = model.topic_word(), np.eye(3), counts.sum(axis=1), model.vocabulary, counts.sum(axis=0)
    loaded, coordinates, pairs = ask_peers(pyldavis_views, data, inputs)
    assert json.loads(loaded) == data
    assert coordinates["topics"] == [4, 7, 9]
    assert coordinates["Freq"] == pytest.approx([10, 70, 20], abs=0.1)
    for own, expected in pairs:
        assert len(own["Term"]) == 30 and own["Term"] == expected["Term"]
        for column in ("logprob", "loglift", "Freq", "Total"):
            assert own[column] == pytest.approx(expected[column], abs=1e-4, rel=1e-3)
