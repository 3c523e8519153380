"""An MPI rank other than the first: a worker for each job that the master starts, until the command ends."""

import faulthandler
import queue
import sys
import threading
from pathlib import Path
from typing import NoReturn

from lda_cluster.cluster.channel import Channel, leave
from lda_cluster.cluster.mpi import ALIVE_SECONDS, CLOSING_SECONDS, MASTER_RANK, Tag, World, world
from lda_cluster.cluster.mpi_transport import MpiTransport
from lda_cluster.cluster.worker import LEASE_TIMEOUTS, Worker, describe_failure
from lda_cluster.parallel import available_cores
from lda_cluster.store.exchange import Exchange
from lda_cluster.store.messages import from_message, to_message


class MpiChannel(Channel):
    tells_of_life = True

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


def _work(ranks: World, folders: queue.SimpleQueue[str], threads: int, timeout: float) -> None:
    while True:
        folder = folders.get()
        channel, transport = MpiChannel(ranks, folder), MpiTransport(ranks, folder, timeout)
        try:
            Worker(Exchange(Path(folder)), str(ranks.rank), threads, channel, transport).serve()
        except Exception as error:
            channel.send(describe_failure(error))


def serve_jobs(threads: int | None, timeout: float) -> NoReturn:
    """The work has a thread of its own, so that a task which nobody needs any more cannot hold up the end."""
    faulthandler.enable()
    ranks, ended, folders, lease = world(), threading.Event(), queue.SimpleQueue[str](), LEASE_TIMEOUTS * timeout
    ranks.handlers[Tag.START] = lambda rank, message: folders.put(from_message(message))
    ranks.handlers[Tag.END] = lambda rank, message: ended.set()
    ranks.start()
    threads = threads or max(1, available_cores() // ranks.workers_on_these_cores)
    threading.Thread(target=_work, args=(ranks, folders, threads, timeout), daemon=True).start()
    # srun, unlike mpirun, lets the other ranks run on when the first dies.
    while not ended.wait(ALIVE_SECONDS):
        if ranks.silent_seconds(MASTER_RANK) > lease:
            leave(1, f"Error: No sign of the master for {lease:g} seconds.\n")
    ranks.close()
    # MPICH takes leave of mpirun only in an ordinary exit, and that waits for threads which may be stuck.
    overdue = threading.Timer(CLOSING_SECONDS, leave, [0])
    overdue.daemon = True
    overdue.start()
    sys.exit(0)
