"""An MPI rank other than the first: a worker for each job that the master starts, until the command ends."""

import faulthandler
import queue
import sys
import threading
from pathlib import Path
from typing import NoReturn

from lda_cluster.cluster import tuning
from lda_cluster.cluster.channel import Channel, exit_now
from lda_cluster.cluster.mpi import MASTER_RANK, Tag, World, world
from lda_cluster.cluster.mpi_transport import MpiTransport
from lda_cluster.cluster.worker import Worker, describe_failure
from lda_cluster.parallel import available_cores
from lda_cluster.store.exchange import Exchange
from lda_cluster.store.messages import from_message, to_message


class MpiChannel(Channel):
    has_heartbeat = True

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
    ranks, ended, folders, lease = world(), threading.Event(), queue.SimpleQueue[str](), tuning.LEASE_TIMEOUTS * timeout
    ranks.handlers[Tag.START] = lambda rank, message: folders.put(from_message(message))
    ranks.handlers[Tag.END] = lambda rank, message: ended.set()
    ranks.start()
    threads = threads or max(1, available_cores() // ranks.workers_on_these_cores)
    threading.Thread(target=_work, args=(ranks, folders, threads, timeout), daemon=True).start()
    # srun, unlike mpirun, lets the other ranks run on when the first dies.
    while not ended.wait(tuning.MPI_HEARTBEAT_SECONDS):
        if ranks.silent_seconds(MASTER_RANK) > lease:
            exit_now(1, f"Error: No heartbeat from the master for {lease:g} seconds.\n")
    ranks.close()
    # MPICH reports a clean end to mpirun only in an ordinary exit, which waits for threads that may be stuck.
    overdue = threading.Timer(tuning.MPI_FINALIZE_SECONDS, exit_now, [0])
    overdue.daemon = True
    overdue.start()
    sys.exit(0)
