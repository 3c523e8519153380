"""Batch jobs that each run a Dask worker. dask-jobqueue submits them, but does not notice when one dies."""

import shlex
import sys
import time
from contextlib import ExitStack, suppress
from pathlib import Path
from typing import Any

import dask

from lda_cluster.cluster import tuning
from lda_cluster.cluster.environment import environment_prefix
from lda_cluster.cluster.launchers.dask_tls import SharedKeys, write_keys
from lda_cluster.cluster.launchers.processes import exit_reason, in_background
from lda_cluster.cluster.placement import Placement
from lda_cluster.cluster.slurm import SlurmJob
from lda_cluster.errors import InputError, LdaClusterError
from lda_cluster.paths import appears, listed

try:
    import dask_jobqueue
except ImportError as error:
    raise InputError("--dask-jobqueue needs Dask. Install it with: pip install distributed dask-jobqueue") from error

CLUSTERS = {
    "pbs": "PBSCluster",
    "sge": "SGECluster",
    "lsf": "LSFCluster",
    "htcondor": "HTCondorCluster",
    "slurm": "SLURMCluster",
}
# When the job ends, its exit status is appended to the log's name.
LOGGED = 'log=$1; shift; "$@" >"$log" 2>&1; mv "$log" "$log.$?"'
# The first number in sbatch's output, which dask-jobqueue takes for the id, may be a banner's.
SLURM_JOB_ID = r"(?:Submitted batch job |\A(?=\d+(?:;\S+)?\s*\Z))(?P<job_id>\d+)"


class Jobs:
    def __init__(self, placement: Placement, folder: Path, stack: ExitStack) -> None:
        """Submit one job for each node. Closing the stack cancels them."""
        self._folder, self._failures = folder / "jobs", dict[str, str]()
        self._logs, self._listed_at = list[Path](), 0.0  # of the jobs that have ended
        self.connected: set[str] = set()  # the jobs whose Dask worker has reached the scheduler
        system = str(placement.dask_jobqueue)
        kind = getattr(dask_jobqueue, CLUSTERS[system])
        site = {
            key: dask.config.get(f"jobqueue.{system}.{key}", None) for key in ("scheduler-options", "python", "disk")
        }
        self._folder.mkdir()
        write_keys(keys := self._folder / "keys.pem")
        # Given as an argument, these replace the site's own.
        scheduler = (site["scheduler-options"] or {}) | {"dashboard": False, "dashboard_address": "127.0.0.1:0"}
        self.cluster = kind(
            job_cls=self._job_class(kind.job_cls, placement, site["python"], keys),
            processes=1,
            security=SharedKeys(str(keys)),
            scheduler_options=scheduler,
            **{"disk": site["disk"] or tuning.HTCONDOR_SCRATCH_DISK} if system == "htcondor" else {},
        )
        # The stack closes it. Dask's own second try, at exit, waits for 10 s in vain if a job was refused.
        self.cluster.shutdown_on_close = False
        stack.callback(self.cluster.close, timeout=placement.worker_timeout)

        async def submit() -> None:
            # Only inside Dask's own loop does the batch system's refusal reach the caller.
            self.cluster.scale(jobs=placement.nodes)
            await self.cluster

        self.cluster.sync(submit, callback_timeout=tuning.SLURM_ANSWER_SECONDS)
        self.names: list[str] = list(self.cluster.workers)
        if system == "slurm":
            jobs = {name: SlurmJob(job.job_id) for name, job in self.cluster.workers.items()}
            in_background(self._watch_queue, jobs, placement.queue_timeout)

    def _job_class(self, plain: Any, placement: Placement, site_python: str | None, keys: Path) -> type:
        """dask-jobqueue joins the words of a job's command without quoting them."""
        folder, python = self._folder, site_python or shlex.quote(placement.remote_python or sys.executable)

        class Job(plain):
            if plain.config_name == "slurm":
                job_id_regexp = SLURM_JOB_ID

            def __init__(self, scheduler: str | None = None, name: str | None = None, **options: Any) -> None:
                before = ["/bin/sh", "-c", LOGGED, "sh", str(folder / f"{name}.log"), *environment_prefix(placement)]
                own = {"python": f"{shlex.join(before)} {python}", "security": SharedKeys(shlex.quote(str(keys)))}
                super().__init__(scheduler=scheduler, name=name, **options | own)

        return Job

    def _watch_queue(self, jobs: dict[str, SlurmJob], queue_timeout: float) -> None:
        """Follow one job at a time, to spare the controller. The jobs are alike, so what stops one stops all."""
        try:
            for name, job in jobs.items():
                fields: dict[str, str] = {}
                for latest in job.follow(queue_timeout):
                    fields = latest
                    if name in self.connected:
                        break
                if name not in self.connected:
                    output = _logged_exit_reason(Path(fields["StdErr"]), 1) if fields.get("StdErr") else ""
                    self._failures[name] = f"Its Slurm job ended before Dask started. {output}".strip()
        except LdaClusterError as error:
            self._failures |= dict.fromkeys(jobs, str(error))

    def failure(self, slot: int) -> str | None:
        """Why that job has ended, if it is known to have."""
        if time.monotonic() - self._listed_at > tuning.MAX_POLL_SECONDS:
            self._logs, self._listed_at = listed(self._folder, "*.log.*"), time.monotonic()
        for path in (path for path in self._logs if path.stem == f"{self.names[slot]}.log"):
            return f"Its batch job ended: {_logged_exit_reason(path, int(path.suffix[1:]))}"
        return self._failures.get(self.names[slot])


def _logged_exit_reason(log: Path, status: int) -> str:
    with suppress(OSError):
        if appears(log, 0):
            return exit_reason(log.read_text(errors="replace").splitlines(), status)
    return ""
