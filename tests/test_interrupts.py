"""A signal ends a command or a Python program, whenever it comes."""

import subprocess
import sys
from pathlib import Path

import pytest

import lda_cluster
from lda_cluster.store.partial import machine
from scripts import signals
from tests.rerun.sites import documents

# The signal comes just after a pool's thread has started, and before the pool has taken note of it.
AS_A_THREAD_STARTS = """
import signal, threading
from lda_cluster.parallel import parallel_map
start = threading.Thread.start
threading.Thread.start = lambda thread: start(thread) or signal.raise_signal(signal.SIGINT)
parallel_map(abs, range(4), 2)
"""
COMMAND = """
import signal, time
from lda_cluster import interrupts
interrupts.GRACE_SECONDS = {grace}
with interrupts.ending_on_signals():
    {body}
"""
# The signal comes just after the first file or folder of this name has been renamed into place.
AFTER_A_RENAME = """
import os, pathlib, sys
from lda_cluster.cli import main
rename = pathlib.Path.replace
def replace(source, target):
    rename(source, target)
    if target.name == {name!r}:
        os.kill(os.getpid(), {number})
pathlib.Path.replace = replace
sys.argv[1:] = {line!r}.split()
main()
"""
INFER_ON_WORKERS = "infer run --out made.csv --launcher local --nodes 1"


def status_of(code, folder=None):
    return subprocess.run([sys.executable, "-c", code], cwd=folder, capture_output=True, timeout=60).returncode


@pytest.fixture
def trained(tmp_path):
    (tmp_path / "input.txt").write_text("\n".join(documents(40).values()))
    lda_cluster.split(tmp_path / "input.txt", tmp_path / "corpus")
    lda_cluster.train(tmp_path / "corpus", tmp_path / "run", topics=3, iterations=2)
    return tmp_path


def test_python_exits_when_it_is_interrupted_as_a_thread_starts():
    assert status_of(AS_A_THREAD_STARTS) == -2


@pytest.mark.parametrize(
    ("body", "grace", "status"),
    [
        ("try: signal.raise_signal(15)\n    except SystemExit: time.sleep(1000)", 0.1, 143),
        ("try: signal.raise_signal(2)\n    except SystemExit: raise ImportError", 1000, 130),
        ("interrupts.finish_once(lambda: True); signal.raise_signal(15)", 1000, 0),
    ],
    ids=["swallowed", "turned into another error", "too late"],
)
def test_a_command_ends_with_the_signals_status(body, grace, status):
    assert status_of(COMMAND.format(body=body, grace=grace)) == status


@pytest.mark.parametrize(
    ("line", "name", "status", "files"),
    [
        ("split input.txt", "corpus.json", 143, []),
        ("split input.txt", "made", 0, ["corpus.json", "shard-00000.bin", "vocabulary.bin"]),
        ("export run --format ldavis", "made", 0, ["lda.json"]),
        ("train corpus --topics 3 --checkpoint-seconds 0", "model.bin", 0, ["model.bin", "progress.json", "run.json"]),
    ],
)
def test_a_command_finishes_once_its_result_is_in_place(trained, line, name, status, files):
    assert status_of(AFTER_A_RENAME.format(line=f"{line} --out made", name=name, number=15), trained) == status
    assert sorted(path.name for path in trained.glob("made/*")) == files


def test_a_rollback_finishes_once_it_has_gone_back(trained, ldacluster):
    (trained / "job.yaml").write_text("split: {inputs: [input.txt]}\ntrain: {topics: 3}")
    for size in (40, 50):
        (trained / "input.txt").write_text("\n".join(documents(size).values()))
        ldacluster("rerun", "--config", "job.yaml", "--out", "home", "--force")
    assert status_of(AFTER_A_RENAME.format(line="rerun --rollback --out home", name="current", number=15), trained) == 0
    assert (trained / "home/current").resolve() == min((trained / "home/versions").iterdir())


@pytest.mark.parametrize("elsewhere", [False, True])
def test_infer_removes_the_private_folder_that_a_killed_one_left(trained, ldacluster, elsewhere):
    assert status_of(AFTER_A_RENAME.format(line=INFER_ON_WORKERS, name="corpus.json", number=9), trained) == -9
    (left,) = filter(Path.is_dir, trained.glob("*.partial"))
    assert left.stat().st_mode & 0o777 == 0o700
    if elsewhere:
        left.rename(left.with_name(left.name.replace(machine(), "0" * 8)))
    ldacluster(*INFER_ON_WORKERS.split())
    assert not list(trained.glob("*.partial"))


def test_a_short_campaign_of_signals(tmp_path, monkeypatch):
    monkeypatch.setattr(signals, "LIMIT_SECONDS", 60)
    assert signals.campaign(tmp_path, range(8), 1000) == []


def test_a_command_that_publishes_after_a_swallowed_signal_succeeds():
    script = """
import contextlib, signal
from lda_cluster.interrupts import ending_on_signals, finish_once
published = []
with ending_on_signals():
    finish_once(lambda: bool(published))
    with contextlib.suppress(SystemExit):
        signal.raise_signal(signal.SIGTERM)
    published.append(True)
"""
    assert subprocess.run([sys.executable, "-c", script]).returncode == 0
