"""The master of workers that read the input. It takes their results in order, and keeps each a little work ahead."""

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
    from lda_cluster.cluster.crew import Crew


def readers_for(placement: Placement, scratch: Path) -> Readers:
    """Workers must be able to reach `scratch`. They start only if the input has several pieces."""
    resolved = placement.resolved()
    # Workers that are started by hand look for a run.
    if resolved.launcher in (None, "manual"):
        return Readers(placement.threads)
    return Readers(workers=partial(_results_of_workers, resolved, scratch))


def readers_beside(placement: Placement, out: Path) -> Readers:
    """For a new corpus, whose disk the workers share."""
    return readers_for(placement, Path(f"{out.resolve()}.reading"))


def _results_of_workers(placement: Placement, scratch: Path, tasks: Iterable[bytes]) -> Generator[Buffer]:
    from lda_cluster.cluster.crew import count_workers, start_crew
    from lda_cluster.store.exchange import Job

    with (
        private_scratch_folder(scratch) as folder,
        start_crew(placement, folder / "exchange", Job(placement.worker_timeout)) as crew,
    ):
        log.info("%s reading, by the %s launcher.", count_workers(len(crew.available())), placement.launcher)
        yield from _results(crew, tasks)


def _results(crew: Crew, tasks: Iterable[bytes]) -> Generator[Buffer]:
    from lda_cluster.cluster.dispatch import Dispatch
    from lda_cluster.cluster.orders import Reading
    from lda_cluster.mapping.runner import StateLostError
    from lda_cluster.store.exchange import file_name

    dispatch, transport = Dispatch(crew, ""), crew.mailbox.transport
    waiting, dealt = enumerate(tasks, 1), deque[Reading]()
    while True:
        threads = {worker: crew.members[worker].hello.threads for worker in crew.available()}
        busy, new_inputs = dispatch.unfinished(), []
        while len(dealt) < TASKS_AHEAD * sum(threads.values()) and (numbered := next(waiting, None)):
            deal, worker = Reading(numbered[0]), min(threads, key=lambda name: busy[name] / threads[name])
            deal.workers[deal.maps[0]] = worker
            busy[worker] += 1
            crew.mailbox.put(file_name(deal.inputs[0]), [numbered[1]], announce=False)
            dealt.append(deal)
            new_inputs += deal.inputs
        if not dealt:
            return
        if new_inputs:
            dispatch.order(list(dealt), new_inputs)
        deal = dealt.popleft()
        try:
            (result,) = dispatch.collect(deal.maps, lambda _, name: transport.get(name, range(1))[0])
        except StateLostError as error:
            raise LdaClusterError(f"Workers cannot read the files in {crew.exchange.folder}.") from error
        dispatch.note_delays(deal)
        crew.members[deal.workers[deal.maps[0]]].maps += 1
        transport.delete(file_name(deal.inputs[0]))
        yield result
