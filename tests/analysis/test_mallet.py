"""Real MALLET trains a model on its own sample of articles, and writes every file that it can."""

import os
import shlex
import shutil
import subprocess
from pathlib import Path

import numpy as np
import pytest

import lda_cluster
from lda_cluster.analysis.importing.run import import_model

pytestmark = pytest.mark.skipif(not os.environ.get("MALLET_HOME"), reason="set MALLET_HOME to MALLET's folder")
HOME = Path(os.environ.get("MALLET_HOME", ""))
OUTPUTS = {
    "--output-state": "state.gz",
    "--output-model": "model.mallet",
    "--word-topic-counts-file": "counts.txt",
    "--topic-word-weights-file": "topic-word-weights.txt",
    "--output-topic-keys": "topic-keys.txt",
    "--output-doc-topics": "doc-topics.txt",
}


def mallet(folder, tool, *options):
    java = ["java", "-Duser.language=en", "-cp", f"{HOME}/class:{HOME}/lib/mallet-deps.jar", f"cc.mallet.{tool}"]
    subprocess.run([*java, *options], cwd=folder, check=True, capture_output=True)


@pytest.fixture(scope="module")
def theirs(tmp_path_factory):
    folder = tmp_path_factory.mktemp("mallet")
    shutil.copytree(HOME / "sample-data/web/en", folder / "articles", ignore=shutil.ignore_patterns(".*"))
    reading = ["--input", "articles", "--output", "input", "--keep-sequence", "--remove-stopwords"]
    mallet(folder, "classify.tui.Text2Vectors", *reading)
    training = shlex.split("--input input --num-topics 5 --num-iterations 250 --optimize-interval 10 --random-seed 1")
    mallet(folder, "topics.tui.TopicTrainer", *training, *(part for pair in OUTPUTS.items() for part in pair))
    return folder


def rows(path):
    return [line.split("\t") for line in path.read_text("utf-8").splitlines()]


def imported(path, out, **options):
    import_model(path, out, **options)
    return lda_cluster.load(out)


@pytest.mark.parametrize("name", ["state.gz", "counts.txt", "topic-word-weights.txt"])
def test_each_file_gives_the_same_top_words_in_the_same_order(theirs, tmp_path, name):
    keys = [row[2].split() for row in rows(theirs / "topic-keys.txt")]
    assert [topic.words for topic in imported(theirs / name, tmp_path / "run").topics(len(keys[0]))] == keys


def test_the_command_that_is_advised_for_a_java_model_works(theirs, tmp_path):
    with pytest.raises(lda_cluster.InputError) as refusal:
        import_model(theirs / "model.mallet", tmp_path / "run")
    mallet(tmp_path, "topics.tui.TopicTrainer", *shlex.split(str(refusal.value).partition("mallet train-topics")[2]))
    advised, direct = imported(tmp_path / "state.gz", tmp_path / "run"), imported(theirs / "state.gz", tmp_path / "two")
    assert advised.topics() == direct.topics()


def test_our_export_agrees_with_its_files(theirs, tmp_path):
    ours = tmp_path / "ours"
    imported(theirs / "state.gz", tmp_path / "run").export("mallet", ours)
    assert rows(ours / "topic-keys.txt") == rows(theirs / "topic-keys.txt")
    own, real = (sorted(rows(folder / "topic-word-weights.txt")) for folder in (ours, theirs))
    assert own == real

    lda_cluster.split(theirs / "articles", tmp_path / "corpus", stem="none", stopwords="none")
    imported(theirs / "state.gz", tmp_path / "with", corpus=tmp_path / "corpus").export("mallet", tmp_path / "whole")
    own, real = (rows(folder / "doc-topics.txt") for folder in (tmp_path / "whole", theirs))
    assert [row[0] for row in own] == [row[0] for row in real]
    own, real = (
        np.array([row[2:] for row in sorted(table, key=lambda row: Path(row[1]).name)], float) for table in (own, real)
    )
    assert own.shape == real.shape and np.abs(own - real).mean() < 0.03
