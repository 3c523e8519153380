"""The options that say where a job runs. None of them changes the result."""
# ruff: noqa: RUF009

import os
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

from lda_cluster.cluster.tuning import MAX_NODES
from lda_cluster.errors import InputError
from lda_cluster.options import Choice, File, Number, Options, Several, Text, WholeNumber, WordsOrFile, option
from lda_cluster.parallel import available_cores

# Each is a module of `cluster.launchers`.
LAUNCHERS = ("local", "ssh", "slurm", "dask", "mpi", "manual")
# Set in a job that this command submitted, so that it never submits another.
OWN_JOB_VARIABLE = "LDACLUSTER_OWN_SLURM_JOB"


class Hosts(WordsOrFile):
    """Names and ranges with commas between them, or a file of them. Python also takes a list."""

    def accept(self, value: Any) -> str:
        return ",".join(Several(Text()).accept(value))


@dataclass(frozen=True)
class Placement(Options):
    HEADING = "Options for cores and clusters, which do not change the result"

    threads: int | None = option(
        None, WholeNumber(1, 4096), "T", "Use this many threads in each process. By default, all cores are used."
    )
    nodes: int | None = option(None, WholeNumber(1, MAX_NODES), "W", "Spread the work over this many workers.")
    launcher: str | None = option(
        None,
        Choice(LAUNCHERS),
        "LAUNCHER",
        "Start the workers with this launcher. The default is dask if a Dask option is given, slurm inside a Slurm "
        "job, ssh if --hosts is given, and otherwise local.",
    )
    hosts: str | None = option(
        None, Hosts(), "LIST|FILE", "Start the workers over SSH on these hosts, such as 'node[01-90],me@big'."
    )
    worker_timeout: float = option(
        20.0,
        Number(0.5, 86_400),
        "SECONDS",
        "If a worker is silent or late for this long, give its work to the others.",
    )
    queue_timeout: float = option(
        7 * 86_400.0,
        Number(1),
        "SECONDS",
        "Give up if the batch system has started no worker in this time, which is a week by default.",
    )
    remote_python: str | None = option(
        None, Text(), "PATH", "Run the workers with this Python. By default, they use the same path as this command."
    )
    worker_setup: str | None = option(
        None, Text(), "COMMAND", "Run this shell command before each worker starts, such as 'module load python'."
    )
    ssh_port: int | None = option(
        None,
        WholeNumber(1, 65_535),
        "PORT",
        "Connect to this SSH port. By default, ~/.ssh/config decides, or it is 22.",
    )
    ssh_key: Path | None = option(
        None,
        File(),
        "FILE",
        "Log in with this private key. By default, the keys of ~/.ssh/config, the SSH agent and ~/.ssh/id_* are tried.",
    )
    known_hosts: Path | None = option(
        None, File(), "FILE", "Trust the host keys in this file. The default is ~/.ssh/known_hosts."
    )
    ssh_client: str = option(
        "paramiko",
        Choice(("paramiko", "system")),
        "paramiko|system",
        "Use the built-in SSH client or the system's ssh. Jump hosts, Kerberos and certificates need the system's.",
    )
    slurm_options: tuple[str, ...] = option(
        (), Several(Text()), "OPTIONS", "Give these options to a new Slurm job, such as '--partition=short --time=30'."
    )
    dask_scheduler: str | None = option(
        None, Text(), "ADDRESS", "Start the workers through the Dask scheduler that is running at this address."
    )
    dask_jobqueue: str | None = option(
        None,
        Choice(("pbs", "sge", "lsf", "htcondor", "slurm")),
        "SYSTEM",
        "Start Dask on this batch system, with the jobs that Dask's jobqueue.yaml describes.",
    )

    def resolved(self) -> Placement:
        """Decide `launcher` and `nodes`. Both stay None if the work is done by threads in this process."""
        launcher, nodes = self.launcher, self.nodes
        allocated = allocated_nodes()
        if launcher is None:
            if self.dask_scheduler or self.dask_jobqueue:
                launcher = "dask"
            elif allocated and (nodes or self.hosts or allocated > 1):
                launcher = "slurm"
                if nodes and not self.slurm_options:
                    nodes = min(nodes, allocated_workers())
            elif self.hosts:
                launcher = "ssh"
            elif nodes:
                launcher, nodes = "local", min(nodes, available_cores())
            else:
                return self
        if launcher == "ssh":
            from lda_cluster.cluster.hosts import parse_hosts

            hosts = parse_hosts(self.hosts)
            nodes = nodes or len(hosts)
        if launcher == "mpi":
            from lda_cluster.cluster.mpi import world

            nodes = world().size - 1
        nodes = nodes or {"local": available_cores(), "slurm": allocated}.get(launcher)
        if not nodes or not 0 < nodes <= MAX_NODES:
            raise InputError(f"The {launcher} launcher needs --nodes: how many workers to start, up to {MAX_NODES:,}.")
        return replace(self, launcher=launcher, nodes=nodes)

    def needs_slurm_job(self) -> bool:
        """Whether a new Slurm job is needed, because this process is in no job or in one with too few workers."""
        resolved = self.resolved()
        if resolved.launcher != "slurm" or os.environ.get(OWN_JOB_VARIABLE):
            return False
        return (resolved.nodes or 0) > allocated_workers()

    def on_the_master(self) -> Placement:
        """Return only on the master. Under MPI every rank runs the command, so the others become workers here."""
        if self.launcher == "mpi":
            from lda_cluster.cluster.mpi import world

            if world().rank:
                from lda_cluster.cluster.mpi_worker import serve_jobs

                serve_jobs(self.threads, self.worker_timeout)
        return self


def allocated_nodes() -> int:
    """The nodes of the Slurm job that this process is in, or 0."""
    return int(os.environ.get("SLURM_JOB_NUM_NODES", 0))


def allocated_workers() -> int:
    """The workers that this Slurm job has room for: one for each node, or for each task if there are more tasks."""
    return allocated_nodes() and max(allocated_nodes(), int(os.environ.get("SLURM_NTASKS", 0)))
