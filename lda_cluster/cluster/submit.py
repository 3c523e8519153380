"""Running the current command as a Slurm job, from a login node."""

import math
import os
import re
import shlex
import sys
from contextlib import suppress
from itertools import islice
from pathlib import Path

from lda_cluster.cluster import tuning
from lda_cluster.cluster.environment import ldacluster_command
from lda_cluster.cluster.placement import OWN_JOB_VARIABLE, Placement, allocated_nodes
from lda_cluster.cluster.slurm import FINAL_STATES, SlurmJob, allocation_options, run_slurm
from lda_cluster.errors import InputError, LdaClusterError
from lda_cluster.paths import APPEARING_SECONDS, appears, delete_file, make_folder, retried
from lda_cluster.progress import log

# Sites print banners around it, and their wrappers may drop --parsable.
JOB_LINE = re.compile(r"^(?:Submitted batch job )?(\d+)(?:(?:;| on cluster )(\S+))?\s*$", re.MULTILINE)
# The exit statuses of Ctrl-C and SIGTERM. SIGHUP is not among them, so a job outlives a lost terminal.
STOPPED_BY_USER = (130, 143)


def _script(placement: Placement, stem: str, detach: bool) -> str:
    """A busy Slurm forgets a finished job within seconds, so one that is waited for leaves its status in a file."""
    command = shlex.join([*ldacluster_command(placement), *sys.argv[1:]])
    status = f'{shlex.quote(stem)}-"$SLURM_JOB_ID".status'
    # Slurm signals every process of a job. The trap keeps the shell there until the command has ended.
    recorded = ["trap : TERM", command, "status=$?", f"echo $status >{status}", "exit $status"]
    return "\n".join(["#!/bin/sh", f"export {OWN_JOB_VARIABLE}=1", *([f"exec {command}"] if detach else recorded), ""])


def _submit(placement: Placement, stem: str, detach: bool) -> SlurmJob:
    pattern, mark = stem.replace("%", "%%"), f"ldacluster-{os.urandom(6).hex()}"
    files = [f"--output={pattern}-%j.out", f"--error={pattern}-%j.log", "--open-mode=append"]
    options = ["--parsable", "--requeue", f"--comment={mark}", *files, *allocation_options(placement)]
    answer = run_slurm("sbatch", *options, script=_script(placement, stem, detach))
    # A busy controller may take a job and then fail to say so in time.
    if answer.returncode and not re.search("timed out|did not answer", answer.stderr):
        raise LdaClusterError(f"Slurm refused the job: {' '.join(answer.stderr.split())}")
    printed = [SlurmJob(*found) for found in JOB_LINE.findall(answer.stdout)]
    if JOB_LINE.fullmatch(answer.stdout):
        return printed[0]
    queue = run_slurm("squeue", "--me", "--noheader", "--states=all", "--format=%i %k").stdout
    marked = [SlurmJob(found) for found in re.findall(rf"^(\d+) {mark}", queue, re.MULTILINE)]
    # The queue does not show a job of another cluster, or one whose comment has been replaced.
    if len(found := marked or [job for job in printed if job.cluster] or printed) == 1:
        return found[0]
    output = " ".join((answer.stdout + answer.stderr).split())
    raise LdaClusterError(
        f"Slurm may have taken the job, but gave no id. See squeue before you repeat this. It said: {output}"
    )


def _copy_log(path: Path, offset: int, seconds: float = 0) -> int:
    """Copy what is new in the job's log to stderr."""
    with suppress(OSError):  # the next call catches up
        if appears(path, seconds):
            with path.open("rb") as file:
                file.seek(offset)
                offset += os.write(sys.stderr.fileno(), file.read())
    return offset


def _take_text(path: Path, seconds: float) -> str:
    text = retried(path.read_text)(errors="replace") if appears(path, seconds) else ""
    delete_file(path)
    return text


def _wait(job: SlurmJob, stem: str, queue_timeout: float) -> tuple[str, int]:
    """The job's final state and exit status."""
    log_path, offset, fields = Path(f"{stem}.log"), 0, {"JobState": ""}
    for fields in job.follow(queue_timeout):
        offset = offset if fields["JobState"] == "PENDING" else _copy_log(log_path, offset)
    _copy_log(log_path, offset, APPEARING_SECONDS)
    if fields["JobState"] in FINAL_STATES:
        outcome: tuple[str, int] | None = fields["JobState"], int(fields["ExitCode"].partition(":")[0])
    else:
        outcome = job.accounted()
    status = _take_text(Path(f"{stem}.status"), 0 if outcome else APPEARING_SECONDS).strip()
    if not outcome and status.isdecimal():
        outcome = "FAILED" if int(status) else "COMPLETED", int(status)
    return outcome or ("unknown", 0)


def submit_to_slurm(placement: Placement, out: Path, detach: bool = False) -> str | None:
    """Where the placement needs a Slurm job of its own, repeat this process's command line in one.

    Returns the id of the job, or None if none was needed. Unless `detach` is set, the job has finished by then.
    """
    if not placement.needs_slurm_job():
        if detach and not allocated_nodes():
            raise InputError("--detach needs --launcher slurm. Elsewhere, use nohup or tmux.")
        return None
    placement = placement.resolved()
    # Beside the run, which does not exist until the job starts.
    make_folder(out.resolve().parent)
    job = _submit(placement, f"{out.resolve()}.slurm", detach)
    stem = f"{out.resolve()}.slurm-{job.id}"
    try:
        log.info("Submitted Slurm job %s. Its log is %s.log.", job.id, stem)
        if not placement.threads and not placement.slurm_options:
            log.info("Slurm may grant only one core on each node. --threads asks for more.")
        if detach:
            for fields in islice(job.follow(math.inf), tuning.SLURM_DETACHED_POLLS):
                if fields["JobState"] != "PENDING":
                    break
            return job.id
        state, status = _wait(job, stem, placement.queue_timeout)
    except SystemExit as stop:
        if stop.code in STOPPED_BY_USER:
            job.cancel()
        raise
    if state != "COMPLETED":
        failure = LdaClusterError(f"Slurm job {job.id} ended as {state}; see {stem}.log. The same command resumes it.")
        failure.exit_status = status or 1
        raise failure
    sys.stdout.write(_take_text(Path(f"{stem}.out"), APPEARING_SECONDS))
    return job.id
