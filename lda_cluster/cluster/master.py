"""The master: a Mapper that deals spans to workers through files.

There is one way to recover. Whatever goes wrong with a map, the order is withdrawn, the documents are dealt afresh
among the workers that remain, and the map is repeated under a new number. So no late result can count.
"""

import time
from collections import Counter
from dataclasses import asdict
from functools import lru_cache
from itertools import accumulate, pairwise
from statistics import fmean

from lda_cluster.cluster.crew import Crew
from lda_cluster.cluster.gather import Costs, add_results, gather, plant_tree, timed
from lda_cluster.errors import DamagedFileError, LdaClusterError
from lda_cluster.mapping.mapper import StateLostError
from lda_cluster.methods.step import Step
from lda_cluster.progress import log
from lda_cluster.store.corpus import Corpus, Span
from lda_cluster.store.exchange import Order, Result
from lda_cluster.store.model import Model
from lda_cluster.store.statistics import Statistics

# A worker is late once it has taken this many times as long as half of the others did.
LATE_FACTOR = 3
# Errors with no finished map between them. By then the cause is the job or the disk, and not one host.
MOST_ERRORS = 3
# Between looks at the health of the workers that are still awaited.
CHECK_SECONDS = 0.02


class RepeatError(Exception):
    """This try at the map cannot finish."""


class Master:
    def __init__(self, corpus: Corpus, crew: Crew, instruction_set: str, threads: int) -> None:
        self.corpus, self.crew, self.exchange = corpus, crew, crew.exchange
        self.instruction_set, self.threads = instruction_set, threads
        self.costs: Counter[str] = Counter()
        self.last_costs: dict[str, dict[str, float]] = {}  # of the last map, by worker and for "master"
        self._number = 0
        self._errors = 0
        self._holders: dict[str, Span] = {}  # who has which token assignments in memory
        self._deal = lru_cache(4)(self._deal_spans)

    def map(self, step: Step, model: Model, span: Span | None = None) -> Statistics:
        while True:
            workers = self.crew.available()
            if step.movable:
                spans = self._deal(tuple(workers), span or (0, self.corpus.positions))
            elif self._holders and self._holders.keys() <= set(workers):
                spans = self._holders
            else:
                raise StateLostError
            if step.state != "none":
                self._holders = {}
            try:
                statistics = self._try(step, model, spans)
            except RepeatError:
                continue
            self._errors = 0
            if step.state != "none":
                self._holders = spans
            return statistics

    def _deal_spans(self, workers: tuple[str, ...], span: Span) -> dict[str, Span]:
        """In proportion to their threads. Where there are few documents, some get none."""
        shares = [0, *accumulate(self.crew.members[worker].hello.threads for worker in workers)]
        pieces = self.corpus.cut(shares[-1], span) or [span]
        edges = pairwise(-(-len(pieces) * share // shares[-1]) for share in shares)
        return {
            worker: (pieces[first][0], pieces[stop - 1][1])
            for worker, (first, stop) in zip(workers, edges, strict=True)
            if stop > first
        }

    def _try(self, step: Step, model: Model, spans: dict[str, Span]) -> Statistics:
        started = time.perf_counter()
        costs = Costs(float)
        children: dict[str, list[str]] = {}
        heads = plant_tree(list(spans), children)
        self._number += 1
        order = Order(self._number, asdict(step), self.instruction_set, spans, children, model)
        with timed(costs, "write"):
            costs["write_bytes"] = self.exchange.write_order(order)
        arrivals: dict[str, float] = {}
        checked = 0.0

        def watch(answers: dict[str, str], waited: float) -> None:
            nonlocal checked
            for worker, answer in answers.items():
                arrivals.setdefault(worker, waited)
                if answer != "result":
                    self._hear_trouble(worker, answer)
            if waited - checked > CHECK_SECONDS:
                checked = waited
                self._check_awaited(order, answers, arrivals, waited)

        try:
            results = gather(self.exchange, order, heads, self.crew.timeout, costs, watch)
        except DamagedFileError as error:
            self._count_error(str(error))
            log.warning("%s Repeating the step.", error)
            raise RepeatError from error
        with timed(costs, "add"):
            result = add_results(results, self.threads)
        for worker, lateness in _lateness(order, arrivals, 0).items():
            member = self.crew.members[worker]
            member.delay = member.delay + lateness if lateness else 0.0
            if member.delay > self.crew.timeout:
                self.crew.rest(worker)
        self._record(result, costs, time.perf_counter() - started)
        return result.statistics

    def _count_error(self, message: str) -> None:
        self._errors += 1
        if self._errors >= MOST_ERRORS:
            raise LdaClusterError(message)

    def _hear_trouble(self, worker: str, trouble: str) -> None:
        if trouble == "stateless":
            raise StateLostError
        try:
            message = self.exchange.read_trouble(self._number, worker, trouble)
        except DamagedFileError, OSError:
            message = "It failed, and its report cannot be read."
        self._count_error(f"On {self.crew.host(worker)}: {message}")
        if trouble == "failed":
            self.crew.dismissed[worker] = message
        else:
            log.warning("On %s: %s Repeating the step.", self.crew.host(worker), message)
        raise RepeatError

    def _check_awaited(self, order: Order, answers: dict[str, str], arrivals: dict[str, float], waited: float) -> None:
        awaited = order.spans.keys() - answers.keys()
        if any(self.crew.fault(worker) for worker in awaited):
            raise RepeatError
        lateness = _lateness(order, arrivals, waited)
        late = [w for w in awaited if self.crew.members[w].delay + lateness.get(w, 0) > self.crew.timeout]
        for worker in late:
            self.crew.rest(worker)
        if late:
            raise RepeatError

    def _record(self, result: Result, own: Costs, seconds: float) -> None:
        self.last_costs = {"master": own, **result.costs}
        for worker, costs in result.costs.items():
            member = self.crew.members[worker]
            member.maps += 1
            member.compute_seconds += costs["compute_seconds"]
        workers = result.costs.values()
        phases = {
            "master_write_seconds": own["write_seconds"],
            "worker_read_seconds": fmean(costs["read_seconds"] for costs in workers),
            "compute_seconds": fmean(costs["compute_seconds"] for costs in workers),
            "master_read_seconds": own["gather_seconds"] + own["add_seconds"],
        }
        sizes = {
            "model_bytes": own["write_bytes"],
            "master_read_bytes": own["gather_bytes"],
            "result_bytes": sum(costs.get("gather_bytes", 0) for costs in self.last_costs.values()),
        }
        self.costs.update(phases | sizes | {"wait_seconds": max(0, seconds - sum(phases.values()))})


def _lateness(order: Order, arrivals: dict[str, float], now: float) -> dict[str, float]:
    """How long each worker has been overdue. One that waits for a child's result is not to blame."""
    leaves = [worker for worker in order.spans if not order.children.get(worker)]
    times = sorted(arrivals[leaf] for leaf in leaves if leaf in arrivals)
    half = (len(leaves) + 1) // 2
    if len(times) < half:
        return {}
    allowed, lateness = LATE_FACTOR * times[half - 1], {}
    for worker in order.spans:
        ready = max((arrivals.get(child, now) for child in order.children.get(worker, [])), default=0)
        lateness[worker] = max(0.0, arrivals.get(worker, now) - ready - allowed)
    return lateness
