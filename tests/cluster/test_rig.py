"""On the test cluster of scripts/rig.py."""

import json
import shlex
import time

from lda_cluster.store.exchange import read_roster
from scripts.rig import wait_until
from tests.cluster.jobs import ENDLESS, LDACLUSTER, MEDIUM, SETTINGS


def at_work(run):
    return any(worker.get("maps") for worker in read_roster(run / "exchange"))


def test_a_slurm_job_survives_a_failed_node_and_a_requeue(rig, train, expected, tmp_path):
    rig.start_slurm()
    settings = ["--topics", 5, "--iterations", 1000, "--tolerance", 0]
    options = ["--launcher", "slurm", "--nodes", 3, "--worker-timeout", 2, "--checkpoint-seconds", 0.2]
    job = json.loads(rig.run(*train(*settings, *options, "--detach", "--json")).stdout)["job"]
    log = tmp_path / f"run.slurm-{job}.log"
    wait_until(lambda: at_work(tmp_path / "run"), "the workers")
    wait_until(lambda: any(tmp_path.glob("run/checkpoints/checkpoint-*")), "a checkpoint")
    node = read_roster(tmp_path / "run/exchange")[2]["host"]
    rig.run("scontrol", "update", f"nodename={node}", "state=down", "reason=test")
    wait_until(lambda: f"{node}: " in log.read_text(), "the node to be missed")
    rig.run("scontrol", "requeue", job)
    wait_until(lambda: rig.run("squeue", "-h", "-j", job, "-o", "%T").stdout == "PENDING\n", "the requeue")
    time.sleep(2)  # a node refuses a job that starts again within the second in which it was ended
    rig.run("scontrol", "update", f"jobid={job}", "starttime=now")
    wait_until((tmp_path / "run/model.bin").exists, "the model", 200)
    assert "Resuming after" in log.read_text()
    assert (tmp_path / "run/model.bin").read_bytes() == expected(*settings)


def test_a_job_that_has_lost_a_node_and_its_environment_still_starts_workers(rig, train, expected, tmp_path):
    rig.start_slurm()
    last = '"$(scontrol show hostnames | tail -1)"'
    down, command = f"scontrol update nodename={last} state=down reason=test", shlex.join(map(str, train(*SETTINGS)))
    options = ["--nodes=3", "--ntasks-per-node=2", "--no-kill", f"--export=NONE,SLURM_CONF={rig.folder}/slurm.conf"]
    rig.run("sbatch", "--wait", *options, f"--output={tmp_path}/log", f"--wrap={down} && {command}", status=None)
    assert "3 workers at work" in (tmp_path / "log").read_text()
    assert (tmp_path / "run/model.bin").read_bytes() == expected()


def test_slurms_refusal_is_passed_on(rig, train):
    rig.start_slurm()
    command = train("--launcher", "slurm", "--nodes", 2, "--slurm-options", "--partition=absent --time=5")
    assert "invalid partition" in rig.run(*command, status=1).stderr.lower()


def test_workers_on_dask_end_with_a_killed_master(rig, train, scheduler, tmp_path):
    with rig.popen(*train(*ENDLESS, "--dask-scheduler", scheduler, "--nodes", 2, "--worker-timeout", 1000)) as master:
        try:
            wait_until((tmp_path / "run/progress.json").exists, "an iteration")
            assert len(rig.processes("lda_cluster", "worker")) == 2
        finally:
            master.kill()


def test_a_worker_on_dask_is_restarted(rig, train, scheduler, expected, tmp_path):
    with rig.popen(*train(*MEDIUM, "--dask-scheduler", scheduler, "--nodes", 1, "--quiet")) as master:
        wait_until((tmp_path / "run/progress.json").exists, "an iteration")
        rig.processes("lda_cluster", "worker")[0].kill()
    assert master.returncode == 0
    assert (tmp_path / "run/model.bin").read_bytes() == expected(*MEDIUM)


def test_doctor_finds_a_host_that_does_not_share_the_folder(rig):
    rig.mount(2)
    (rig.mounts / "127.0.0.50").mkdir()  # an empty folder where the mount should be
    options = [*rig.ssh_options(mounted=True), "--hosts", "127.0.0.[2,50]", "--json"]
    sound, apart = json.loads(rig.run(*LDACLUSTER, "doctor", rig.shared, *options, status=1).stdout)["hosts"]
    assert (sound["shared_folder"], apart["shared_folder"], apart["login"]) == (True, False, True)
    assert "all hosts share" in apart["problem"]


def test_a_full_disk_is_named_and_the_checkpoint_survives(rig, train, expected, tmp_path):
    disk = tmp_path / "small"
    disk.mkdir()
    rig.run("mount", "-t", "tmpfs", "-o", "size=2m", "tmpfs", disk)
    settings = ["--topics", 5, "--iterations", 50, "--tolerance", 0]  # the disk fills after the first iteration
    command = train(*settings, "--launcher", "local", "--nodes", 2, "--checkpoint-seconds", 0, out=disk / "run")
    fill = (
        "until [ -e run/progress.json ]; do sleep 0.001; done; until [ -e stop ]; do cat /dev/zero >> filler; done 2>&-"
    )
    with rig.popen("sh", "-c", fill, cwd=disk):
        try:
            errors = rig.run(*command, status=1).stderr
        finally:
            rig.run("touch", disk / "stop")
    assert f"Cannot write {disk}/run/" in errors
    assert "No space left on device" in errors
    rig.run("rm", disk / "filler")
    assert "Resuming after" in rig.run(*command).stderr
    assert rig.run("cat", disk / "run/model.bin", text=False).stdout == expected(*settings)
