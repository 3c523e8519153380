"""Every method with every launcher, through every command, and in awkward places."""

import json
import subprocess
from functools import cache

import numpy as np
import pytest
import yaml

import lda_cluster
from lda_cluster.mapping.threads import Threads
from lda_cluster.methods.registry import METHODS
from lda_cluster.methods.settings import Settings
from lda_cluster.training.train import train
from tests.analysis.runs import data_of
from tests.rerun.sites import LDACLUSTER, Site, documents

AWKWARD = """Zoë's "best" 100% $HOME; [x]"""
SETTINGS = {"topics": 5, "iterations": 12, "tolerance": 0, "holdout": 0.1}
# A launcher knows nothing of methods, so each has the default and one other in every run of the tests.
USUAL_METHODS = {"ssh": ("auto", "gibbs"), "slurm": ("auto", "vem"), "dask": ("auto", "hdp")}
PAIRS = [("local", method) for method in METHODS] + [
    pytest.param(launcher, method, marks=[pytest.mark.rig, *[pytest.mark.thorough] * (method not in usual)])
    for launcher, usual in USUAL_METHODS.items()
    for method in METHODS
]


def interrupt(folder, method):
    """Leave a run with a checkpoint after its tenth iteration."""
    plain = Threads.run

    def map_or_stop(self, step, *arguments):
        if step.number > 10:
            raise KeyboardInterrupt
        return plain(self, step, *arguments)

    with pytest.MonkeyPatch.context() as patch, pytest.raises(KeyboardInterrupt):
        patch.setattr(Threads, "run", map_or_stop)
        train(folder / "corpus", folder / "run", Settings(method=method, **SETTINGS), checkpoint_seconds=0)


def journey(folder, method, placement, run=None):
    """Split, resume, infer, evaluate, report, export, and two nights of rerun. Returns all that they made."""
    site = Site(folder)
    sections = {"train": SETTINGS | {"method": method} | placement, "infer": placement, "rerun": {"out": "home"}}
    (folder / "ldacluster.yaml").write_text(yaml.safe_dump({"inputs": "input", **sections}))

    def command(*arguments):
        if run:
            return run(*LDACLUSTER, *arguments, cwd=folder).stderr
        result = subprocess.run([*LDACLUSTER, *arguments], cwd=folder, capture_output=True, text=True)
        assert result.returncode == 0, result.stderr
        return result.stderr

    site.write("a", documents(400))
    lda_cluster.split(site.input, folder / "corpus")
    interrupt(folder, method)
    said = [command("train"), command("infer", "--out", "topics.csv")]
    assert "Resuming after iteration 10" in said[0]
    command("rerun")
    site.write("b", documents(60, first=400, themes=["mpox"]))
    command("rerun")
    assert site.home.numbers() == [1, 2]
    assert "mpox" in site.themes().values()
    for text in [*said, site.home.log_path.read_text()] if placement else []:
        assert f"3 workers at work, by the {placement['launcher']} launcher" in text

    model = lda_cluster.load(folder / "run")
    model.report(folder / "report.html")
    assert model.topics()[0].words[0] in data_of(folder / "report.html")["words"]["spellings"]
    model.export("npy", folder / "npy")
    files = ("run/model.bin", "topics.csv", "npy/topics.npy", "home/current/model.bin")
    return {name: (folder / name).read_bytes() for name in files} | {"perplexity": model.evaluate().perplexity}


@pytest.fixture(scope="session")
def on_threads(tmp_path_factory):
    return cache(lambda method: journey(tmp_path_factory.mktemp("threads"), method, {}))


@pytest.mark.parametrize(("launcher", "method"), PAIRS)
def test_every_method_and_launcher_give_what_threads_do(request, tmp_path, on_threads, launcher, method):
    placement, rig = {"launcher": launcher, "nodes": 3}, launcher != "local" and request.getfixturevalue("rig")
    if launcher == "ssh":
        placement |= {"hosts": "127.0.0.[2-4]", **rig.ssh_settings()}
    elif launcher == "slurm":
        rig.start_slurm()
    elif launcher == "dask":
        placement["dask_scheduler"] = rig.start_dask(workers=1, threads=3)
    made = journey(tmp_path / AWKWARD, method, placement, rig and rig.run)
    assert made == on_threads(method)
    assert made["perplexity"] < 35  # a theme has 30 words, and the corpus 120


def use(model, folder):
    """What must hold of any model."""
    np.testing.assert_allclose(model.topic_word().sum(axis=1), 1)
    np.testing.assert_allclose(model.transform().sum(axis=1), 1, rtol=1e-4)
    word = model.vocabulary[0]  # of two uses, one is shown and the other is scored
    chance = model.transform([word])[0] @ model.topic_word()[:, 0]
    assert model.evaluate([f"{word} {word}"]).perplexity == pytest.approx(1 / chance, rel=1e-4)
    model.report(folder / "report.html")
    for format in ("npy", "lda-c", "mallet", "ldavis"):
        assert all((folder / format / name).stat().st_size for name in model.export(format, folder / format))


@pytest.mark.parametrize("method", METHODS)
def test_more_topics_and_nodes_than_documents(tmp_path, method):
    lda_cluster.split(["insulin dose insulin", "retina scan"], tmp_path / "corpus")
    options = {"method": method, "topics": 9, "iterations": 8}
    spread = lda_cluster.train(tmp_path / "corpus", tmp_path / "run", launcher="local", nodes=3, **options)
    alone = lda_cluster.train(tmp_path / "corpus", tmp_path / "alone", **options)
    assert spread.run.model_path.read_bytes() == alone.run.model_path.read_bytes()
    use(spread, tmp_path)


@pytest.fixture(scope="module")
def book(tmp_path_factory):
    """A corpus of one document with a million tokens."""
    folder = tmp_path_factory.mktemp("book")
    (folder / "book.txt").write_text(" ".join(documents(10_000, length=100).values()))
    assert lda_cluster.split(folder / "book.txt", folder / "corpus").documents == 1
    return folder / "corpus"


@pytest.mark.parametrize("method", METHODS)
def test_one_enormous_document(book, tmp_path, method):
    model = lda_cluster.train(book, tmp_path / "run", method=method, topics=3, iterations=8)
    assert sum(topic.tokens for topic in model.topics()) == pytest.approx(1_000_000, rel=1e-3)
    # One document's best model is its word frequencies: four themes of 30 words each.
    shares = (weights := 1 / np.arange(3, 33)) / weights.sum()
    assert model.evaluate().perplexity == pytest.approx(4 * np.exp(-shares @ np.log(shares)), rel=0.01)
    use(model, tmp_path)


def test_a_read_only_corpus_and_run_that_have_been_moved(tmp_path, ldacluster):
    def snapshot(folder):
        return {path: path.stat().st_mtime_ns for path in [folder, *folder.rglob("*")]}

    def protect(folder):
        """Modes do not bind root, so the times are compared too."""
        for path in snapshot(folder):
            path.chmod(0o555)
        return snapshot(folder)

    first, moved = tmp_path / "first", tmp_path / AWKWARD
    lda_cluster.split(list(documents(300).values()), first / "corpus")
    before = protect(first / "corpus")
    ldacluster("train", "--topics", 4, "--nodes", 2, cwd=first)
    assert snapshot(first / "corpus") == before
    before = protect(first.rename(moved))
    for command in ("topics", "status", "evaluate", "report", "export --out npy", "infer --out t.csv --nodes 2"):
        name, *options = command.split()
        assert json.loads(ldacluster(name, moved / "run", *options, "--json").stdout)
    assert "already trained" in ldacluster("train", "--topics", 4, cwd=moved).stderr
    assert snapshot(moved) == before

    for path in before:
        path.chmod(0o755)
    (moved / "run").rename(tmp_path / "alone")
    moved.rename(first)  # the corpus is found where it first was
    assert len(lda_cluster.load(tmp_path / "alone").transform()) == 300
