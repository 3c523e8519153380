"""Workers as long-running tasks of a Dask cluster. Only their start goes through Dask; the data travel as files."""

import logging
import threading
from contextlib import ExitStack, suppress
from functools import partial
from pathlib import Path
from typing import Any

from lda_cluster.cluster.launchers import Launcher
from lda_cluster.cluster.launchers.processes import await_end, end, in_background, spawn
from lda_cluster.cluster.placement import Placement
from lda_cluster.errors import InputError, LdaClusterError

try:
    import dask
    import distributed
except ImportError as error:
    raise InputError("The dask launcher needs Dask. Install it with: pip install distributed dask-jobqueue") from error

CLUSTERS = {
    "pbs": "PBSCluster",
    "sge": "SGECluster",
    "lsf": "LSFCluster",
    "htcondor": "HTCondorCluster",
    "slurm": "SLURMCluster",
}
LOOK_SECONDS = 0.5


def run_worker(command: list[str]) -> str:
    """On a Dask worker. A process of its own is out of reach of Dask's thread limits and memory watch."""
    host = distributed.get_worker()
    task = host.state.tasks[host.get_current_task()]
    distributed.secede()
    process, finished = spawn(command), threading.Event()

    def end_when_cancelled() -> None:
        # The scheduler cancels a client's tasks when that client dies, but cannot interrupt them.
        while not finished.wait(LOOK_SECONDS) and task.state != "cancelled":
            pass
        end([process])

    in_background(end_when_cancelled)
    try:
        return await_end(process)
    finally:
        finished.set()


class DaskLauncher(Launcher):
    queued = True

    def __init__(self, placement: Placement, folder: Path) -> None:
        super().__init__(placement, folder)
        if bool(placement.dask_scheduler) == bool(placement.dask_jobqueue):
            raise InputError("The dask launcher needs one of --dask-scheduler and --dask-jobqueue.")
        self._stack = ExitStack()
        self._stopped = threading.Event()
        self._futures: list[Any] = []

    def start(self, command: list[str]) -> None:
        for name in ("distributed", "tornado.application"):  # they log a traceback beside each error that they raise
            logging.getLogger(name).setLevel(logging.CRITICAL)
        try:
            target = self.placement.dask_scheduler or self._start_jobs()
            client = distributed.Client(target, set_as_default=False, timeout=self.placement.worker_timeout)
        except (OSError, ValueError, RuntimeError) as error:
            raise LdaClusterError(f"Cannot use Dask: {' '.join(str(error).split())}") from error
        self._stack.callback(client.close)
        # Only jobs in a queue are worth waiting for without end.
        self.queued = bool(self.placement.dask_jobqueue)
        in_background(self._deal, client, command)

    def _start_jobs(self) -> Any:
        try:
            import dask_jobqueue
        except ImportError as error:
            raise InputError("--dask-jobqueue needs: pip install distributed dask-jobqueue") from error

        kind = getattr(dask_jobqueue, CLUSTERS[str(self.placement.dask_jobqueue)])
        # Given as an argument, these replace the site's own.
        site = dask.config.get(f"jobqueue.{self.placement.dask_jobqueue}.scheduler-options", None) or {}
        # Without keys of its own, the scheduler would run code for anybody on the network.
        cluster = kind(
            processes=1,
            security=True,
            shared_temp_directory=str(self.folder),
            scheduler_options=site | {"dashboard": False, "dashboard_address": "127.0.0.1:0"},
        )
        # It leaves its key files to the garbage collector, which comes after their folder is gone and complains.
        for name, file in vars(cluster).items():
            if name.startswith("_job_tls_"):
                self._stack.callback(file.close)
        self._stack.callback(cluster.close, timeout=self.placement.worker_timeout)

        async def submit() -> None:
            # Only inside Dask's own loop does the batch system's refusal reach the caller.
            cluster.scale(jobs=len(self.names))
            await cluster

        cluster.sync(submit)
        return cluster

    def _deal(self, client: Any, command: list[str]) -> None:
        """One worker to each job as it starts; on a running scheduler, all of them in turn to what is there."""
        waiting = list(self.names)
        used: set[str] = set()
        try:
            while waiting and not self._stopped.is_set():
                cores = client.nthreads()
                fresh = sorted(cores.keys() - used)
                used.update(fresh)
                turns = fresh if self.queued else fresh * len(waiting)
                for address in (turns := turns[: len(waiting)]):
                    name, threads = waiting.pop(0), self.placement.threads or cores[address] // turns.count(address)
                    self.hosts[name] = address.partition("://")[2]
                    own = [*command, "--name", name, "--threads", str(max(1, threads))]
                    self._futures.append(client.submit(run_worker, own, workers=[address], pure=False))
                    self._futures[-1].add_done_callback(partial(self._hear, name))
                self._stopped.wait(LOOK_SECONDS)
        except Exception as error:
            self.ended |= dict.fromkeys(waiting, f"Dask failed: {error}")

    def _hear(self, name: str, future: Any) -> None:
        if not self._stopped.is_set():
            try:
                self.ended[name] = future.result()
            except Exception as error:
                self.ended[name] = f"Dask lost it: {error!r}"

    def stop(self) -> None:
        self._stopped.set()
        # Dask asserts that jobs it could not submit are closed. Others end by themselves without a scheduler.
        with suppress(OSError, RuntimeError, AssertionError):
            self._stack.close()
