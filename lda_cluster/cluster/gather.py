"""Waiting for results and adding them up, as the master and the workers inside the tree both do."""

import time
from collections import defaultdict
from collections.abc import Callable, Iterator
from contextlib import contextmanager

from lda_cluster.errors import DamagedFileError
from lda_cluster.parallel import parallel_map
from lda_cluster.store.exchange import Exchange, Order, Result
from lda_cluster.store.statistics import add_statistics

# The most results that one process reads for a map, however many nodes there are.
FAN_IN = 10
SHORTEST_PAUSE, LONGEST_PAUSE = 0.0002, 0.25
# Looking overshoots a wait by this share of it at most.
PAUSE_SHARE = 1 / 32
# A file's name may show before its content does. It has this share of the timeout to become whole.
PATIENCE_SHARE = 1 / 4

Costs = defaultdict[str, float]


def polling(shortest_pause: float = SHORTEST_PAUSE) -> Iterator[float]:
    """Yield the seconds waited so far, often at first and then ever more rarely.

    Time for which this process stood still is left out: those that it waits for are not to blame.
    """
    waited = 0.0
    while True:
        before = time.monotonic()
        yield waited
        time.sleep(min(LONGEST_PAUSE, max(shortest_pause, waited * PAUSE_SHARE)))
        waited += min(time.monotonic() - before, 2 * LONGEST_PAUSE)


@contextmanager
def timed(costs: Costs, phase: str) -> Iterator[None]:
    """Add the phase's time on the clock, and its time on the processor."""
    clock, processor = time.perf_counter(), time.process_time()
    yield
    costs[f"{phase}_seconds"] += time.perf_counter() - clock
    costs[f"{phase}_cpu"] += time.process_time() - processor


def plant_tree(workers: list[str], children: dict[str, list[str]]) -> list[str]:
    """Return at most FAN_IN heads, and enter in `children` who adds whose result on the way to them."""
    if len(workers) <= FAN_IN:
        return workers
    groups = min(FAN_IN, -(-len(workers) // FAN_IN))
    heads = []
    for group in range(groups):
        head, *rest = workers[len(workers) * group // groups : len(workers) * (group + 1) // groups]
        children[head] = plant_tree(rest, children)
        heads.append(head)
    return heads


def gather(
    exchange: Exchange,
    order: Order,
    workers: list[str],
    timeout: float,
    costs: Costs,
    watch: Callable[[dict[str, str], float], None],
) -> list[Result]:
    """These workers' results. `watch` sees each listing with the seconds waited, and may end the wait by raising."""
    results: dict[str, Result] = {}
    first_tried: dict[str, float] = {}

    def read(worker: str) -> None:
        first = first_tried.setdefault(worker, time.monotonic())
        try:
            results[worker] = exchange.read_result(order, worker)
        except (DamagedFileError, OSError) as error:
            if time.monotonic() - first > timeout * PATIENCE_SHARE:
                raise DamagedFileError(str(error)) from error

    waits = polling()
    while len(results) < len(workers):
        waited, answers = next(waits), exchange.answers(order.number)
        watch(answers, waited)
        if ready := [worker for worker in workers if worker not in results and answers.get(worker) == "result"]:
            with timed(costs, "gather"):
                parallel_map(read, ready, FAN_IN if len(ready) > 1 else 1)
    costs["gather_bytes"] += sum(result.size for result in results.values())
    return [results[worker] for worker in workers]


def add_results(results: list[Result], threads: int) -> Result:
    return Result(
        add_statistics([result.statistics for result in results], threads),
        [span for result in results for span in result.spans],
        {worker: costs for result in results for worker, costs in result.costs.items()},
    )
