"""The master's side of reading input on workers. It keeps a few tasks queued for each, and takes results in order."""

from collections import deque
from collections.abc import Buffer, Generator, Iterable
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING

from lda_cluster.cluster.placement import Placement
from lda_cluster.errors import LdaClusterError
from lda_cluster.ingest.spreading import TASKS_AHEAD, Readers
from lda_cluster.progress import log
from lda_cluster.store.files import private_scratch_folder

if TYPE_CHECKING:
    from lda_cluster.cluster.pool import WorkerPool


def readers_for(placement: Placement, scratch: Path) -> Readers:
    """Workers must be able to reach `scratch`. They start only if the input has several pieces."""
    resolved = placement.resolved()
    # Workers that are started by hand look for a run folder, which does not exist yet.
    if resolved.launcher in (None, "manual"):
        return Readers(placement.threads)
    return Readers(workers=partial(_results_of_workers, resolved, scratch))


def readers_beside(placement: Placement, out: Path) -> Readers:
    """The readers for a new corpus. Their scratch folder lies beside it, on the disk that the workers share."""
    return readers_for(placement, Path(f"{out.resolve()}.reading"))


def _results_of_workers(placement: Placement, scratch: Path, tasks: Iterable[bytes]) -> Generator[Buffer]:
    from lda_cluster.cluster.pool import count_workers, start_pool
    from lda_cluster.store.exchange import Job

    with (
        private_scratch_folder(scratch) as folder,
        start_pool(placement, folder / "exchange", Job(placement.worker_timeout)) as pool,
    ):
        log.info("%s reading, by the %s launcher.", count_workers(len(pool.available())), placement.launcher)
        yield from _results(pool, tasks)


def _results(pool: WorkerPool, tasks: Iterable[bytes]) -> Generator[Buffer]:
    from lda_cluster.cluster.dispatch import Dispatcher
    from lda_cluster.cluster.orders import ReadTask
    from lda_cluster.mapping.runner import StateLostError
    from lda_cluster.store.exchange import file_name

    dispatcher, transport = Dispatcher(pool, ""), pool.tracker.transport
    waiting, pending = enumerate(tasks, 1), deque[ReadTask]()
    while True:
        threads = {worker: pool.members[worker].registration.threads for worker in pool.available()}
        busy, new_inputs = dispatcher.unfinished(), []
        while len(pending) < TASKS_AHEAD * sum(threads.values()) and (numbered := next(waiting, None)):
            task_set, worker = ReadTask(numbered[0]), min(threads, key=lambda name: busy[name] / threads[name])
            task_set.workers[task_set.maps[0]] = worker
            busy[worker] += 1
            pool.tracker.put(file_name(task_set.inputs[0]), [numbered[1]], announce=False)
            pending.append(task_set)
            new_inputs += task_set.inputs
        if not pending:
            return
        if new_inputs:
            dispatcher.order(list(pending), new_inputs)
        task_set = pending.popleft()
        try:
            (result,) = dispatcher.collect(task_set.maps, lambda _, name: transport.get(name, range(1))[0])
        except StateLostError as error:
            raise LdaClusterError(f"Workers cannot read the files in {pool.exchange.folder}.") from error
        dispatcher.note_delays(task_set)
        pool.members[task_set.workers[task_set.maps[0]]].maps += 1
        transport.delete(file_name(task_set.inputs[0]))
        yield result
