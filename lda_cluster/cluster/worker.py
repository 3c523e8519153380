"""A worker: it does its tasks of each order, and lives no longer than its master."""

import os
import socket
import threading
import time
import traceback
from contextlib import suppress
from pathlib import Path
from typing import TYPE_CHECKING

from lda_cluster.cluster import tuning
from lda_cluster.cluster.channel import Channel, exit_now
from lda_cluster.cluster.gather import UnreadableError, gather
from lda_cluster.cluster.heartbeat import MASTER, HeartbeatMonitor
from lda_cluster.cluster.notifications import format_notification, parse_notification
from lda_cluster.cluster.orders import Answer, Order, newest_order, order_subject
from lda_cluster.cluster.tasks import Tasks
from lda_cluster.cluster.tracker import FileTracker
from lda_cluster.cluster.transport import Transport
from lda_cluster.errors import LdaClusterError, cause_of
from lda_cluster.kernels import usable_instruction_sets
from lda_cluster.mapping.engine import Engine
from lda_cluster.mapping.runner import StateLostError
from lda_cluster.parallel import POOL_NAME
from lda_cluster.paths import appears, is_folder
from lda_cluster.store.corpus import Corpus
from lda_cluster.store.exchange import ATTEMPT_PREFIX, Exchange, Heartbeat, Job, Registration, attempts
from lda_cluster.version import VERSION

if TYPE_CHECKING:
    from lda_cluster.cluster.reading_tasks import ReadingTasks


class SupersededError(Exception):
    """There is a newer order, which repeats whatever is still wanted of this one, or the job is over."""


def find_exchange(folder: Path, seconds: float) -> Exchange:
    """Find the exchange of a running master. `folder` is either that exchange's own folder, or the run's."""
    if folder.name.startswith(ATTEMPT_PREFIX):
        return Exchange(folder)
    scratch, deadline = folder.absolute() / "exchange", time.monotonic() + seconds
    first_seen: dict[Path, Heartbeat] = {}
    while appears(scratch, deadline - time.monotonic()) and time.monotonic() < deadline:
        for exchange in attempts(scratch):
            with suppress(OSError, KeyError):
                heartbeat = exchange.latest_heartbeats()[MASTER]
                if heartbeat > first_seen.setdefault(exchange.folder, heartbeat):
                    return exchange
        time.sleep(tuning.MASTER_POLL_SECONDS)
    raise LdaClusterError(f"No master is at work on {folder}. Start one with: ldacluster train --launcher manual")


def describe_failure(error: Exception) -> str:
    """Name the cause of an error of the input or the machine. For any other error, give the whole traceback."""
    if isinstance(error, OSError | MemoryError):
        return cause_of(error)
    return str(error) if isinstance(error, LdaClusterError) else "".join(traceback.format_exception(error)).strip()


def working_seconds(serving: threading.Thread) -> float:
    """The processor time of the threads that do tasks, without that of heartbeats and notifications."""
    if not hasattr(time, "pthread_getcpuclockid"):  # macOS
        return time.process_time()
    pooled = [thread for thread in threading.enumerate() if thread.name.startswith(POOL_NAME)]
    threads = [thread.ident for thread in (serving, *pooled) if thread.ident]
    return sum(time.clock_gettime(time.pthread_getcpuclockid(thread)) for thread in threads)


class Worker:
    def __init__(
        self, exchange: Exchange, name: str, threads: int, channel: Channel | None, transport: Transport | None = None
    ) -> None:
        """A worker with a channel was named by its launcher. Any other claims its name, which may be in use."""
        if (job := exchange.job()) is None:
            raise LdaClusterError(
                f"It cannot see {exchange.folder}. The output folder must be on a disk that all hosts share."
            )
        self.exchange, self.job, self.threads = exchange, job, threads
        if job.launcher == "mpi" and not transport:
            raise LdaClusterError("This run exchanges its model over MPI, so only its own ranks can work for it.")
        if not channel:  # launchers number their workers
            name = exchange.claim_name(name, taken=job.launcher != "manual" and name[0].isdecimal())
        self.name, self.channel = name, channel or Channel()
        self.tracker = FileTracker(
            transport or exchange, job.timeout, lambda names: self.channel.send(format_notification("ready", names))
        )
        self.heartbeats = HeartbeatMonitor(exchange, self.name, job.timeout, self._has_worked)
        self.corpus = self._open_corpus(job)
        self.tasks: Tasks | None = None
        self.readings: ReadingTasks | None = None
        self._thread, self._worked_seconds, self._over = threading.current_thread(), 0.0, False

    @staticmethod
    def _open_corpus(job: Job) -> Corpus | None:
        if job.corpus is None:
            return None
        # By name first, because a folder that is mounted on demand is not listed.
        if not (is_folder(job.corpus) or appears(Path(job.corpus))):
            raise LdaClusterError(f"It cannot see {job.corpus}. The corpus must be on a disk that all hosts share.")
        corpus = Corpus(Path(job.corpus), job.holdout)
        if corpus.fingerprint != job.fingerprint:
            raise LdaClusterError(f"The corpus that it sees at {job.corpus} is not the master's.")
        return corpus

    def serve(self) -> None:
        self.channel.listener = self._on_notification
        self.tracker.poll()
        registration = Registration(socket.gethostname(), os.getpid(), VERSION, usable_instruction_sets(), self.threads)
        self.exchange.register(self.name, registration)
        self.channel.send(format_notification("registered", [self.name]))
        self.heartbeats.start()
        if not self.channel.has_heartbeat:
            threading.Thread(target=self._exit_without_master, daemon=True).start()
        try:
            number = 0
            while number := self._next_order(number):
                self._execute_or_answer(number)
        finally:
            self.heartbeats.stop()
            if self.readings:
                self.readings.processes.interrupt()

    def _on_notification(self, line: str) -> None:
        kind, names = parse_notification(line)
        if kind == "ready":
            self.tracker.notified = True
            self.tracker.mark_ready(names)
        elif kind == "stop" and self.name in names:
            self._over = True
            self.tracker.wake()
            if self.readings:
                self.readings.processes.interrupt()

    def _has_worked(self) -> bool:
        seconds = working_seconds(self._thread) + (self.readings.processes.seconds() if self.readings else 0)
        before, self._worked_seconds = self._worked_seconds, seconds
        return self._worked_seconds != before and not self.tracker.idle

    def _exit_without_master(self) -> None:
        """Exit when the master's heartbeats stop, since the channel stays open if it is frozen or cut off.

        This thread never touches the disk, so that it works while the disk hangs.
        """
        previous, silent, lease = None, 0.0, tuning.LEASE_TIMEOUTS * self.job.timeout
        while not self.heartbeats.stopped.wait(self.heartbeats.interval):
            latest = self.heartbeats.latest.get(MASTER)
            previous, silent = latest, silent + self.heartbeats.interval if latest == previous else 0
            if silent >= lease:
                exit_now(1, f"Error: No heartbeat from the master for {lease:g} seconds.\n")

    def _next_order(self, last: int) -> int:
        """Wait for a newer order's number. Returns 0 once the master has ended the job or removed its folder."""
        self.tracker.idle = True
        with suppress(FileNotFoundError):
            for _ in self.tracker.wait_loop():
                if self._over:
                    break
                if (number := newest_order(self.tracker.ready())) > last:
                    return number
        return 0

    def _execute_or_answer(self, number: int) -> None:
        """Carry out the order, or tell the master why that is not possible."""
        try:
            self._execute(number)
        except SupersededError:
            pass
        except UnreadableError as error:
            Answer("damaged", str(error), error.name).write(self.tracker, number, self.name)
        except StateLostError:
            Answer("state_lost").write(self.tracker, number, self.name)
        except Exception as error:
            self._over = True
            if is_folder(self.exchange.steps):  # otherwise the master has finished
                with suppress(LdaClusterError):
                    Answer("failed", describe_failure(error)).write(self.tracker, number, self.name)
                raise

    def _execute(self, number: int) -> None:
        def require_current(ready: dict[str, str], waited: float) -> None:
            if self._over or newest_order(ready) > number:
                raise SupersededError

        def read(index: int, name: str) -> Order:
            return Order.from_message(self.tracker.transport.get(name, range(1))[0])

        (order,) = gather(self.tracker, [order_subject(number)], read, self.job.timeout, require_current)
        self.tracker.forget(order.outdates)
        if self.corpus is None and order.task_sets:
            from lda_cluster.cluster.reading_tasks import ReadingTasks

            self.readings = self.readings or ReadingTasks(self.tracker, self.name, self.threads, self.job.timeout)
            self.readings.do(order, require_current)
            return
        if self.corpus is None:
            from lda_cluster.cluster.mounts import mount_problem

            answer = Answer("notified" if self.tracker.notified else "listed", mount_problem(self.exchange.folder))
            answer.write(self.tracker, number, self.name)
            return
        if self.tasks is None:
            engine = Engine(self.corpus, order.instruction_set, self.threads, Path(self.job.state_folder))
            self.tasks = Tasks(engine, self.tracker, self.name, self.job.timeout)
        self.tasks.do(order, require_current)
