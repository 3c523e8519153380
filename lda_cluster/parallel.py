"""Threads for kernels that release the GIL."""

import os
from collections.abc import Callable, Generator, Iterable
from concurrent.futures import ThreadPoolExecutor
from functools import cache

POOL_NAME = "ldacluster"


def available_cores() -> int:
    """The cores that this process may use, which under a scheduler is fewer than the machine has."""
    cores = os.process_cpu_count() or 1
    # Slurm binds a job to its cores only where the site has set that up.
    return min(cores, int(os.environ.get("SLURM_CPUS_ON_NODE") or cores))


@cache
def _pool(threads: int, process_id: int) -> ThreadPoolExecutor:
    # Keyed by process, because a forked child inherits the pool without its threads.
    return ThreadPoolExecutor(threads, POOL_NAME)


def parallel_map[Item, Result](function: Callable[[Item], Result], items: Iterable[Item], threads: int) -> list[Result]:
    """`function` of each item, in order. It must not itself call `parallel_map` with several threads."""
    items = list(items)
    if threads == 1 or len(items) == 1:
        return [function(item) for item in items]
    pool = _pool(threads, os.getpid())
    try:
        return list(pool.map(function, items))
    except KeyboardInterrupt, SystemExit:
        # Interrupted as it starts a thread, a pool loses track of it, and Python would wait for it for ever at exit.
        _pool.cache_clear()
        pool.shutdown(wait=False, cancel_futures=True)
        raise


def map_ahead[Item, Result](
    function: Callable[[Item], Result],
    items: Iterable[Item],
    threads: int,
    ahead: int,
    interrupt: Callable[[], None] = lambda: None,
) -> Generator[Result]:
    """A lazy `map` whose threads work a bounded way ahead of the caller. `interrupt` ends their calls if it stops."""
    pool = ThreadPoolExecutor(threads)
    try:
        yield from pool.map(function, items, buffersize=ahead)
    except BaseException:
        interrupt()
        raise
    finally:
        pool.shutdown(cancel_futures=True)
