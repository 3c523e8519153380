"""The mpi launcher, under MPICH's and Open MPI's mpirun and under Slurm's srun."""

import json
import os
import signal
import subprocess
import sys
from pathlib import Path

import pytest

from lda_cluster.methods.registry import METHODS
from lda_cluster.store.exchange import read_roster
from scripts.bench.peers import PEERS_PYTHON
from scripts.rig import wait_until
from tests.cluster.jobs import LDACLUSTER, SETTINGS
from tests.conftest import missing

MPICH, OPEN_MPI = Path(sys.executable).parents[1], PEERS_PYTHON.parents[1]
STARTERS = {
    "mpich": [MPICH / "bin/mpirun"],
    "openmpi": [
        *("env", f"MPI4PY_LIBMPI={OPEN_MPI}/lib/libmpi.so.40", "MPI4PY_MPIABI=openmpi", OPEN_MPI / "bin/mpirun"),
        *("--allow-run-as-root", "--oversubscribe"),
    ],
    "srun": ["srun", "--mpi=pmi2", "--nodes=3"],
}
LONGER = ["--topics", 5, "--method", "gibbs", "--warmup", 0, "--iterations", 300, "--tolerance", 0]


@pytest.fixture
def mpi(rig):
    """MPI listens on every interface, so it runs inside the test cluster's network."""

    def command(starter, *arguments):
        if starter == "srun":
            rig.start_slurm()
        elif starter == "openmpi" and not (OPEN_MPI / "bin/mpirun").exists():
            missing("needs Open MPI: make peers")
        return [*STARTERS[starter], "-n", 3, *arguments]

    yield command
    try:
        wait_until(lambda: not rig.processes("lda_cluster"), "every rank to end", 30)
    finally:  # or they would fail the tests that follow
        for process in rig.processes("lda_cluster"):
            process.kill()


@pytest.mark.parametrize(
    ("starter", "method"),
    [
        *(("mpich", method) for method in METHODS),
        *(pytest.param("srun", method, marks=[pytest.mark.thorough] * (method != "auto")) for method in METHODS),
        ("openmpi", "auto"),
    ],
)
def test_the_same_bits_as_threads(rig, mpi, corpus, expected, tmp_path, starter, method):
    settings = [*SETTINGS, "--method", method, "--warmup", 1]
    command = mpi(starter, *LDACLUSTER, "train", corpus.folder, *settings, "--launcher", "mpi", "--json")
    result = json.loads(rig.run(*command, cwd=tmp_path).stdout)
    assert [worker["maps"] > 0 for worker in result["workers"]] == [True, True]
    assert (tmp_path / "run/model.bin").read_bytes() == expected(*settings)


def test_a_script_runs_several_jobs_with_no_pickle_and_no_block_on_the_disk(rig, mpi, corpus, expected, tmp_path):
    (tmp_path / "study.py").write_text(
        "import lda_cluster\nfrom mpi4py import MPI\nfrom lda_cluster.store.exchange import Exchange\n"
        "MPI.pickle.__init__(lambda *_: 1 / 0, lambda *_: 1 / 0)\ndel Exchange.put\n"
        f"model = lda_cluster.train({str(corpus.folder)!r}, 'run', topics=5, iterations=4, launcher='mpi')\n"
        "print((model.transform(launcher='mpi') == model.transform()).all())\n"
    )
    assert rig.run(*mpi("mpich", sys.executable, "study.py"), cwd=tmp_path).stdout == "True\n"
    assert (tmp_path / "run/model.bin").read_bytes() == expected()


@pytest.mark.parametrize(("starter", "victim"), [("mpich", "worker"), ("srun", "worker"), ("srun", "master")])
def test_a_killed_rank_ends_the_job_and_the_same_command_resumes_it(
    rig, mpi, corpus, expected, tmp_path, starter, victim
):
    options = ["--launcher", "mpi", "--checkpoint-seconds", 0.1, "--worker-timeout", 2]
    command = mpi(starter, *LDACLUSTER, "train", corpus.folder, *LONGER, *options)
    with rig.popen(*command, cwd=tmp_path, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL) as job:
        wait_until(lambda: any(tmp_path.glob("run/checkpoints/checkpoint-*")), "a checkpoint")
        worker = wait_until(lambda: read_roster(tmp_path / "run/exchange")[0].get("process"), "the roster")
        master = json.loads(next(tmp_path.glob("run/.lock-*")).read_text())["process"]
        os.kill(worker if victim == "worker" else master, signal.SIGKILL)
        assert job.wait(60)
    wait_until(lambda: not rig.processes("lda_cluster"), "every rank to end", 30)
    assert "Resuming after" in rig.run(*command, cwd=tmp_path).stderr
    assert (tmp_path / "run/model.bin").read_bytes() == expected(*LONGER)


def test_a_rank_that_has_lost_the_disk_for_a_while_does_not_end_the_job(rig, mpi, corpus, expected, tmp_path):
    (tmp_path / "study.py").write_text(
        "import time, lda_cluster\nfrom lda_cluster.cluster.tasks import Tasks\n"
        "from lda_cluster.store.exchange import Exchange\n"
        "Exchange.write_heartbeat, run = lambda *_: None, Tasks._map\n"
        "Tasks._map = lambda t, d, *a: time.sleep(4 * (d.serial == 3)) or run(t, d, *a)\n"
        f"lda_cluster.train({str(corpus.folder)!r}, 'run', topics=5, iterations=4, launcher='mpi', worker_timeout=1)\n"
    )
    rig.run(*mpi("mpich", sys.executable, "study.py"), cwd=tmp_path)
    assert (tmp_path / "run/model.bin").read_bytes() == expected()


HANGS = {
    "Timeout (": "tuning.MPI_START_SECONDS = 2\nmpi.World._count_neighbours = lambda self: time.sleep(1000)",
    "No heartbeat from the master": (
        "from lda_cluster.cluster.worker import Worker\nfrom lda_cluster.cluster.pool import WorkerPool\n"
        "tuning.MPI_FINALIZE_SECONDS = 1\n"
        "Worker._on_notification = WorkerPool._on_notification = lambda *_: time.sleep(1000)"
    ),
}


@pytest.mark.parametrize("cause", HANGS)
def test_ranks_end_when_a_call_to_mpi_hangs(rig, mpi, corpus, tmp_path, cause):
    (tmp_path / "study.py").write_text(
        f"import time, lda_cluster\nfrom lda_cluster.cluster import mpi, tuning\n{HANGS[cause]}\n"
        f"lda_cluster.train({str(corpus.folder)!r}, 'run', topics=5, launcher='mpi', worker_timeout=1)\n"
    )
    job = rig.run(*mpi("srun", sys.executable, "study.py"), cwd=tmp_path, status=None)
    assert job.returncode
    assert cause in job.stderr


def test_bad_input_is_named_once_and_doctor_sees_every_rank(rig, mpi, tmp_path):
    errors = rig.run(*mpi("mpich", *LDACLUSTER, "train", "absent", "--launcher", "mpi"), cwd=tmp_path, status=2).stderr
    assert errors.count("is not a corpus") == 1
    findings = json.loads(rig.run(*mpi("mpich", *LDACLUSTER, "doctor", "--launcher", "mpi", "--json")).stdout)["hosts"]
    assert [(finding["nudged"], finding["problem"]) for finding in findings] == [(True, None)] * 2


def test_without_mpirun_the_remedy_is_named(rig, corpus):
    assert "mpirun -n" in rig.run(*LDACLUSTER, "train", corpus.folder, "--launcher", "mpi", status=2).stderr
