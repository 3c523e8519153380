"""The train command on local workers, through what may befall it."""

import json
import signal
import subprocess
import time

import pytest

from lda_cluster.store import lock
from lda_cluster.store.checkpoint import Checkpoints
from scripts.rig import wait_until
from tests.cluster.jobs import ENDLESS, FEW_STEPS, LDACLUSTER, LONG, SETTINGS, await_gone

METHODS = ["vem", "polya-urn"]
LOCAL = ["--launcher", "local", "--nodes"]


@pytest.mark.parametrize("nodes", [1, 3])
def test_any_number_of_workers_gives_the_same_bits(start, expected, nodes):
    job = start(*SETTINGS, *LOCAL, nodes)
    assert f"{nodes} worker" in job.finish()
    assert job.model() == expected()


def test_without_hosts_there_are_no_more_workers_than_cores(start):
    assert "in place of 9000" in start(*SETTINGS, "--nodes", 9000).finish()


@pytest.mark.parametrize("method", METHODS)
def test_one_worker_is_killed_and_another_wakes_after_its_work_has_moved(start, expected, method):
    settings = [*LONG, "--method", method]
    job = start(*settings, *LOCAL, 3, "--worker-timeout", 1, "--checkpoint-seconds", 0.02, to_freeze=True)
    job.await_order(2).workers[0].kill()
    job.await_more(5).workers[1].suspend()
    job.await_more(3).workers[1].resume()
    assert "ended by signal 9" in job.finish()
    assert job.model() == expected(*settings)


@pytest.mark.parametrize("method", METHODS)
@pytest.mark.parametrize(("number", "reason"), [(signal.SIGKILL, "signal 9"), (signal.SIGSTOP, "no heartbeat for 1 s")])
def test_a_run_finishes_with_its_only_worker_lost(start, expected, method, number, reason):
    settings = [*LONG, "--method", method]
    job = start(*settings, *LOCAL, 1, "--worker-timeout", 1, to_freeze=True)
    job.await_order(100).workers[0].send_signal(number)
    errors = job.finish()
    assert reason in errors and "Restarting the worker" in errors
    assert job.model() == expected(*settings)


def test_a_worker_that_keeps_dying_is_given_up(start):
    job = start(*ENDLESS, *LOCAL, 1).await_order(2)
    for name in ("0", "0-1", "0-2", "0-3"):
        job.await_worker(name).kill()
    errors = job.finish(1)
    assert "No worker is left" in errors and "signal 9" in errors


@pytest.mark.parametrize("method", METHODS)
def test_it_resumes_after_each_way_of_being_stopped(start, expected, method):
    settings = [*LONG, "--method", method]
    for nodes, (number, status) in enumerate([(signal.SIGINT, 130), (signal.SIGTERM, 143), (signal.SIGKILL, -9)], 1):
        job = start(*settings, *LOCAL, nodes, "--checkpoint-seconds", 0).await_order(20)
        job.process.send_signal(number)
        job.finish(status)
    job = start(*settings, *LOCAL, 2)
    assert "Resuming after" in job.finish()
    assert job.model() == expected(*settings)


def test_workers_leave_a_master_that_is_frozen_and_it_restarts_them_when_it_wakes(start, expected):
    job = start(*LONG, *LOCAL, 2, "--worker-timeout", 0.5, to_freeze=True).await_order(2)
    job.process.send_signal(signal.SIGSTOP)
    await_gone(job.workers)
    job.process.send_signal(signal.SIGCONT)
    assert "No heartbeat from the master" in job.finish()
    assert job.model() == expected(*LONG)


def test_a_live_run_refuses_a_second_master_and_shows_its_status(start, ldacluster):
    job = start(*ENDLESS, *LOCAL, 2, "--worker-timeout", 2).await_order(200)
    assert f"in use by process {job.process.pid}" in start(*ENDLESS).finish(75)
    status = json.loads(ldacluster("status", "run", "--json").stdout)
    assert status["state"] == "running"
    assert status["iteration"] > 0 < status["seconds_left"]
    assert [worker["process"] for worker in status["workers"]] == [worker.pid for worker in job.workers]
    assert sum(status["phases"].values()) == pytest.approx(status["seconds"], rel=0.25)
    job.process.kill()
    job.finish(-9)
    assert "Stopped." in ldacluster("status", "run").stdout


def test_the_status_of_a_finished_run(start, ldacluster):
    start(*SETTINGS, *LOCAL, 2).finish()
    text = ldacluster("status", "run").stdout
    assert text.startswith("Finished.\nIt reached iteration 4")
    assert "master read" in text
    assert text.count("ended") == 2
    assert "is not a run" in ldacluster("status", "absent", status=2).stderr


def test_workers_that_something_else_starts(start, expected, tmp_path):
    workers = [subprocess.Popen([*LDACLUSTER, "worker", tmp_path / "run", "--wait", "30"]) for _ in range(2)]
    job = start(*FEW_STEPS, "--launcher", "manual", "--nodes", 2, "--worker-timeout", 3)
    assert "2 workers at work" in job.finish()
    assert job.model() == expected(*FEW_STEPS)
    assert [worker.wait(20) for worker in workers] == [0, 0]


def test_a_worker_that_joins_under_a_launched_ones_name_is_kept_apart(start, tmp_path):
    job = start(*ENDLESS, *LOCAL, 1).await_order(2)
    with subprocess.Popen([*LDACLUSTER, "worker", job.exchange.folder, "--name", "0"]):
        job.await_worker("0_1")
        job.process.terminate()
        job.finish(143)


def test_a_lone_worker_may_come_back_under_its_old_name(start, expected, tmp_path):
    command = [*LDACLUSTER, "worker", tmp_path / "run", "--wait", "30", "--name", "same"]
    job = start(*FEW_STEPS, "--launcher", "manual", "--nodes", 1, "--worker-timeout", 1)
    with subprocess.Popen(command) as first:
        job.await_order(2)
        (job.exchange.heartbeats / "same.100000").touch()  # as after a long life
        time.sleep(0.3)
        first.kill()
    assert subprocess.run(command, timeout=60).returncode == 0
    job.finish()
    assert job.model() == expected(*FEW_STEPS)


@pytest.mark.parametrize("placement", [["--threads", 1], [*LOCAL, 2]], ids=["threads", "workers"])
def test_a_stalled_master_that_has_lost_its_lock_writes_nothing(start, tmp_path, monkeypatch, placement):
    def snapshot():
        """Without the blocks and assignments, which workers write under new names."""
        files = [path for path in [*run.glob("*.json"), *run.glob("checkpoints/*")] if not path.match("*/[ab.]*")]
        return {path: path.read_bytes() for path in files}

    run = tmp_path / "run"
    job = start(*ENDLESS, "--method", "gibbs", "--checkpoint-seconds", 0, *placement, to_freeze=True)
    wait_until(lambda: any(run.glob("checkpoints/checkpoint-*5-*")), "a checkpoint", pause=0.001)
    job.process.send_signal(signal.SIGSTOP)
    monkeypatch.setattr(lock.socket, "gethostname", lambda: "elsewhere")
    monkeypatch.setattr(lock, "STALE_SECONDS", 0.2)
    with lock.locked(run):
        Checkpoints(run / "checkpoints")
        (run / "checkpoints/checkpoint-0000000156-0.bin").write_text("the successor's")
        before = snapshot()
        job.process.send_signal(signal.SIGCONT)
        assert "Another process took over" in job.finish(75)
        assert snapshot().items() <= before.items()
        assert (run / "checkpoints/checkpoint-0000000156-0.bin").exists()
