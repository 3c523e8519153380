"""Messages between MPI ranks. They are plain bytes: mpi4py's pickling calls are never used."""

import atexit
import faulthandler
import os
import queue
import signal
import socket
import threading
import time
import traceback
from collections import Counter
from collections.abc import Buffer, Callable
from contextlib import suppress
from enum import IntEnum
from functools import cache
from typing import Any

import numpy as np
from xxhash import xxh3_64_intdigest as checksum

from lda_cluster.cluster import tuning
from lda_cluster.cluster.channel import exit_now
from lda_cluster.errors import InputError

MASTER_RANK = 0
STANDARD_ERROR = 2  # `sys.stderr` may have been replaced by something that is no file


class Tag(IntEnum):
    HEARTBEAT = 1  # between the master and each worker
    START = 2  # of a job
    END = 3  # of the command
    LINE = 4
    REQUEST = 5
    REPLY = 6


class World:
    """All ranks of the command. One thread makes the calls to MPI, and runs the handlers of what arrives."""

    def __init__(self, mpi: Any) -> None:
        self._mpi, self._communicator = mpi, mpi.COMM_WORLD.Dup()
        self.rank, self.size = self._communicator.Get_rank(), self._communicator.Get_size()
        self.handlers: dict[int, Callable[[int, memoryview], None]] = {}  # by tag; each is given the sender's rank
        self.broken = False  # whether a rank is lost
        self.workers_on_these_cores = self._count_neighbours()
        self._outbox: queue.SimpleQueue[tuple[int, Tag, Buffer]] = queue.SimpleQueue()
        self._closing = False
        self._missed: Counter[int] = Counter()  # by rank: the heartbeats that it has missed
        self._thread = threading.Thread(target=self._run, daemon=True)

    def start(self) -> None:
        """Call this once the handlers are in place."""
        self._thread.start()
        threading.Thread(target=self._send_heartbeats, daemon=True).start()

    def silent_seconds(self, rank: int) -> float:
        return self._missed[rank] * tuning.MPI_HEARTBEAT_SECONDS

    def send(self, rank: int, tag: Tag, data: Buffer = b"") -> None:
        self._outbox.put((rank, tag, data))

    def send_to_workers(self, tag: Tag, data: Buffer = b"") -> None:
        for rank in range(1, self.size):
            self.send(rank, tag, data)

    def _send_heartbeats(self) -> None:
        """This has its own thread, so that missed heartbeats are still counted while a call to MPI hangs."""
        others = range(1, self.size) if self.rank == MASTER_RANK else [MASTER_RANK]
        while not self._closing:
            self._missed.update(others)
            for rank in others:
                self.send(rank, Tag.HEARTBEAT)
            time.sleep(tuning.MPI_HEARTBEAT_SECONDS)

    def _count_neighbours(self) -> int:
        """How many workers share this rank's cores. mpirun may or may not have bound each rank to its own."""
        cores = sorted(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else []
        locations = np.empty(self.size, np.uint64)
        own = np.array([checksum(f"{socket.gethostname()} {cores}".encode())], np.uint64)
        self._communicator.Allgather(own, locations)
        return max(1, int(np.count_nonzero(locations[1:] == own)))

    def _run(self) -> None:
        try:
            self._exchange()
        except Exception:
            exit_now(1, f"MPI failed on {socket.gethostname()}:\n{traceback.format_exc()}")

    def _exchange(self) -> None:
        communicator, status, sending, barrier = self._communicator, self._mpi.Status(), list[Any](), None
        active = time.monotonic()
        while not (self._closing and self.broken) and not (barrier and barrier.Test()):
            pause = (time.monotonic() - active) * tuning.MPI_POLL_BACKOFF
            pause = min(tuning.MPI_MAX_POLL_SECONDS, max(tuning.MPI_MIN_POLL_SECONDS, pause))
            while message := communicator.Improbe(status=status):
                data = np.empty(status.Get_count(), np.uint8)
                message.Recv(data)
                self._missed[status.Get_source()] = 0
                if handler := self.handlers.get(status.Get_tag()):
                    handler(status.Get_source(), data.data)
                active = active if status.Get_tag() == Tag.HEARTBEAT else time.monotonic()
            with suppress(queue.Empty):
                while True:
                    rank, tag, outgoing = self._outbox.get(timeout=pause)
                    if not barrier:
                        sending.append(communicator.Isend(outgoing, rank, tag))
                    active, pause = active if tag == Tag.HEARTBEAT else time.monotonic(), 0
            sending = [request for request in sending if not request.Test()]
            if self._closing and self._outbox.empty() and not barrier:
                barrier = communicator.Ibarrier()

    def close(self) -> None:
        signal.alarm(tuning.MPI_FINALIZE_SECONDS)
        if self.rank == MASTER_RANK and not self.broken:
            self.send_to_workers(Tag.END)
        self._closing = True
        self._thread.join()
        if self.broken:
            self._communicator.Abort(1)
        self._mpi.Finalize()
        signal.alarm(0)


def _connect() -> World:
    try:
        import mpi4py

        mpi4py.rc.thread_level = "serialized"
        from mpi4py import MPI
    except (ImportError, RuntimeError) as error:
        raise InputError(
            "The mpi launcher needs mpi4py and an MPI library. Run: pip install mpi4py, and load your site's MPI "
            f"module. ({' '.join(str(error).split())})"
        ) from error
    if MPI.COMM_WORLD.Get_size() < 2:
        raise InputError(
            "The mpi launcher needs a rank for the master and one for each worker, but there is only one. "
            "Start it with `mpirun -n RANKS`, or with `srun --mpi=pmix` or `--mpi=pmi2`, as suits your MPI library."
        )
    return World(MPI)


@cache
def world() -> World:
    # MPI holds the interpreter's lock while it starts, so no thread of Python's could end a start that hangs.
    faulthandler.dump_traceback_later(tuning.MPI_START_SECONDS, exit=True, file=STANDARD_ERROR)
    try:
        started = _connect()
    finally:
        faulthandler.cancel_dump_traceback_later()
    if started.rank == MASTER_RANK:
        started.start()
        atexit.register(started.close)
    return started
