"""An MPI rank other than the first: a worker for each job that the master starts, until the command ends."""

import faulthandler
import queue
import sys
import threading
import time
from pathlib import Path
from typing import NoReturn

from lda_cluster.cluster.channel import Channel, leave
from lda_cluster.cluster.mpi import ALIVE_SECONDS, MASTER_RANK, Tag, World, world
from lda_cluster.cluster.mpi_transport import MpiTransport
from lda_cluster.cluster.worker import LEASE_TIMEOUTS, Worker, describe_failure
from lda_cluster.parallel import available_cores
from lda_cluster.store.exchange import Exchange
from lda_cluster.store.messages import from_message, to_message


class MpiChannel(Channel):
    def __init__(self, ranks: World, job: str) -> None:
        super().__init__()
        self.ranks, self.job = ranks, job
        ranks.handlers[Tag.LINE] = self._receive

    def send(self, line: str) -> None:
        self.ranks.send(MASTER_RANK, Tag.LINE, to_message([self.job, line]))

    def _receive(self, rank: int, message: memoryview) -> None:
        job, line = from_message(message)
        if job == self.job:
            self.listener(line)


def _leave_without_master(alive: threading.Event, lease: float) -> None:
    """srun, unlike mpirun, lets the other ranks run on when the first dies."""
    missed = 0
    while missed * ALIVE_SECONDS < lease:
        time.sleep(ALIVE_SECONDS)
        missed = 0 if alive.is_set() else missed + 1
        alive.clear()
    leave(1, f"Error: No sign of the master for {lease:g} seconds.\n")


def serve_jobs(threads: int | None, timeout: float) -> NoReturn:
    faulthandler.enable()
    ranks, alive, folders = world(), threading.Event(), queue.SimpleQueue[str]()
    ranks.handlers[Tag.ALIVE] = lambda rank, message: alive.set()
    ranks.handlers[Tag.START] = lambda rank, message: folders.put(from_message(message))
    ranks.handlers[Tag.END] = lambda rank, message: folders.put("")
    ranks.start()
    threading.Thread(target=_leave_without_master, args=(alive, LEASE_TIMEOUTS * timeout), daemon=True).start()
    threads = threads or max(1, available_cores() // ranks.workers_on_these_cores)
    while folder := folders.get():
        channel, transport = MpiChannel(ranks, folder), MpiTransport(ranks, folder, timeout)
        try:
            Worker(Exchange(Path(folder)), str(ranks.rank), threads, channel, transport).serve()
        except Exception as error:
            channel.send(describe_failure(error))
    sys.exit(0)
