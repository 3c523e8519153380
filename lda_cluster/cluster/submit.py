"""Running this very command as a Slurm job, from a login node."""

import os
import re
import shlex
import signal
import subprocess
import sys
import time
from contextlib import suppress
from pathlib import Path

from lda_cluster.cluster.placement import Placement, allocated_nodes
from lda_cluster.errors import InputError, LdaClusterError
from lda_cluster.progress import log

# PREEMPTED and NODE_FAIL are final: a job that is requeued is PENDING instead.
FINAL_STATES = {
    *("BOOT_FAIL", "CANCELLED", "COMPLETED", "DEADLINE", "FAILED"),
    *("NODE_FAIL", "OUT_OF_MEMORY", "PREEMPTED", "TIMEOUT"),
}
LONGEST_PAUSE = 30.0


def allocation_options(placement: Placement) -> list[str]:
    """What sbatch or srun is asked for. The user's options come last, and so win."""
    options = ["--job-name=ldacluster", "--no-kill", f"--nodes={placement.nodes}", "--ntasks-per-node=1"]
    if placement.threads:
        options.append(f"--cpus-per-task={placement.threads}")
    try:
        return options + [word for text in placement.slurm_options for word in shlex.split(text)]
    except ValueError as error:
        raise InputError(f"Cannot read --slurm-options: {error}.") from error


def _run(*command: str, script: str = "") -> subprocess.CompletedProcess[str]:
    try:
        return subprocess.run(command, input=script, capture_output=True, text=True, errors="surrogateescape")
    except FileNotFoundError as error:
        raise InputError(f"There is no {command[0]} here. Run this on a login node of the Slurm cluster.") from error


def living_nodes() -> int:
    """Of the job that this process is in. Its environment still counts the nodes that have failed."""
    answer = _run("squeue", "--noheader", "--jobs", os.environ.get("SLURM_JOB_ID", "0"), "--format=%D").stdout.split()
    return int(answer[0]) if answer and answer[0].isdecimal() else allocated_nodes()


def _relay(path: Path, offset: int) -> int:
    """Copy what is new in the job's log to stderr."""
    with suppress(FileNotFoundError), path.open("rb") as file:
        file.seek(offset)
        offset += os.write(sys.stderr.fileno(), file.read())
    return offset


def _wait(job: str, cluster: list[str], log_path: Path) -> tuple[str, int]:
    """The job's final state and exit status."""
    started, offset = time.monotonic(), 0
    while True:
        time.sleep(min(LONGEST_PAUSE, 1 + (time.monotonic() - started) / 20))
        answer = _run("scontrol", *cluster, "show", "job", job)
        offset = _relay(log_path, offset)
        found = re.search(r"^ *JobState=(\w+).*? ExitCode=(\d+):", answer.stdout, re.DOTALL | re.MULTILINE)
        if found and found[1] in FINAL_STATES:
            return found[1], int(found[2])
        if "Invalid job id" in answer.stderr:
            return "unknown", 0


def submit_to_slurm(placement: Placement, out: Path, detach: bool = False) -> str | None:
    """Where the placement asks for Slurm and this process is in no job, repeat its command line in one.

    Returns the id of the job, which has finished and been heard from unless `detach` is set; otherwise None.
    """
    placement = placement.resolved()
    if placement.launcher != "slurm" or allocated_nodes():
        if detach and not allocated_nodes():
            raise InputError("--detach needs --launcher slurm. Elsewhere, use nohup or tmux.")
        return None
    # Beside the run, which does not exist until the job starts.
    stem = f"{out.resolve()}.slurm"
    out.resolve().parent.mkdir(parents=True, exist_ok=True)
    command = shlex.join([placement.remote_python or sys.executable, "-P", "-m", "lda_cluster", *sys.argv[1:]])
    pattern = stem.replace("%", "%%")
    files = [f"--output={pattern}-%j.out", f"--error={pattern}-%j.log", "--open-mode=append"]
    options = ["--parsable", "--requeue", *files, *allocation_options(placement)]
    answer = _run("sbatch", *options, script=f"#!/bin/sh\nexec {command}\n")
    if answer.returncode:
        raise LdaClusterError(f"Slurm refused the job: {' '.join(answer.stderr.split())}")
    job, _, elsewhere = answer.stdout.strip().partition(";")
    cluster = [f"--clusters={elsewhere}"] if elsewhere else []
    log_path, output = Path(f"{stem}-{job}.log"), Path(f"{stem}-{job}.out")
    log.info("Submitted Slurm job %s. Its log is %s.", job, log_path)
    if not placement.threads and not placement.slurm_options:
        log.info("Slurm may grant only one core on each node. --threads asks for more.")
    if detach:
        return job
    try:
        state, status = _wait(job, cluster, log_path)
    except BaseException as error:
        if getattr(error, "code", None) != 128 + signal.SIGHUP:  # a lost terminal is no wish to stop
            _run("scancel", *cluster, job)
        raise
    if state != "COMPLETED":
        failure = LdaClusterError(f"Slurm job {job} ended as {state}; see {log_path}. The same command resumes it.")
        failure.exit_status = status or 1
        raise failure
    if output.name in os.listdir(output.parent):  # noqa: PTH208
        sys.stdout.write(output.read_text())
        output.unlink()
    return job
