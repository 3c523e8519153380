"""Where a job's steps run. None of it changes the result."""

import os
from dataclasses import dataclass, replace
from pathlib import Path

from lda_cluster.errors import InputError
from lda_cluster.parallel import available_cores

# Each is a module of `cluster.launchers`.
LAUNCHERS = ("local", "ssh", "slurm", "dask", "mpi", "manual")
MAX_NODES = 10_000
# Set in a job that this command submitted, so that it never submits another.
OWN_JOB_VARIABLE = "LDACLUSTER_OWN_SLURM_JOB"


@dataclass(frozen=True)
class Placement:
    threads: int | None = None  # in each process; by default, its share of the machine's cores
    nodes: int | None = None
    launcher: str | None = None
    hosts: str | None = None  # names and ranges with commas between them, or a file of them
    worker_timeout: float = 20.0
    queue_timeout: float = 7 * 86_400.0
    remote_python: str | None = None
    worker_setup: str | None = None
    ssh_port: int | None = None
    ssh_key: Path | None = None
    known_hosts: Path | None = None
    ssh_client: str = "paramiko"
    slurm_options: tuple[str, ...] = ()
    dask_scheduler: str | None = None
    dask_jobqueue: str | None = None

    def resolved(self) -> Placement:
        """With `launcher` and `nodes` decided. Both are None for threads in this process."""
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
        if launcher not in LAUNCHERS:
            raise InputError(f"There is no launcher {launcher!r}. Choose from: {', '.join(LAUNCHERS)}.")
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
        """Whether it asks Slurm for more than the job that this process is in has, as from a login node."""
        resolved = self.resolved()
        if resolved.launcher != "slurm" or os.environ.get(OWN_JOB_VARIABLE):
            return False
        return (resolved.nodes or 0) > allocated_workers()

    def on_the_master(self) -> Placement:
        """Every MPI rank runs the user's whole command. All but the first work for it here, and then exit."""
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
    """One for each of that job's nodes, or of its tasks if it has more."""
    return allocated_nodes() and max(allocated_nodes(), int(os.environ.get("SLURM_NTASKS", 0)))
