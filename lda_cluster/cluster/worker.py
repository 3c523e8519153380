"""A worker: it maps its span of each order, adds its children's results, and lives no longer than its master."""

import os
import socket
import sys
import threading
import time
from contextlib import suppress
from pathlib import Path
from typing import NoReturn

from lda_cluster.cluster.gather import PATIENCE_SHARE, SHORTEST_PAUSE, Costs, add_results, gather, polling, timed
from lda_cluster.cluster.pulse import BEATS_IN_TIMEOUT, MASTER, Pulse
from lda_cluster.errors import DamagedFileError, LdaClusterError
from lda_cluster.kernels import usable_instruction_sets
from lda_cluster.mapping.engine import Engine
from lda_cluster.mapping.mapper import StateLostError
from lda_cluster.methods.step import Step
from lda_cluster.paths import is_folder
from lda_cluster.store.corpus import Corpus
from lda_cluster.store.exchange import ATTEMPT_PREFIX, Exchange, Hello, Job, Order, Result, attempts
from lda_cluster.store.statistics import Statistics
from lda_cluster.version import VERSION

# Longer than the master waits for a worker, so that a stall of the disk which it sits out does not end them all.
LEASE_BEATS = 3 * BEATS_IN_TIMEOUT
# What all idle workers together may ask of the file server.
LISTINGS_PER_SECOND = 30_000


class SupersededError(Exception):
    """The master has given up this order for a newer one."""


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
        self.engine: Engine | None = None
        self.pause = SHORTEST_PAUSE
        # Writing a result comes too late for its own figures, so they go with the next.
        self.costs = Costs(float)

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
        number, previous = 0, None
        while number := self._next_order(number):
            try:
                answer = self._answer(number)
            except SupersededError:
                continue
            except Exception as error:
                message = str(error) if isinstance(error, LdaClusterError | OSError) else repr(error)
                with suppress(LdaClusterError):
                    self.exchange.write_trouble(number, self.name, "failed", message)
                raise
            if previous:
                previous.unlink(missing_ok=True)
            previous = answer

    def _next_order(self, last: int) -> int:
        """0 once the master has cleared its folder."""
        with suppress(FileNotFoundError):
            return next(new for _ in polling(self.pause) if (new := self.exchange.newest_order()) > last)
        return 0

    def _answer(self, number: int) -> Path | None:
        try:
            with timed(self.costs, "read"):
                order = self._read_order(number)
        except DamagedFileError as error:
            return self.exchange.write_trouble(number, self.name, "damaged", str(error))
        self.pause = max(SHORTEST_PAUSE, len(order.spans) / LISTINGS_PER_SECOND)
        if self.name not in order.spans:
            self.costs.clear()
            return None
        try:
            results = [Result(self._map(order), [order.spans[self.name]])]
        except StateLostError:
            return self.exchange.write_trouble(number, self.name, "stateless", "")

        def watch(answers: dict[str, str], waited: float) -> None:
            if waited > self.job.timeout / BEATS_IN_TIMEOUT:
                self._check_current(number)

        try:
            children = order.children.get(self.name, [])
            results += gather(self.exchange, order, children, self.job.timeout, self.costs, watch)
        except DamagedFileError as error:
            return self.exchange.write_trouble(number, self.name, "damaged", str(error))
        with timed(self.costs, "add"):
            result = add_results(results, self.threads)
        result.costs[self.name], self.costs = dict(self.costs), Costs(float)
        with timed(self.costs, "write"):
            path = self.exchange.write_result(number, self.name, result)
        self.costs["write_bytes"] = path.stat().st_size
        return path

    def _check_current(self, number: int) -> None:
        if self.exchange.newest_order() != number:
            raise SupersededError

    def _read_order(self, number: int) -> Order:
        waits = polling(self.pause)
        while True:
            waited = next(waits)
            try:
                return self.exchange.read_order(number)
            except (DamagedFileError, OSError) as error:
                self._check_current(number)
                if waited > self.job.timeout * PATIENCE_SHARE:
                    raise DamagedFileError(str(error)) from error

    def _map(self, order: Order) -> Statistics:
        if self.corpus is None:
            return Statistics()
        self.engine = self.engine or Engine(
            self.corpus, order.instruction_set, self.threads, Path(self.job.state_folder)
        )
        spans = [order.spans[self.name]]
        with timed(self.costs, "compute"):
            words = self.engine.words_in(spans)
            self.costs["words"] = len(words)
            return self.engine.map_spans(Step(**order.step), order.model.restricted_to(words), spans, words)
