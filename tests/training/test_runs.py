"""Runs repeat to the bit, resume, and refuse what would overwrite or mislead."""

import json
from dataclasses import replace
from functools import cache
from itertools import cycle

import numpy as np
import pytest

from lda_cluster.cluster.placement import Placement
from lda_cluster.errors import InputError
from lda_cluster.mapping.runner import StateLostError
from lda_cluster.mapping.threads import Threads
from lda_cluster.methods.settings import Settings
from lda_cluster.training.train import train
from tests.corpora import planted, write_corpus
from tests.methods.test_quality import worst_distance

MATRIX, TRUTH = planted(documents=900, words=400)
SEEDS = {"first": ["w1", "w2"]}
RUNS = {
    "auto": Settings(5, iterations=16, tolerance=0, holdout=0.1),
    "vem": Settings(5, "vem", iterations=16, tolerance=0, alpha_mode="asymmetric", seed_words=SEEDS),
    "gibbs": Settings(5, "gibbs", iterations=16, tolerance=0),
    "polya-urn": Settings(300, "polya-urn", iterations=16, tolerance=0, warmup=1),
    "hdp": Settings(5, "hdp", iterations=130, tolerance=0, seed_words=SEEDS),
}


@pytest.fixture
def corpus(tmp_path):
    return write_corpus(tmp_path / "corpus", MATRIX).folder


def bits(run):
    return run.model_path.read_bytes(), [record["objective"] for record in run.progress()["iterations"]]


@pytest.fixture(scope="module")
def bits_on_one_thread(tmp_path_factory):
    """Of an undisturbed run of each method. Each is trained once, when a test first asks for it."""
    folder = tmp_path_factory.mktemp("undisturbed")
    corpus = write_corpus(folder / "corpus", MATRIX).folder
    return cache(lambda method: bits(train(corpus, folder / method, RUNS[method], Placement(threads=1))))


def failing_at(monkeypatch, number, error):
    original, failures = Threads.run, [error]

    def map_or_fail(self, step, *arguments):
        statistics = original(self, step, *arguments)
        if step.number == number and failures:
            raise failures.pop()
        return statistics

    monkeypatch.setattr(Threads, "run", map_or_fail)


@pytest.mark.parametrize("settings", RUNS.values(), ids=RUNS)
def test_same_bits_on_any_threads_shards_blocks_and_workers(
    tmp_path, corpus, settings, monkeypatch, bits_on_one_thread
):
    expected = bits_on_one_thread(settings.method)
    assert len(expected[1]) == settings.iterations
    sharded = write_corpus(tmp_path / "sharded", MATRIX, shards=7).folder
    monkeypatch.setattr("lda_cluster.mapping.partition.ENTRIES_PER_THREAD", 50)  # many blocks
    assert bits(train(sharded, tmp_path / "threads", settings, Placement(threads=3))) == expected
    assert bits(train(sharded, tmp_path / "workers", settings, Placement(nodes=3, launcher="local"))) == expected
    choices = cycle([2, 2, 1, 3, 1, 3, 3])
    monkeypatch.setattr("lda_cluster.cluster.scaling.Scaler.workers", lambda *_: next(choices))
    assert bits(train(sharded, tmp_path / "changing", settings, Placement(2, 3, "local"), 0.01)) == expected
    assert bits(train(corpus, tmp_path / "other", replace(settings, seed=1))) != expected


@pytest.mark.parametrize("settings", RUNS.values(), ids=RUNS)
def test_same_bits_after_interrupts_and_lost_state(tmp_path, corpus, settings, monkeypatch, bits_on_one_thread):
    expected = bits_on_one_thread(settings.method)
    for threads, number in enumerate([2, 10, settings.iterations // 4 + 8, settings.iterations - 1], 1):
        with monkeypatch.context() as patch:
            failing_at(patch, number, KeyboardInterrupt())
            with pytest.raises(KeyboardInterrupt):
                train(corpus, tmp_path / "run", settings, Placement(threads=threads), checkpoint_seconds=0)
    assert bits(train(corpus, tmp_path / "run", settings)) == expected
    failing_at(monkeypatch, 14, StateLostError())
    assert bits(train(corpus, tmp_path / "replayed", settings)) == expected


@pytest.mark.parametrize("kind", ["checkpoint", "assignments", "block"])
def test_a_damaged_checkpoint_is_named_and_the_one_before_is_used(
    tmp_path, corpus, monkeypatch, caplog, kind, bits_on_one_thread
):
    expected = bits_on_one_thread("gibbs")
    failing_at(monkeypatch, 14, KeyboardInterrupt())
    with pytest.raises(KeyboardInterrupt):
        train(corpus, tmp_path / "run", RUNS["gibbs"], checkpoint_seconds=0)
    newest = min((tmp_path / "run/checkpoints").glob(f"{kind}-{13:0{10 if kind == 'checkpoint' else 1}}-*.bin"))
    newest.write_bytes(newest.read_bytes()[:-100])
    with caplog.at_level("INFO"):
        assert bits(train(corpus, tmp_path / "run", RUNS["gibbs"])) == expected
    assert newest.name in caplog.text and "after iteration 12" in caplog.text


def test_a_finished_run_is_left_alone_and_other_settings_are_refused(tmp_path, corpus):
    run = train(corpus, tmp_path / "run", RUNS["vem"])
    written = run.model_path.stat().st_mtime_ns
    run.checkpoints.mkdir()  # as a kill just after the model was written leaves it
    train(corpus, tmp_path / "run", RUNS["vem"])
    assert not run.checkpoints.exists()
    with pytest.raises(InputError, match="--topics was 5 and is now 6"):
        train(corpus, tmp_path / "run", replace(RUNS["vem"], topics=6))
    with pytest.raises(InputError, match="another corpus"):
        train(write_corpus(tmp_path / "other", MATRIX[1:]).folder, tmp_path / "run", RUNS["vem"])
    assert run.model_path.stat().st_mtime_ns == written


@pytest.mark.parametrize("name", ["notes.txt", "exchange/rates.csv", "checkpoints/mine.bin"])
def test_a_folder_of_other_files_is_not_touched(tmp_path, corpus, name):
    own = tmp_path / "run" / name
    own.parent.mkdir(parents=True)
    own.write_text("mine")
    with pytest.raises(InputError, match="is not a run"):
        train(corpus, tmp_path / "run", RUNS["vem"])
    assert own.read_text() == "mine"


@pytest.mark.parametrize(
    ("matrix", "settings", "message"),
    [
        (MATRIX * 0.5, {"method": "gibbs"}, "whole counts"),
        (MATRIX * 1e-5, {}, r"weigh 2.*e-05 on average.* multiply the weights"),
        (MATRIX, {"method": "hdp", "eta": 0}, "--eta"),
        (MATRIX, {"method": "hdp", "topics": 30, "max_topics": 20}, "--max-topics"),
        (MATRIX, {"topics": 0}, "--topics must be from 1"),
        (MATRIX, {"alpha": float("nan")}, "--alpha"),
        (MATRIX, {"init": "nowhere"}, "no run at"),
        (MATRIX, {"seed_words": {"heart": ["artery"]}}, "None of the seed words"),
        (np.zeros((3, 3)), {}, "no words"),
    ],
)
def test_bad_jobs_are_refused_and_leave_nothing(tmp_path, matrix, settings, message):
    write_corpus(tmp_path / "corpus", matrix)
    with pytest.raises(InputError, match=message):
        train(tmp_path / "corpus", tmp_path / "run", Settings(**settings))
    assert not (tmp_path / "run").exists()


@pytest.mark.parametrize("scale", [1 / 60, 0.37])
def test_fractional_weights_are_trained_by_em(tmp_path, scale):
    corpus = write_corpus(tmp_path / "corpus", MATRIX * scale)
    model = train(corpus.folder, tmp_path / "run", Settings(5)).model().model
    assert model.topic_tokens.sum() == pytest.approx(MATRIX.sum() * scale, rel=0.01)
    assert worst_distance(model, TRUTH) < 0.25


def test_rows_that_sum_to_one_give_distinct_topics(tmp_path):
    matrix, truth = planted(topics=20, words=1000, documents=3000, alpha=0.02)
    model = train(write_corpus(tmp_path / "corpus", matrix / 60).folder, tmp_path / "run", Settings(20)).model().model
    assert len(set((truth @ model.probabilities().T).argmax(axis=1))) >= 18


@pytest.mark.parametrize(
    ("change", "cause"), [("release", "by ldacluster other"), ("numpy", "with NumPy other"), ("plan", "another plan")]
)
def test_a_run_that_other_code_began_starts_over(
    tmp_path, corpus, monkeypatch, caplog, change, cause, bits_on_one_thread
):
    expected = bits_on_one_thread("auto")
    failing_at(monkeypatch, 12, KeyboardInterrupt())
    with pytest.raises(KeyboardInterrupt):
        train(corpus, tmp_path / "run", RUNS["auto"], checkpoint_seconds=0)
    path = tmp_path / "run/run.json"
    path.write_text(json.dumps(json.loads(path.read_text()) | {change: "other"}))
    with caplog.at_level("INFO"):
        assert bits(train(corpus, tmp_path / "run", RUNS["auto"])) == expected
    assert f"{cause}, so its training starts over" in caplog.text and "Resuming" not in caplog.text


@pytest.mark.parametrize("method", ["vem", "gibbs"])
def test_pruned_words_count_for_nothing(tmp_path, method):
    kept, settings = np.arange(400) % 3 > 0, Settings(5, method, iterations=6)
    pruned = train(write_corpus(tmp_path / "a", MATRIX, kept=kept).folder, tmp_path / "pruned", settings)
    absent = train(write_corpus(tmp_path / "b", MATRIX[:, kept]).folder, tmp_path / "absent", settings)
    np.testing.assert_array_equal(pruned.model().model.probabilities(), absent.model().model.probabilities())


def test_an_earlier_model_is_matched_by_word(tmp_path, corpus):
    first = train(corpus, tmp_path / "first", Settings(5, "vem")).model()
    flipped = write_corpus(tmp_path / "flipped", MATRIX[:, ::-1], terms=first.terms.tolist()[::-1])
    second = train(flipped.folder, tmp_path / "second", Settings(method="vem", init=str(tmp_path / "first"))).model()
    np.testing.assert_allclose(second.model.probabilities()[:, ::-1], first.model.probabilities(), atol=2e-3)


@pytest.mark.parametrize("method", ["auto", "gibbs", "polya-urn", "hdp"])
def test_an_average_of_samples_holds_exactly_the_corpus_tokens(tmp_path, method):
    matrix, _ = planted(documents=300, length=10)
    settings = Settings(300, method, iterations=60, warmup=1)
    run = train(write_corpus(tmp_path / "corpus", matrix).folder, tmp_path / "run", settings)
    lost_with_small_topics = 0.01 * (method == "hdp")
    assert run.model().model.topic_tokens.sum() == pytest.approx(3000, rel=1e-12 + lost_with_small_topics)
