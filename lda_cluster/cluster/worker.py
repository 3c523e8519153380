"""A worker: it does its tasks of each order, and lives no longer than its master."""

import os
import socket
import sys
import threading
import time
from contextlib import suppress
from pathlib import Path
from typing import NoReturn

from lda_cluster.cluster.gather import SHORTEST_PAUSE, UnreadableError, gather, polling
from lda_cluster.cluster.orders import Answer, Order, newest_order, order_subject
from lda_cluster.cluster.pulse import BEATS_IN_TIMEOUT, MASTER, Pulse
from lda_cluster.cluster.tasks import Tasks
from lda_cluster.errors import LdaClusterError
from lda_cluster.kernels import usable_instruction_sets
from lda_cluster.mapping.engine import Engine
from lda_cluster.mapping.runner import StateLostError
from lda_cluster.paths import is_folder
from lda_cluster.store.corpus import Corpus
from lda_cluster.store.exchange import ATTEMPT_PREFIX, Exchange, Hello, Job, attempts
from lda_cluster.version import VERSION

# Longer than the master waits for a worker, so that a stall of the disk which it sits out does not end them all.
LEASE_BEATS = 3 * BEATS_IN_TIMEOUT


class SupersededError(Exception):
    """There is a newer order. It repeats whatever is still wanted of this one."""


def _leave(status: int, message: str = "") -> NoReturn:
    """From any thread, and even while the main one is stuck in the filesystem."""
    with suppress(OSError):
        os.write(2, message.encode())
    os._exit(status)


def leave_with_stdin() -> None:
    """A launcher holds stdin open, so it ends the moment that the master does."""

    def watch() -> None:
        with suppress(OSError):
            while os.read(sys.stdin.fileno(), 4096):
                pass
        _leave(0)

    threading.Thread(target=watch, daemon=True).start()


def _leave_with_pulse(exchange: Exchange, name: str, timeout: float) -> None:
    """Stdin stays open when the master is stopped or cut off. The watchdog itself never touches the disk."""
    pulse = Pulse(exchange, name, timeout, lambda: None)

    def watch() -> None:
        heard, missed = None, 0
        while missed < LEASE_BEATS:
            time.sleep(pulse.interval)
            latest = pulse.heard.get(MASTER)
            heard, missed = latest, missed + 1 if latest == heard else 0
        _leave(1, f"Error: No sign of the master for {LEASE_BEATS * pulse.interval:g} seconds.\n")

    pulse.start()
    threading.Thread(target=watch, daemon=True).start()


def find_exchange(folder: Path, patience: float) -> Exchange:
    """The attempt that `folder` is, or the one in that run whose master is beating."""
    if folder.name.startswith(ATTEMPT_PREFIX):
        return Exchange(folder)
    first_heard: dict[Path, int] = {}
    waits = polling(0.1)
    while next(waits) < patience:
        for exchange in attempts(folder / "exchange"):
            with suppress(OSError, KeyError):
                beat = exchange.beats()[MASTER]
                if beat > first_heard.setdefault(exchange.folder, beat):
                    return exchange
    raise LdaClusterError(f"No master is at work on {folder}. Start one with: ldacluster train --launcher manual")


class Worker:
    def __init__(self, exchange: Exchange, name: str, threads: int) -> None:
        self.exchange, self.name, self.threads = exchange, name, threads
        try:
            self.job = exchange.job()
        except FileNotFoundError as error:
            raise LdaClusterError(
                f"It cannot see {exchange.folder}. The output folder must be on a disk that all hosts share."
            ) from error
        self.corpus = self._open_corpus(self.job)
        self.tasks: Tasks | None = None
        self.pause = SHORTEST_PAUSE

    @staticmethod
    def _open_corpus(job: Job) -> Corpus | None:
        if job.corpus is None:
            return None
        if not is_folder(job.corpus):
            raise LdaClusterError(f"It cannot see {job.corpus}. The corpus must be on a disk that all hosts share.")
        corpus = Corpus(Path(job.corpus), job.holdout)
        if corpus.fingerprint != job.fingerprint:
            raise LdaClusterError(f"The corpus that it sees at {job.corpus} is not the master's.")
        return corpus

    def serve(self) -> None:
        hello = Hello(socket.gethostname(), os.getpid(), VERSION, usable_instruction_sets(), self.threads)
        self.exchange.say_hello(self.name, hello)
        _leave_with_pulse(self.exchange, self.name, self.job.timeout)
        number = 0
        while number := self._next_order(number):
            try:
                self._obey(number)
            except SupersededError:
                pass
            except UnreadableError as error:
                Answer("damaged", str(error), error.name).write(self.exchange, number, self.name)
            except StateLostError:
                Answer("stateless").write(self.exchange, number, self.name)
            except Exception as error:
                if not is_folder(self.exchange.steps):  # the master has finished
                    return
                message = str(error) if isinstance(error, LdaClusterError | OSError) else repr(error)
                with suppress(LdaClusterError):
                    Answer("failed", message).write(self.exchange, number, self.name)
                raise

    def _next_order(self, last: int) -> int:
        """0 once the master has cleared its folder."""
        with suppress(FileNotFoundError):
            return next(new for _ in polling(self.pause) if (new := newest_order(self.exchange.listing())) > last)
        return 0

    def _obey(self, number: int) -> None:
        def require_current(listing: dict[str, str], waited: float) -> None:
            if newest_order(listing) > number:
                raise SupersededError

        def read(index: int, name: str) -> Order:
            return Order.from_message(self.exchange.get(name, range(1))[0])

        (order,) = gather(self.exchange, [order_subject(number)], read, self.job.timeout, require_current)
        self.pause = order.pause
        if self.corpus is None:
            Answer("ready").write(self.exchange, number, self.name)
            return
        if self.tasks is None:
            engine = Engine(self.corpus, order.instruction_set, self.threads, Path(self.job.state_folder))
            self.tasks = Tasks(engine, self.exchange, self.name, self.job.timeout)
        self.tasks.do(order, require_current)
