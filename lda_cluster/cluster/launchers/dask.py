"""Workers as long-running tasks of a Dask cluster. Dask starts them and carries notifications, but no data."""

import logging
import queue
import subprocess
import threading
import time
from contextlib import ExitStack, suppress
from functools import partial
from itertools import count
from pathlib import Path
from typing import TYPE_CHECKING, Any

from lda_cluster.cluster import tuning
from lda_cluster.cluster.launchers.base import Launcher
from lda_cluster.cluster.launchers.processes import end, in_background, send_line, spawn, wait_for_exit
from lda_cluster.cluster.placement import Placement
from lda_cluster.errors import InputError, LdaClusterError

if TYPE_CHECKING:
    from lda_cluster.cluster.launchers.dask_jobs import Jobs

try:
    import distributed
except ImportError as error:
    raise InputError("The dask launcher needs Dask. Install it with: pip install distributed dask-jobqueue") from error

# On a Dask worker: our workers there, each with the topic of its master's events.
_running: dict[subprocess.Popen[str], str] = {}


def run_worker(command: list[str], topic: str) -> str:
    """Runs on a Dask worker. It starts a separate process, to which Dask's thread and memory limits do not apply."""
    host = distributed.get_worker()
    task = host.state.tasks[host.get_current_task()]
    distributed.secede()
    process, finished = spawn(command), threading.Event()
    _running[process] = topic

    def end_when_cancelled() -> None:
        # The scheduler cancels a client's tasks when that client dies, but cannot interrupt them.
        while not finished.wait(tuning.DASK_POLL_SECONDS) and task.state != "cancelled":
            pass
        end([process])

    in_background(end_when_cancelled)
    try:
        return wait_for_exit(process, partial(host.log_event, topic))
    finally:
        del _running[process]
        finished.set()


def send_to_workers(topic: str, lines: str) -> None:
    """Runs on a Dask worker, and passes the lines to this master's workers there."""
    send_line([process for process, own in _running.copy().items() if own == topic], lines)


class DaskLauncher(Launcher):
    def __init__(self, placement: Placement, folder: Path) -> None:
        super().__init__(placement, folder)
        if bool(placement.dask_scheduler) == bool(placement.dask_jobqueue):
            raise InputError("The dask launcher needs one of --dask-scheduler and --dask-jobqueue.")
        self.queued = bool(placement.dask_jobqueue)
        self._topic = f"ldacluster-{folder.name}"
        self._stack = ExitStack()
        self._stopped = threading.Event()
        self._jobs: Jobs | None = None
        self._waiting: list[str] = []
        self._addresses: dict[str, str] = {}  # of each worker's Dask worker
        self._lines: queue.SimpleQueue[str] = queue.SimpleQueue()
        self._futures: list[Any] = []

    def start(self, command: list[str]) -> None:
        for name in ("distributed", "tornado.application"):  # they log a traceback beside each error that they raise
            logging.getLogger(name).setLevel(logging.CRITICAL)
        try:
            if self.queued:
                from lda_cluster.cluster.launchers.dask_jobs import Jobs

                self._jobs = Jobs(self.placement, self.folder, self._stack)
            target = self._jobs.cluster if self._jobs else self.placement.dask_scheduler
            client = distributed.Client(target, set_as_default=False, timeout=self.placement.worker_timeout)
        except (OSError, ValueError, RuntimeError) as error:
            raise LdaClusterError(f"Cannot use Dask: {' '.join(str(error).split())}") from error
        self._stack.callback(client.close)
        client.subscribe_topic(self._topic, lambda event: self.listener(event[1]))
        super().start(command)
        in_background(self._schedule, client)
        in_background(self._forward, client)

    def launch(self, names: list[str]) -> None:
        self._waiting += names

    def _schedule(self, client: Any) -> None:
        """Give each batch job one worker when it starts. On a running cluster, spread the workers over its hosts."""
        answered = time.monotonic()
        for poll in count(1):
            try:
                if self._waiting or not poll % tuning.DASK_POLLS_PER_HOST_CHECK:
                    self._follow_hosts(client, client.scheduler_info(n_workers=-1)["workers"])
                answered = time.monotonic()
            except Exception as error:
                if time.monotonic() - answered > self.placement.worker_timeout:  # Dask reopens a broken connection
                    self.ended |= dict.fromkeys(self._waiting, f"Dask failed: {error}")
                    self._waiting.clear()
            if self._stopped.wait(tuning.DASK_POLL_SECONDS):
                return

    def _follow_hosts(self, client: Any, hosts: dict[str, dict[str, Any]]) -> None:
        for name, address in self._addresses.items():
            if address not in hosts:  # Dask would keep its task waiting for that address
                self.ended.setdefault(name, "Its Dask worker is gone.")
        if self._jobs:
            self._jobs.connected.update(host["name"] for host in hosts.values())
        for name in self._waiting.copy():
            self._submit(client, name, hosts)

    def _submit(self, client: Any, name: str, hosts: dict[str, dict[str, Any]]) -> None:
        slot, share, address = int(name.partition("-")[0]), 1, None
        if self._jobs:
            address = next((key for key, host in hosts.items() if host["name"] == self._jobs.names[slot]), None)
            # A job that has had a worker is in no queue, so there is nothing to wait for.
            gone = "Its batch job has ended." if str(slot) in self._addresses else None
            if not address and (failure := self._jobs.failure(slot) or gone):
                self.ended[name] = failure
                self._waiting.remove(name)
        elif hosts:
            address = sorted(hosts)[slot % len(hosts)]
            share = len(range(slot % len(hosts), self.placement.nodes or 0, len(hosts)))
        if address:
            self._waiting.remove(name)
            self._addresses[name], self.hosts[name] = address, address.partition("://")[2]
            threads = self.placement.threads or max(1, hosts[address]["nthreads"] // share)
            command = [*self.command, "--name", name, "--threads", str(threads)]
            self._futures.append(client.submit(run_worker, command, self._topic, workers=[address], pure=False))
            self._futures[-1].add_done_callback(partial(self._on_task_done, name))

    def _on_task_done(self, name: str, future: Any) -> None:
        if not self._stopped.is_set():
            try:
                self.ended[name] = future.result()
            except Exception as error:
                self.ended[name] = f"Dask lost it: {error!r}"

    def send(self, line: str) -> None:
        self._lines.put(line)

    def _forward(self, client: Any) -> None:
        """Dask waits for every answer, so lines are sent in batches, and unresponsive workers are left out."""

        async def broadcast(lines: str, addresses: list[str]) -> None:
            await client.run(send_to_workers, self._topic, lines, workers=addresses, on_error="ignore")

        while line := self._lines.get():
            lines = "\n".join([line, *(self._lines.get() for _ in range(self._lines.qsize()))])
            if self._stopped.is_set():
                return
            absent = self.unresponsive | self.ended.copy().keys()
            if addresses := {address for name, address in self._addresses.copy().items() if name not in absent}:
                with suppress(Exception):  # the workers then find their files by polling
                    client.sync(broadcast, lines, list(addresses), callback_timeout=self.placement.worker_timeout)

    def stop(self) -> None:
        self._stopped.set()
        self._lines.put("")
        # Dask asserts that jobs it could not submit are closed. Others end by themselves without a scheduler.
        with suppress(OSError, RuntimeError, AssertionError):
            self._stack.close()
