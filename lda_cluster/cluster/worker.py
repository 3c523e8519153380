"""A worker: it does its tasks of each order, and lives no longer than its master."""

import os
import socket
import threading
import time
import traceback
from contextlib import suppress
from pathlib import Path
from typing import TYPE_CHECKING

from lda_cluster.cluster.channel import Channel, leave
from lda_cluster.cluster.gather import UnreadableError, gather
from lda_cluster.cluster.mailbox import LONGEST_PAUSE, Mailbox, Transport
from lda_cluster.cluster.nudges import nudge, read_nudge
from lda_cluster.cluster.orders import Answer, Order, newest_order, order_subject
from lda_cluster.cluster.pulse import MASTER, Pulse
from lda_cluster.cluster.tasks import Tasks
from lda_cluster.errors import LdaClusterError, cause_of
from lda_cluster.kernels import usable_instruction_sets
from lda_cluster.mapping.engine import Engine
from lda_cluster.mapping.runner import StateLostError
from lda_cluster.parallel import POOL_NAME
from lda_cluster.paths import appears, is_folder
from lda_cluster.store.corpus import Corpus
from lda_cluster.store.exchange import ATTEMPT_PREFIX, Beat, Exchange, Hello, Job, attempts
from lda_cluster.version import VERSION

if TYPE_CHECKING:
    from lda_cluster.cluster.reading_tasks import ReadingTasks

# Longer than the master waits for a worker, so that a stall of the disk which it sits out does not end them all.
LEASE_TIMEOUTS = 3


class SupersededError(Exception):
    """There is a newer order, which repeats whatever is still wanted of this one, or the job is over."""


def find_exchange(folder: Path, patience: float) -> Exchange:
    """The attempt that `folder` is, or the one in that run whose master is beating."""
    if folder.name.startswith(ATTEMPT_PREFIX):
        return Exchange(folder)
    scratch, deadline = folder.absolute() / "exchange", time.monotonic() + patience
    first_heard: dict[Path, Beat] = {}
    while appears(scratch, deadline - time.monotonic()) and time.monotonic() < deadline:
        for exchange in attempts(scratch):
            with suppress(OSError, KeyError):
                beat = exchange.beats()[MASTER]
                if beat > first_heard.setdefault(exchange.folder, beat):
                    return exchange
        time.sleep(LONGEST_PAUSE / 2)
    raise LdaClusterError(f"No master is at work on {folder}. Start one with: ldacluster train --launcher manual")


def describe_failure(error: Exception) -> str:
    """A fault of the input or the machine has a cause to name, and any other a traceback."""
    if isinstance(error, OSError | MemoryError):
        return cause_of(error)
    return str(error) if isinstance(error, LdaClusterError) else "".join(traceback.format_exception(error)).strip()


def working_seconds(serving: threading.Thread) -> float:
    """The processor time of the threads that do tasks, without those that only keep in touch."""
    if not hasattr(time, "pthread_getcpuclockid"):  # macOS
        return time.process_time()
    pools = [thread for thread in threading.enumerate() if thread.name.startswith(POOL_NAME)]
    threads = [thread.ident for thread in (serving, *pools) if thread.ident]
    return sum(time.clock_gettime(time.pthread_getcpuclockid(thread)) for thread in threads)


class Worker:
    def __init__(
        self, exchange: Exchange, name: str, threads: int, channel: Channel | None, transport: Transport | None = None
    ) -> None:
        """A launcher that holds a channel also sees to it that the name is new."""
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
        self.mailbox = Mailbox(
            transport or exchange, job.timeout, lambda names: self.channel.send(nudge("ready", names))
        )
        self.pulse = Pulse(exchange, self.name, job.timeout, self._has_worked)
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
        self.channel.listener = self._hear
        self.mailbox.look()
        hello = Hello(socket.gethostname(), os.getpid(), VERSION, usable_instruction_sets(), self.threads)
        self.exchange.say_hello(self.name, hello)
        self.channel.send(nudge("hello", [self.name]))
        self.pulse.start()
        if not self.channel.tells_of_life:
            threading.Thread(target=self._leave_without_master, daemon=True).start()
        try:
            number = 0
            while number := self._next_order(number):
                self._answer_for(number)
        finally:
            self.pulse.stop()
            if self.readings:
                self.readings.processes.interrupt()

    def _hear(self, line: str) -> None:
        kind, names = read_nudge(line)
        if kind == "ready":
            self.mailbox.nudged = True
            self.mailbox.learn(names)
        elif kind == "leave" and self.name in names:
            self._over = True
            self.mailbox.wake()
            if self.readings:
                self.readings.processes.interrupt()

    def _has_worked(self) -> bool:
        seconds = working_seconds(self._thread) + (self.readings.processes.seconds() if self.readings else 0)
        before, self._worked_seconds = self._worked_seconds, seconds
        return self._worked_seconds != before and not self.mailbox.idle

    def _leave_without_master(self) -> None:
        """The channel stays open when the master is stopped or cut off. This thread never touches the disk."""
        heard, silent, lease = None, 0.0, LEASE_TIMEOUTS * self.job.timeout
        while not self.pulse.stopped.wait(self.pulse.interval):
            latest = self.pulse.heard.get(MASTER)
            heard, silent = latest, silent + self.pulse.interval if latest == heard else 0
            if silent >= lease:
                leave(1, f"Error: No sign of the master for {lease:g} seconds.\n")

    def _next_order(self, last: int) -> int:
        """0 once the master has said that the job is over, or has cleared its folder."""
        self.mailbox.idle = True
        with suppress(FileNotFoundError):
            for _ in self.mailbox.waiting():
                if self._over:
                    break
                if (number := newest_order(self.mailbox.ready())) > last:
                    return number
        return 0

    def _answer_for(self, number: int) -> None:
        """Obey the order, or tell the master why not."""
        try:
            self._obey(number)
        except SupersededError:
            pass
        except UnreadableError as error:
            Answer("damaged", str(error), error.name).write(self.mailbox, number, self.name)
        except StateLostError:
            Answer("stateless").write(self.mailbox, number, self.name)
        except Exception as error:
            self._over = True
            if is_folder(self.exchange.steps):  # otherwise the master has finished
                with suppress(LdaClusterError):
                    Answer("failed", describe_failure(error)).write(self.mailbox, number, self.name)
                raise

    def _obey(self, number: int) -> None:
        def require_current(ready: dict[str, str], waited: float) -> None:
            if self._over or newest_order(ready) > number:
                raise SupersededError

        def read(index: int, name: str) -> Order:
            return Order.from_message(self.mailbox.transport.get(name, range(1))[0])

        (order,) = gather(self.mailbox, [order_subject(number)], read, self.job.timeout, require_current)
        self.mailbox.forget(order.outdates)
        if self.corpus is None and order.deals:
            from lda_cluster.cluster.reading_tasks import ReadingTasks

            self.readings = self.readings or ReadingTasks(self.mailbox, self.name, self.threads, self.job.timeout)
            self.readings.do(order, require_current)
            return
        if self.corpus is None:
            from lda_cluster.cluster.mounts import mount_problem

            answer = Answer("nudged" if self.mailbox.nudged else "listed", mount_problem(self.exchange.folder))
            answer.write(self.mailbox, number, self.name)
            return
        if self.tasks is None:
            engine = Engine(self.corpus, order.instruction_set, self.threads, Path(self.job.state_folder))
            self.tasks = Tasks(engine, self.mailbox, self.name, self.job.timeout)
        self.tasks.do(order, require_current)
