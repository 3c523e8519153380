"""Runs on a folder that behaves as the manuals of NFS and Lustre say that a shared one may."""

import json
import os
import shutil
import subprocess
from collections import Counter
from pathlib import Path

import numpy as np
import pytest

from lda_cluster.paths import appears
from tests.cluster.jobs import FEW_STEPS, LDACLUSTER, SETTINGS

LOCAL = ["--launcher", "local", "--nodes", 2]


@pytest.fixture
def disk(tmp_path, tmp_path_factory, monkeypatch):
    """Gives the test's folder a fault, for every command that starts after that. Returns the folder of notes."""

    def with_fault(name):
        notes = tmp_path_factory.mktemp("notes")
        monkeypatch.setenv("PYTHONPATH", str(Path(__file__).with_name("shared_disk")), prepend=os.pathsep)
        for variable, value in {"": tmp_path, "_FAULT": name, "_NOTES": notes}.items():
            monkeypatch.setenv(f"SHARED_DISK{variable}", str(value))
        return notes

    return with_fault


def with_manual_workers(start, tmp_path, *options):
    workers = [subprocess.Popen([*LDACLUSTER, "worker", tmp_path / "run", "--wait", "30"]) for _ in range(2)]
    job = start(*options, "--launcher", "manual", "--nodes", 2)
    job.finish()
    assert [worker.wait(20) for worker in workers] == [0, 0]
    return job


def test_stale_listings_hold_up_no_run_for_ever(disk, start, expected, tmp_path):
    model = expected(*FEW_STEPS)
    disk("stale_listings")
    assert with_manual_workers(start, tmp_path, *FEW_STEPS, "--worker-timeout", 3).model() == model


@pytest.mark.parametrize("notified", [True, False])
def test_no_process_lists_more_than_ten_times_a_second(disk, start, tmp_path, notified):
    notes = disk("count_listings")
    if notified:
        start("--topics", 5, "--iterations", 600, "--tolerance", 0, *LOCAL).finish()
    else:
        with_manual_workers(start, tmp_path, *FEW_STEPS, "--iterations", 12, "--worker-timeout", 3)
    listings = sorted((np.loadtxt(path, ndmin=1) for path in notes.iterdir() if path.stat().st_size), key=len)
    assert len(listings) == 3
    # The master also lists a few times as it takes the run and leaves it.
    for times, once in zip(listings, (2, 2, 20), strict=True):
        assert len(times) <= once + 10 * (times[-1] - times[0])


def test_a_name_that_is_remembered_as_absent_is_found(disk, start, expected):
    model = expected()
    disk("absent_names")
    job = start(*SETTINGS, *LOCAL)
    assert "2 workers at work" in job.finish()
    assert job.model() == model


@pytest.mark.parametrize("placement", [["--threads", 2], LOCAL], ids=["threads", "workers"])
def test_a_passing_error_from_any_file_operation_changes_nothing(
    disk, ldacluster, corpus, expected, tmp_path, placement
):
    settings = ["--topics", 5, "--method", "gibbs", "--warmup", 0, "--iterations", 3]
    model, notes, struck = expected(*settings), disk("passing_errors"), None
    shutil.copytree(corpus.folder, tmp_path / "corpus")
    while struck != (struck := len(list(notes.iterdir()))):
        shutil.rmtree(tmp_path / "run", ignore_errors=True)
        command = ["train", tmp_path / "corpus", "--out", tmp_path / "run", *settings, *placement]
        errors = ldacluster(*command, "--checkpoint-seconds", 0, cwd=notes).stderr
        assert "without" not in errors
        assert (tmp_path / "run/model.bin").read_bytes() == model
    kinds = Counter(path.name.partition("-")[0] for path in notes.iterdir())
    assert kinds.keys() >= {"open", "stat", "fsync", "os.scandir", "os.rename", "os.remove", "os.mkdir"}


def test_doctor_names_a_mount_with_nocto(disk, ldacluster, tmp_path):
    disk("nocto")
    (finding,) = json.loads(ldacluster("doctor", "--json", "--worker-timeout", 1, status=1).stdout)["hosts"]
    assert f"{tmp_path} is mounted with nocto" in finding["problem"]


def test_a_name_that_a_stale_listing_lacks_appears(tmp_path, monkeypatch):
    (tmp_path / "run").mkdir()
    monkeypatch.setattr(os, "listdir", lambda folder: [])
    assert appears(tmp_path / "run", 0.3) and not appears(tmp_path / "other", 0.3)
