"""Choosing what runs the steps of a placement: threads, or a master with its workers."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from lda_cluster.cluster.placement import Placement
from lda_cluster.mapping.runner import Runner
from lda_cluster.parallel import available_cores
from lda_cluster.store.corpus import Corpus

FEWER_WORKERS = {
    "local": "No hosts are given, so this machine runs %s, one for each core, in place of %s.",
    "slurm": "This Slurm job has room for %s, in place of %s. With --launcher slurm, a larger job is submitted.",
    "mpi": "MPI has started the master and %s, in place of %s.",
}


@contextmanager
def open_runner(
    corpus: Corpus, placement: Placement, scratch: Path, state_folder: Path, instruction_set: str | None = None
) -> Iterator[Runner]:
    """Start a runner, and end its workers afterwards. The default instruction set is the best that all of them have."""
    from lda_cluster.kernels import choose_instruction_set, usable_instruction_sets

    threads, resolved = placement.threads or available_cores(), placement.resolved()
    own_set = choose_instruction_set(instruction_set)
    if resolved.launcher is None:
        from lda_cluster.mapping.engine import Engine
        from lda_cluster.mapping.threads import Threads

        yield Threads(Engine(corpus, own_set, threads, state_folder))
        return

    from lda_cluster.cluster.master import Master
    from lda_cluster.cluster.pool import count_workers, start_pool
    from lda_cluster.progress import log
    from lda_cluster.store.exchange import Job

    if resolved.nodes and resolved.nodes < (placement.nodes or 0):
        log.info(FEWER_WORKERS[resolved.launcher], count_workers(resolved.nodes), placement.nodes)
    if placement.worker_setup and resolved.launcher == "mpi":
        log.warning("The mpi launcher does not use --worker-setup. Run that command before mpirun.")
    if placement.hosts and resolved.launcher != "ssh":
        log.warning("The %s launcher does not use --hosts. To use them, give --launcher ssh.", resolved.launcher)
    where = str(corpus.folder), corpus.fingerprint, corpus.holdout, str(state_folder.resolve())
    with start_pool(resolved, scratch, Job(placement.worker_timeout, *where)) as pool:
        agreed = pool.agree_on_instruction_set(instruction_set, usable_instruction_sets())
        log.info("%s at work, by the %s launcher.", count_workers(len(pool.available())), resolved.launcher)
        yield Master(corpus, pool, agreed)
