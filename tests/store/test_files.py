"""Publishing keeps what the user set, and a failed `stat` or a foreign file never passes for something else."""

import errno
import os
import shutil
import stat
import subprocess
import sys

import pytest

import lda_cluster
from lda_cluster.errors import DamagedFileError
from lda_cluster.methods.settings import Settings
from lda_cluster.store.files import atomic_file, atomic_folder
from lda_cluster.store.home import Home
from lda_cluster.training.train import train
from tests.corpora import planted, write_corpus

KILLED = """
import os, pathlib, sys
from lda_cluster.store import files
with getattr(files, sys.argv[1])(pathlib.Path(sys.argv[2])):
    os.kill(os.getpid(), 9)
"""
PUBLISHERS = [atomic_file, atomic_folder]


@pytest.fixture
def run(tmp_path):
    corpus = write_corpus(tmp_path / "corpus", planted()[0])
    return train(corpus.folder, tmp_path / "run", Settings(5, iterations=2))


@pytest.mark.parametrize(("publish", "mode"), [(atomic_file, 0o600), (atomic_folder, 0o2750)])
def test_the_mode_and_group_stay_from_the_first_byte(tmp_path, publish, mode):
    out, group = tmp_path / "out", 4321 if os.geteuid() == 0 else max([os.getgid(), *os.getgroups()])
    out.touch() if publish is atomic_file else out.mkdir()
    os.chown(out, -1, group)
    out.chmod(mode)
    with publish(out):
        (partial,) = tmp_path.glob(".*")
        assert (stat.S_IMODE(partial.stat().st_mode), partial.stat().st_gid) == (mode, group)
    assert (stat.S_IMODE(out.stat().st_mode), out.stat().st_gid) == (mode, group)


@pytest.mark.parametrize("publish", PUBLISHERS)
def test_what_a_killed_writer_left_is_removed(tmp_path, publish):
    subprocess.run([sys.executable, "-c", KILLED, publish.__name__, tmp_path / "out"])
    (killed,) = tmp_path.iterdir()
    elsewhere, other = tmp_path / ".out.0123456789ab.partial", tmp_path / ".out.csv.0123456789ab.partial"
    elsewhere.mkdir(), other.mkdir()
    with publish(tmp_path / "out"):
        assert (killed.exists(), elsewhere.exists()) == (False, True)
    assert set(tmp_path.iterdir()) == {tmp_path / "out", other}


def test_a_living_writers_partial_is_left_alone(tmp_path):
    with atomic_file(tmp_path / "out") as slow:
        with atomic_file(tmp_path / "out") as quick:
            quick.write(b"first")
        slow.write(b"last")
    assert (tmp_path / "out").read_text() == "last"


def failing_stat(monkeypatch, name):
    plain = os.stat

    def stat_or_fail(path, **options):
        if str(path).endswith(name):
            raise OSError(errno.ESTALE, "Stale file handle", str(path))
        return plain(path, **options)

    monkeypatch.setattr(os, "stat", stat_or_fail)


def test_a_failed_stat_drops_no_labels_and_restarts_no_ids(run, tmp_path, monkeypatch):
    run.change_labels({1: "one"})
    home = Home(tmp_path / "home")
    home.create()
    for name, action in [("labels.json", lambda: run.change_labels({2: "two"})), ("home.json", home.create)]:
        with monkeypatch.context() as patch, pytest.raises(OSError, match="Stale"):
            failing_stat(patch, name)
            action()
    assert run.model().labels == {1: "one"}


def test_a_failed_stat_deletes_no_checkpoint(run, tmp_path, monkeypatch):
    run.model_path.unlink()
    run.checkpoints.mkdir()
    (run.checkpoints / "checkpoint-0000000001-0.bin").touch()

    def fail(*_):
        failing_stat(monkeypatch, "run.json")
        raise KeyboardInterrupt

    monkeypatch.setattr("lda_cluster.training.loop.Loop.run", fail)
    with pytest.raises(OSError, match="Stale"):
        train(tmp_path / "corpus", run.folder, Settings(5, iterations=2))
    assert len(os.listdir(run.checkpoints)) == 1  # noqa: PTH208


def test_labels_given_at_once_all_stay(run):
    command = [sys.executable, "-m", "lda_cluster", "topics", run.folder, "--label"]
    labellers = [subprocess.Popen([*command, f"{id_}=name {id_}"], stdout=subprocess.DEVNULL) for id_ in range(5)]
    assert [process.wait() for process in labellers] == [0] * 5
    assert lda_cluster.load(run.folder).trained.labels == {id_: f"name {id_}" for id_ in range(5)}


def test_another_corpuss_vocabulary_is_named_as_damaged(run, tmp_path, ldacluster):
    other = write_corpus(tmp_path / "other", planted(seed=1)[0])
    shutil.copy(other.folder / "words.bin", tmp_path / "corpus")
    for command in ("train --out again", "infer --out t.csv", "evaluate", "report"):
        assert "words.bin is damaged" in ldacluster(*command.split(), status=1).stderr


def test_a_finished_run_whose_model_is_cut_short_is_named_as_damaged(run, tmp_path):
    run.model_path.write_bytes(run.model_path.read_bytes()[:-100])
    with pytest.raises(DamagedFileError, match=r"model\.bin is damaged"):
        train(tmp_path / "corpus", run.folder, Settings(5, iterations=2))
