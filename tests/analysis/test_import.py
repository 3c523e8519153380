"""`import`, on small files written here. test_mallet.py has real MALLET's."""

import gzip
import json
import pickle
import shutil
import tracemalloc

import numpy as np
import pytest

import lda_cluster
from lda_cluster import InputError
from lda_cluster.analysis.importing.run import import_model
from lda_cluster.ingest import source
from lda_cluster.store.corpus import Corpus
from lda_cluster.training.status import run_status
from tests.analysis.runs import data_of, printed
from tests.corpora import planted
from tests.released.test_released import EXPECTED, STORED
from tests.released.write import NEW_TEXTS

WORDS = ["taxes", "tax", "budgets", "soldiers", "armies", "navy", "also"]
COUNTS = np.array([[50, 30, 20, 0, 0, 0, 4], [0, 0, 2, 120, 80, 40, 8]])
HEADER = "#doc source pos typeindex type topic\n#alpha : 0.25 0.5 \n#beta : 0.02\n"


def state(words=WORDS, counts=COUNTS, origin="NA"):
    cells = np.ndenumerate(counts.T)
    return HEADER + "".join(f"{topic} {origin} 0 {word} {words[word]} {topic}\n" * n for (word, topic), n in cells)


def word_topic_counts():
    pairs = ("".join(f" {topic}:{n}" for topic, n in enumerate(column) if n) for column in COUNTS.T)
    return "".join(f"{number} {WORDS[number]}{own}\n" for number, own in enumerate(pairs))


def weights():
    return "".join(f"{topic}\t{WORDS[word]}\t{n + 0.02}\n" for (topic, word), n in np.ndenumerate(COUNTS))


@pytest.fixture
def imported(tmp_path):
    """Imports text, bytes or an array."""

    def run(content, **options):
        with (tmp_path / "model").open("wb") as file:
            if isinstance(content, np.ndarray):
                np.save(file, content)
            else:
                file.write(content.encode() if isinstance(content, str) else content)
        import_model(tmp_path / "model", tmp_path / "run", **options)
        return lda_cluster.load(tmp_path / "run")

    return run


def probabilities(model, words=WORDS):
    return model.topic_word()[:, list(map(model.vocabulary.index, words))]


def normalised(table):
    return table / table.sum(axis=1, keepdims=True)


@pytest.mark.parametrize(
    ("content", "beta", "alpha"),
    [
        (state(), 0.02, [0.25, 0.5]),
        (gzip.compress(state(origin="my 2 1 files/a.txt").encode()), 0.02, [0.25, 0.5]),
        (state().replace("\n", " \r\n") + " \r\n", 0.02, [0.25, 0.5]),
        (word_topic_counts(), 0.01, [2.5, 2.5]),
        (weights(), 0.02, [2.5, 2.5]),
    ],
    ids=["state", "gzip", "windows", "counts", "weights"],
)
def test_mallet_files_give_their_counts_and_priors(imported, monkeypatch, content, beta, alpha):
    monkeypatch.setattr(source, "HEAD_BYTES", 50)  # so that topics and the header cross blocks
    monkeypatch.setattr(source, "BATCH_BYTES", 70)
    model = imported(content)
    assert probabilities(model) == pytest.approx(normalised(COUNTS + beta))
    assert [topic.tokens for topic in model.topics()] == [104, 250]
    assert (model.trained.model.alpha.tolist(), model.trained.method) == (alpha, "imported")


def test_new_text_meets_inflected_words_capitals_and_phrases(imported, tmp_path):
    words = ["Taxes", "taxes", "new york", "1990 census", "prisoners_of", "Zürich", "also"]
    model = imported(state(words))
    assert model.topics(2)[0].words == ["Taxes", "new york"]
    account = model.infer(["The TAXES in New York", "Also prisoners of Zürich", "tax"], out=tmp_path / "new.csv")
    assert (account.tokens, account.unknown_tokens) == (5, 1)
    assert model.transform(["taxes in new york", "zürich"]).argmax(axis=1).tolist() == [0, 1]


def test_stems_are_met_with_their_stemmer(imported):
    model = imported(state(["tax", "levi", "budget", "soldier", "armi", "navi", "also"]), stem="english")
    assert model.transform(["levies, levies", "the armies"]).argmax(axis=1).tolist() == [0, 1]


def test_memory_does_not_follow_a_state_files_tokens(tmp_path, monkeypatch):
    monkeypatch.setattr(source, "BATCH_BYTES", 1 << 16)
    peaks = []
    for times in (1, 100, 1000):
        (tmp_path / "state").write_text(state(counts=COUNTS * times))
        tracemalloc.start()
        import_model(tmp_path / "state", tmp_path / f"run{times}")
        peaks.append(tracemalloc.get_traced_memory()[1])
        tracemalloc.stop()
    assert peaks[2] < 1.2 * peaks[1]
    assert [topic.tokens for topic in lda_cluster.load(tmp_path / "run1000").topics()] == [104_000, 250_000]


def test_counts_keep_their_sizes_and_smoothing(imported):
    model = imported(COUNTS + 0.5, vocab=WORDS, alpha=0.2)
    assert probabilities(model) == pytest.approx(normalised(COUNTS + 0.5))
    assert [topic.tokens for topic in model.topics()] == [104, 250]
    assert model.trained.model.alpha.tolist() == [0.2, 0.2]


def test_probabilities_alone_say_that_their_sizes_are_unknown(imported, caplog):
    model = imported(normalised(COUNTS).astype(np.float32), vocab=WORDS)
    assert probabilities(model) == pytest.approx(normalised(COUNTS))
    assert [topic.share for topic in model.topics()] == pytest.approx([0.5, 0.5])
    assert "shown as equal" in caplog.text and "holds no α" in caplog.text


@pytest.mark.parametrize("run", ["auto", "hdp", "gibbs"])
def test_our_own_export_comes_back_whole(tmp_path, run):
    before = lda_cluster.load(STORED / run)
    before.export("npy", tmp_path / "arrays")
    import_model(tmp_path / "arrays", tmp_path / "alone")
    import_model(tmp_path / "arrays/topics.npy", tmp_path / "run", corpus=STORED / "corpus")
    alone, after = lda_cluster.load(tmp_path / "alone"), lda_cluster.load(tmp_path / "run")
    assert [[topic.id, topic.label, topic.tokens, topic.words] for topic in after.topics(4)] == EXPECTED[run]["topics"]
    assert np.array_equal(alone.transform(NEW_TEXTS), before.transform(NEW_TEXTS))
    assert np.array_equal(after.transform(), before.transform())


@pytest.mark.parametrize("name", ["final", "final.beta", "."])
def test_lda_c_takes_its_sizes_from_gamma(themed, tmp_path, name):
    themed.export("lda-c", tmp_path / "out")
    import_model(tmp_path / "out" / name, tmp_path / "again")
    model = lda_cluster.load(tmp_path / "again")
    assert probabilities(model, themed.vocabulary) == pytest.approx(themed.topic_word())
    assert [topic.tokens for topic in model.topics()] == pytest.approx([80 * 36] * 3, rel=0.01)


def test_real_lda_c_infers_what_lda_c_does(data, tmp_path):
    lda_cluster.split(data / "ap/ap.dat", tmp_path / "corpus")
    import_model(data / "ap/lda-c/final", tmp_path / "run", corpus=tmp_path / "corpus")
    model, gamma = lda_cluster.load(tmp_path / "run"), np.loadtxt(data / "ap/lda-c/inf-gamma.dat")
    assert np.abs(model.transform() - normalised(gamma)).mean() < 0.002
    assert [topic.share for topic in model.topics()] == pytest.approx(gamma.sum(axis=0) / gamma.sum(), abs=0.003)


def test_counts_without_words_are_matched_by_their_columns(imported, tmp_path):
    matrix, truth = planted(topics=3, words=30, documents=40)
    model = imported(truth, vocab="none")
    lda_cluster.split(matrix, tmp_path / "corpus")
    import_model(tmp_path / "model", tmp_path / "with", corpus=tmp_path / "corpus")
    assert model.transform(matrix) == pytest.approx(lda_cluster.load(tmp_path / "with").transform(), abs=1e-3)


def records():
    """The first topic is 60% of party A's words, and 20% of B's."""
    random = np.random.default_rng(0)
    for number in range(400):
        share = [0.6, 0.2][number % 2]
        text = " ".join(random.choice(WORDS, 40, p=[share, 1 - share] @ normalised(COUNTS)))
        yield {"id": f"d{number}", "text": text, "party": "AB"[number % 2]}


@pytest.fixture(scope="module")
def corpus(tmp_path_factory):
    folder = tmp_path_factory.mktemp("speeches") / "corpus"
    lda_cluster.split(list(records()), folder, language="english", extra_stopwords=["also"])
    return folder


@pytest.mark.parametrize("content", [state(), normalised(COUNTS)], ids=["counts", "probabilities"])
def test_a_corpus_that_joins_inflections_gives_true_effects(imported, corpus, caplog, content):
    model = imported(content, corpus=corpus, **{} if isinstance(content, str) else {"vocab": WORDS})
    assert probabilities(model, ["taxes", "budgets"])[0] == pytest.approx([0.8, 0.2], abs=0.002)
    assert "of the model: also" in caplog.text
    assert model.topics()[0].share == pytest.approx(100 / 342 if isinstance(content, str) else 0.4, abs=0.01)
    (effect,) = (row for row in model.effects(by="party") if (row.topic, row.term) == (0, "party=B"))
    assert effect.estimate == pytest.approx(-0.4, abs=0.02)
    assert {document["party"] for document in model.documents(topic=0)} == {"A"}


def test_stems_need_a_corpus_of_stems(imported, corpus, tmp_path):
    stems = state(["tax", "tax", "budget", "soldier", "armi", "navi", "also"])
    with pytest.raises(InputError, match=r"35% of the model: armi, navi.*--stem snowball"):
        imported(stems, corpus=corpus)
    lda_cluster.split(list(records()), tmp_path / "stems", language="english", stem="snowball")
    account = imported(stems, corpus=tmp_path / "stems").infer(out=tmp_path / "all.csv")
    assert account.unknown_tokens == 0 and account.tokens == Corpus(tmp_path / "stems").manifest.tokens


def test_a_word_in_lower_case_meets_the_corpus_s_acronym(imported, tmp_path):
    lda_cluster.split(["the spread of AIDS in cities"] * 9, tmp_path / "corpus", language="english")
    model = imported(
        np.array([[5, 1, 0, 9], [0, 1, 5, 9]]), vocab=["aids", "spread", "cities", "1990"], corpus=tmp_path / "corpus"
    )
    assert model.vocabulary == ["aids", "spread", "cities"]
    assert model.infer(out=tmp_path / "all.csv").tokens == 27


def test_a_corpus_of_phrases_that_the_model_lacks_is_refused(imported, tmp_path):
    lda_cluster.split(["navy soldiers, taxes"] * 30, tmp_path / "corpus", language="english", phrases=True)
    with pytest.raises(InputError, match="without --phrases"):
        imported(state(), corpus=tmp_path / "corpus")


def test_without_a_corpus_commands_work_or_say_what_they_need(corpus, tmp_path):
    (tmp_path / "state").write_text(state())
    result = json.loads(printed("import", tmp_path / "state", "--out", tmp_path / "run", "--json"))
    assert (result["topics"], result["words"], result["sizes"]) == (2, 7, "model")
    assert run_status(tmp_path / "run")["method"] == "imported"
    assert f"Imported from {tmp_path / 'state'}" in printed("status", tmp_path / "run")
    assert "no documents were given" in printed("evaluate", tmp_path / "run")
    model = lda_cluster.load(tmp_path / "run")
    assert 1 < model.evaluate(list(records())).perplexity < len(WORDS)
    model.report(tmp_path / "report.html")
    assert data_of(tmp_path / "report.html")["tokens"] == 354
    assert "topic-keys.txt" in model.export("mallet", tmp_path / "mallet")
    for needs_one in (
        model.transform,
        lambda: model.effects(by="party"),
        lambda: model.export("counts", tmp_path / "c"),
    ):
        with pytest.raises(InputError, match="imported without a corpus"):
            needs_one()
    with pytest.raises(InputError, match="give it as --init"):
        lda_cluster.train(corpus, tmp_path / "run")
    assert "tax" in lda_cluster.train(corpus, tmp_path / "next", init=tmp_path / "run").topics()[0].words[0]


def test_a_run_and_its_corpus_move_together(imported, corpus, tmp_path):
    shutil.copytree(corpus, tmp_path / "study/corpus")
    (tmp_path / "ldacluster.yaml").write_text("import:\n  corpus: study/corpus\n  out: study/run\n")
    (tmp_path / "state").write_text(state())
    printed("import", tmp_path / "state", "--config", tmp_path / "ldacluster.yaml")
    assert len(lda_cluster.load((tmp_path / "study").rename(tmp_path / "moved") / "run").transform()) == 400
    with pytest.raises(InputError, match="already exists"):
        import_model(tmp_path / "state", tmp_path / "moved/run")


REFUSED = {
    "--input-model": (b"\xac\xed\x00\x05sr\x00#cc.mallet.topics.ParallelTopicModel", {}),
    "a pickle": (pickle.dumps({}), {}),
    "Object arrays": (np.array([[{}]]), {}),
    "every word of every topic": ("0\t0.1\ttaxes tax budgets \n", {}),
    "cut short": (gzip.compress(state().encode())[:-20], {}),
    "line 358: expected the fields": (state() + "2 NA 0 3\n", {}),
    "line 359: expected the fields": (state() + "\n2 NA 0 x tax 1\n", {}),
    "line 358: the topic must be from 0 to 1": (state() + "2 NA 0 1 tax 2\n", {}),
    "another word": (state() + "2 NA 0 1 navy 0\n", {}),
    "lists no tokens": (HEADER, {}),
    "expected '#alpha": (state().replace("0.25", "0,25"), {}),
    "The α of": (state().replace("0.25", "NaN"), {}),
    "The β of": (state().replace("0.02", "-1"), {}),
    "Leave out --vocab": (state(), {"vocab": WORDS}),
    "line 2: expected the id 1": (word_topic_counts().replace("1 tax 0:30\n", ""), {}),
    "topic 1 lists 6 words, and the first topic 7": (weights().removesuffix("1\talso\t8.02\n"), {}),
    "line 15: expected a topic": (weights() + "2\ttaxes\n", {}),
    "not a number": (weights().replace("8.02", "8,02"), {}),
    "its lines together": (weights() * 2, {}),
    "the same words": (weights().replace("1\ttax\t", "1\tfax\t"), {}),
    "holds no words": (COUNTS, {}),
    "has 7 words, and the vocabulary 6": (COUNTS, {"vocab": WORDS[1:]}),
    "nothing else": (COUNTS, {"vocab": [f"{word}\t1" for word in WORDS]}),
    "transpose": (COUNTS.T, {"vocab": WORDS}),
    "logarithms": (np.log(normalised(COUNTS + 1)), {"vocab": WORDS}),
    "not numbers": (COUNTS * np.nan, {"vocab": WORDS}),
    "neither counts nor": (normalised(COUNTS) * 0.9, {"vocab": WORDS}),
    "of shape": (COUNTS[0], {"vocab": WORDS}),
}


@pytest.mark.parametrize("message", REFUSED)
def test_bad_input_is_named_and_leaves_nothing(imported, tmp_path, message):
    content, options = REFUSED[message]
    with pytest.raises(InputError, match=message):
        imported(content, **options)
    assert [path.name for path in tmp_path.iterdir()] == ["model"]
