"""Asking Slurm for a job, and about one."""

import os
import re
import shlex
import subprocess
import time
from collections.abc import Iterator
from dataclasses import dataclass

from lda_cluster.cluster import tuning
from lda_cluster.cluster.placement import Placement, allocated_nodes
from lda_cluster.errors import InputError, LdaClusterError
from lda_cluster.progress import log

# PREEMPTED and NODE_FAIL are final: a job that is requeued is PENDING instead.
FINAL_STATES = {
    *("BOOT_FAIL", "CANCELLED", "COMPLETED", "DEADLINE", "FAILED"),
    *("NODE_FAIL", "OUT_OF_MEMORY", "PREEMPTED", "TIMEOUT"),
}
# Reasons to wait that lie in the job's own request, so that no other job's end can remove them.
PERMANENT_REASONS = re.compile(
    r"Partition(TimeLimit|Config)|BadConstraints|(Account|QOS)NotAllowed|MaxMemPerLimit"
    r"|DependencyNeverSatisfied|(Assoc|QOS)Max\w*Per(Job|Node)(Limit)?|QOSMin\w+"
)
ORDINARY_REASONS = ("Priority", "Resources")
# These variables describe the present job, and would mislead a new one. The exceptions choose a cluster or account.
JOB_VARIABLES = re.compile(r"(SLURM|SLURMD|SRUN)_(?!CONF|CLUSTERS|JWT|ACCOUNT|PARTITION|QOS)")


def allocation_options(placement: Placement) -> list[str]:
    """What sbatch or srun is asked for. The user's options come last, so they override these."""
    options = ["--job-name=ldacluster", "--no-kill", f"--nodes={placement.nodes}", "--ntasks-per-node=1"]
    if placement.threads:
        options.append(f"--cpus-per-task={placement.threads}")
    try:
        return options + [word for text in placement.slurm_options for word in shlex.split(text)]
    except ValueError as error:
        raise InputError(f"Cannot read --slurm-options: {error}.") from error


def environment_for_new_job() -> dict[str, str]:
    return {name: value for name, value in os.environ.items() if not (allocated_nodes() and JOB_VARIABLES.match(name))}


def run_slurm(*command: str, script: str = "") -> subprocess.CompletedProcess[str]:
    try:
        return subprocess.run(
            command,
            input=script,
            capture_output=True,
            errors="surrogateescape",
            timeout=tuning.SLURM_ANSWER_SECONDS,
            env=environment_for_new_job(),
        )
    except FileNotFoundError as error:
        raise InputError(f"There is no {command[0]} here. Run this on a login node of the Slurm cluster.") from error
    except subprocess.TimeoutExpired:
        return subprocess.CompletedProcess(
            command, 1, "", f"{command[0]} did not answer in {tuning.SLURM_ANSWER_SECONDS:g} s."
        )


def live_nodes() -> int:
    """How many nodes this process's job still has. Its environment also counts those that have failed."""
    job = os.environ.get("SLURM_JOB_ID", "0")
    answer = run_slurm("squeue", "--noheader", "--jobs", job, "--format=%D").stdout.split()
    return int(answer[-1]) if answer and answer[-1].isdecimal() else allocated_nodes()


def _fields(shown: str) -> dict[str, str]:
    """Parse `scontrol show`. The first field of each name counts, since comments and paths may imitate one later."""
    return dict(reversed(re.findall(r"(?:^|\s)(\w+)=((?<=StdErr=).*|\S*)", shown)))


@dataclass(frozen=True)
class SlurmJob:
    id: str
    cluster: str = ""  # where it is not the default one

    def _run(self, program: str, *arguments: str) -> subprocess.CompletedProcess[str]:
        return run_slurm(program, *[f"--clusters={self.cluster}"] * bool(self.cluster), *arguments)

    def cancel(self) -> None:
        self._run("scancel", self.id)

    def accounted(self) -> tuple[str, int] | None:
        """The final state and exit status, where the site keeps accounts."""
        options = ["--noheader", "--parsable2", "--allocations", "--format=State,ExitCode", "--jobs", self.id]
        try:
            found = re.findall(r"^([A-Z_]+)[^|\n]*\|(\d+):", self._run("sacct", *options).stdout, re.MULTILINE)
        except InputError:
            return None
        return (found[-1][0], int(found[-1][1])) if found and found[-1][0] in FINAL_STATES else None

    def follow(self, queue_timeout: float) -> Iterator[dict[str, str]]:
        """Yield the job's fields at intervals, until it has ended or Slurm has forgotten it.

        The user is told why it waits. If it can never start, or has waited for too long, it is cancelled.
        """
        started = answered = last_running = time.monotonic()
        last_reason = "None"
        while True:
            pause = tuning.SLURM_MIN_POLL_SECONDS + (time.monotonic() - started) * tuning.SLURM_POLL_BACKOFF
            time.sleep(min(tuning.SLURM_MAX_POLL_SECONDS, pause))
            answer, now = self._run("scontrol", "show", "job", self.id), time.monotonic()
            if "Invalid job id" in answer.stderr:
                return
            if "JobState" not in (fields := _fields(answer.stdout)):
                if now - answered > tuning.SLURM_OUTAGE_SECONDS:
                    output = " ".join(answer.stderr.split())
                    raise LdaClusterError(f"Slurm no longer answers about job {self.id}, which may still run: {output}")
                continue
            answered, reason = now, fields.get("Reason", "None")
            if fields["JobState"] != "PENDING":
                last_running = now
            elif reason == last_reason and self._can_never_start(fields):
                self._cancel_and_raise(f"can never start ({reason}). Change --nodes, --threads or --slurm-options")
            elif now - last_running > queue_timeout:
                self._cancel_and_raise(
                    f"has not started in {queue_timeout:g} s ({reason}). --queue-timeout allows longer"
                )
            elif reason not in (last_reason, "None"):
                report = log.info if reason in ORDINARY_REASONS else log.warning
                report("Slurm job %s waits in the queue: %s.", self.id, reason)
            last_reason = reason
            yield fields
            if fields["JobState"] in FINAL_STATES:
                return

    def _cancel_and_raise(self, cause: str) -> None:
        self.cancel()
        raise LdaClusterError(f"Slurm job {self.id} is cancelled, because it {cause}.")

    def _can_never_start(self, fields: dict[str, str]) -> bool:
        reason, partition = fields.get("Reason", ""), fields.get("Partition", "")
        if "," in partition:  # the reason is that of only one of them
            return False
        if reason != "PartitionNodeLimit":
            return bool(PERMANENT_REASONS.fullmatch(reason))
        # Slurm also gives this reason while too many nodes are down.
        limits = _fields(self._run("scontrol", "show", "partition", partition).stdout)
        numbers = {name: int(value) for name, value in limits.items() if value.isdecimal()}
        least, *most = map(int, re.findall(r"\d+", fields.get("NumNodes", "")) or [1])
        too_many = any(least > numbers.get(name, least) for name in ("MaxNodes", "TotalNodes"))
        return too_many or max([least, *most]) < numbers.get("MinNodes", 0)
