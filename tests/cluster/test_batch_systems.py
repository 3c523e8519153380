"""Slurm and dask-jobqueue as real sites set them up: on the test cluster, with wrappers around its programs."""

import json
import os
import re
import shlex
import shutil
import signal
import subprocess

import pytest

from scripts.rig import PATH, wait_until
from tests.cluster.jobs import ENDLESS, FEW_STEPS, LDACLUSTER, MEDIUM, stand_in

SLURM = ["--launcher", "slurm", "--nodes", 2]
JOBQUEUE = {f"DASK_JOBQUEUE__SLURM__{key}": value for key, value in {"CORES": "1", "MEMORY": "1GB"}.items()}
JOBQUEUE |= {"DASK_JOBQUEUE__SLURM__INTERFACE": "lo"}


class Site:
    def __init__(self, rig, corpus, folder):
        self.rig, self.folder, self.out = rig, folder, folder / "run"
        self.source, self.environment = corpus.folder, rig.environment | JOBQUEUE | {"PATH": f"{folder}/bin:{PATH}"}

    def wrap(self, program, script):
        """In the script, `real` is the program itself."""
        stand_in(self.folder, program, f'real() {{ {shutil.which(program, path=PATH)} "$@"; }}\n{script}')

    def command(self, *options):
        return [*LDACLUSTER, "train", self.source, "--out", self.out, *FEW_STEPS, *options]

    def train(self, *options, status=0):
        result = self.rig.run(*self.command(*options), status=status, env=self.environment, cwd=self.folder)
        assert "Traceback" not in result.stderr
        return result

    def start(self, *options):
        return self.rig.popen(*self.command(*options), env=self.environment, stderr=subprocess.PIPE)

    def model(self):
        return (self.out / "model.bin").read_bytes()

    def queue(self):
        return self.rig.run("squeue", "--noheader", "--format=%i").stdout.split()


@pytest.fixture
def site(rig, corpus, tmp_path):
    rig.start_slurm()
    yield (made := Site(rig, corpus, tmp_path))
    try:
        wait_until(lambda: not made.queue() and not rig.processes("lda_cluster"), "every job to end", 30)
    finally:
        rig.run("scancel", "--me")


@pytest.mark.parametrize("banner", ["echo 'Project 42 has 1000 hours left'", "printf 'Hours left:\\n1000\\nCost: '"])
def test_the_job_is_found_behind_a_banner(site, expected, banner):
    site.wrap("sbatch", f'{banner}; real "$@"')
    assert json.loads(site.train(*SLURM, "--json").stdout)["finished"]
    assert site.model() == expected(*FEW_STEPS)


def test_a_job_that_sbatch_did_not_confirm_in_time_is_still_followed(site):
    site.wrap(
        "sbatch", 'real "$@" >/dev/null; echo "sbatch: error: Socket timed out on send/recv operation" >&2; exit 1'
    )
    assert "Trained 5 topics" in site.train(*SLURM).stdout


def test_a_job_on_another_cluster_is_followed_there(site):
    """The test cluster has no database of clusters, so its programs insist on the option and then drop it."""
    site.wrap(
        "sbatch",
        'for word; do shift; [ "$word" = --clusters=far ] || set -- "$@" "$word"; done; echo "$(real "$@");far"',
    )
    for program in ("scontrol", "scancel"):
        site.wrap(program, '[ "$1" = --clusters=far ] && shift && real "$@"')
    errors = site.train(*SLURM, "--slurm-options", "--clusters=far -p small --time=60", status=1).stderr
    assert "PartitionTimeLimit" in errors


@pytest.mark.parametrize(
    ("options", "reason"), [("-p small --nodes=3", "PartitionNodeLimit"), ("-p small --time=60", "PartitionTimeLimit")]
)
def test_a_job_that_can_never_start_is_cancelled(site, options, reason):
    detach = ["--detach"] * ("Node" in reason)
    assert f"can never start ({reason})" in site.train(*SLURM, "--slurm-options", options, *detach, status=1).stderr


def test_doctor_names_a_request_that_can_never_start(site):
    command = [*LDACLUSTER, "doctor", site.folder, *SLURM, "--slurm-options", "-p small --time=60"]
    assert "can never start (PartitionTimeLimit)" in site.rig.run(*command, status=1).stdout


def test_the_reason_for_a_wait_is_shown_and_the_wait_has_an_end(site):
    errors = site.train(*SLURM, "--slurm-options", "-p closed", "--queue-timeout", 3, status=1).stderr
    assert "waits in the queue: PartitionDown" in errors
    assert "has not started in 3 s" in errors


@pytest.mark.parametrize(("number", "left"), [(signal.SIGHUP, 1), (signal.SIGINT, 0)])
def test_a_hang_up_leaves_the_job_and_ctrl_c_cancels_it(site, number, left):
    with site.start(*SLURM, "--slurm-options=--hold") as waiting:
        job = re.search(r"job (\d+)", waiting.stderr.readline())[1]
        waiting.send_signal(number)
    assert (waiting.returncode, site.queue()) == (128 + number, [job] * left)
    site.rig.run("scancel", job, status=None)


def test_from_a_shell_inside_a_small_job_a_larger_one_is_submitted(site, expected):
    command = site.command("--launcher", "slurm", "--nodes", 3, "--slurm-options=--exclude=n[1-9]", "--json")
    result = site.rig.run("srun", "--nodes=1", "--mem=100", *command)
    hosts = {worker["host"] for worker in json.loads(result.stdout)["workers"]}
    assert len(hosts) == 3 and all(int(host[1:]) > 9 for host in hosts)
    assert site.model() == expected(*FEW_STEPS)


@pytest.mark.parametrize("status", [0, 1])
def test_a_job_that_slurm_has_forgotten_still_gives_its_status(site, status):
    forget = 'echo "slurm_load_jobs error: Invalid job id specified" >&2; exit 1'
    site.wrap("scontrol", f'real "$@" | grep -qE "JobState=(COMPLETED|FAILED)" && {{ {forget}; }}; real "$@"')
    broken = ["--worker-setup", "echo no such module >&2; false"] * status
    result = site.train(*SLURM, *broken, status=status)
    assert "no such module" in result.stderr if status else "Trained 5 topics" in result.stdout
    assert [path.suffix for path in site.folder.glob("run.slurm-*") if path.stat().st_size] == [".log"]


def test_sacct_tells_of_a_forgotten_job_that_left_nothing(site):
    site.wrap("sbatch", f"touch {site.out}.slurm-7.log; echo 7")
    site.wrap("scontrol", "echo Invalid job id specified >&2; exit 1")
    site.wrap("sacct", "echo 'CANCELLED by 0|0:15'")
    assert "ended as CANCELLED" in site.train(*SLURM, status=1).stderr


def test_an_early_error_is_read_from_a_log_that_the_login_node_has_not_seen_yet(site, corpus):
    site.rig.mount(1)
    site.out = site.rig.shared / "early"
    # The job's node has the disk under another mount.
    moved = f'$(echo "$@" | sed "s#{site.rig.shared}#{site.rig.disk}#g")'
    site.wrap("sbatch", f'real {moved} --begin=now+1 --wrap="echo early >&2; exit 3"')
    assert "early\n" in site.train(*SLURM, status=3).stderr


def test_a_task_that_dies_is_restarted_as_a_step_of_its_own(site, expected):
    with site.start(*MEDIUM, "--launcher", "slurm", "--nodes", 1) as waiting:
        wait_until((site.out / "progress.json").exists, "an iteration")
        next(each for each in site.rig.processes("worker", "--name") if "python" in each.name()).kill()
        assert "Restarting the worker" in waiting.stderr.read()
    assert site.model() == expected(*MEDIUM)


def test_a_cancelled_job_leaves_no_worker(site):
    with site.start(*ENDLESS, *SLURM) as waiting:
        wait_until((site.out / "progress.json").exists, "an iteration")
        site.rig.run("scancel", "--me")
        assert "ended as CANCELLED" in waiting.stderr.read()


def test_dask_jobqueue_with_a_banner_an_awkward_folder_and_the_sites_scheduler_options(site, expected):
    site.out = site.folder / "Ann's $HOME run"
    site.wrap("sbatch", f'echo Project 4200; cat "$1" >{site.folder}/script; real "$@"')
    site.wrap("scancel", f'echo "$@" >>{site.folder}/cancelled; real "$@"')
    site.environment["DASK_JOBQUEUE__SLURM__SCHEDULER_OPTIONS"] = "{'port': 28786}"
    assert "2 workers at work" in site.train("--dask-jobqueue", "slurm", "--nodes", 2).stderr
    assert site.model() == expected(*FEW_STEPS)
    assert "tls://127.0.0.1:28786" in (site.folder / "script").read_text()
    assert "4200" not in (site.folder / "cancelled").read_text()


@pytest.mark.parametrize(
    ("setting", "value", "said"),
    [
        ("QUEUE", "absent", "invalid partition"),
        ("QUEUE", "small", "can never start (PartitionTimeLimit)"),
        ("PYTHON", "/absent/python", "/absent/python"),
        ("JOB_SCRIPT_PROLOGUE", "['sleep 3', 'echo no such module', 'exit 1']", "no such module"),
    ],
)
def test_dask_jobs_that_never_work_are_explained(site, setting, value, said):
    site.environment[f"DASK_JOBQUEUE__SLURM__{setting}"] = value
    assert said in site.train("--dask-jobqueue", "slurm", "--nodes", 1, status=1).stderr


def test_a_dask_job_that_is_ended_in_mid_run_is_not_waited_for(site):
    with site.start(*ENDLESS, "--dask-jobqueue", "slurm", "--nodes", 1, "--worker-timeout", 2) as master:
        wait_until((site.out / "progress.json").exists, "an iteration")
        site.rig.run("scancel", "--me")
        assert "No worker is left" in master.communicate(timeout=60)[1]


def test_htcondor_is_given_a_disk_and_a_deadline(ldacluster, corpus, tmp_path):
    stand_in(
        tmp_path, "condor_submit", f'cat "$1" >{shlex.quote(str(tmp_path))}/job; echo 1 job submitted to cluster 5.'
    )
    path = f"{stand_in(tmp_path, 'condor_rm', 'true')}:{os.environ['PATH']}"
    site = {name.replace("SLURM", "HTCONDOR"): value for name, value in JOBQUEUE.items()} | {"PATH": path}
    options = ["--dask-jobqueue", "htcondor", "--nodes", 1, "--queue-timeout", 1]
    errors = ldacluster("train", corpus.folder, *FEW_STEPS, *options, status=1, env=os.environ | site).stderr
    assert "It did not start in time" in errors
    assert "MY.DaskWorkerDisk = 100000000" in (tmp_path / "job").read_text()
