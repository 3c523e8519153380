"""The one loop: map over the documents with the model fixed, add the statistics, update the model."""

import time
from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import dataclass, field, replace
from typing import Any

from lda_cluster.errors import LdaClusterError
from lda_cluster.mapping.mapper import Mapper, StateLostError
from lda_cluster.methods.anchors import Anchors
from lda_cluster.methods.hashing import stream
from lda_cluster.methods.stage import Stage, Turn
from lda_cluster.methods.step import Step
from lda_cluster.methods.workspace import Workspace
from lda_cluster.progress import log
from lda_cluster.store.chain import Chain
from lda_cluster.store.checkpoint import Checkpoint, Checkpoints
from lda_cluster.store.model import Model
from lda_cluster.store.statistics import Statistics

Trace = list[dict[str, Any]]


@dataclass
class Loop:
    stages: Sequence[Stage]
    mapper: Mapper
    checkpoints: Checkpoints
    seed: int
    checkpoint_seconds: float
    on_iteration: Callable[[Trace], None]
    anchors: Anchors = field(default_factory=Anchors)

    def run(self, start: Chain) -> tuple[Chain, Trace]:
        """From the last checkpoint, or `start`, to the end. Where checkpoints fall has no effect on the result."""
        while True:
            saved, trace = self.checkpoints.latest() or (Checkpoint(start), [])
            if trace:
                log.info("Resuming after iteration %d.", len(trace))
            try:
                return self._run_from(saved, trace), trace
            except StateLostError:
                log.info("Token assignments were lost with a worker. Going back to the last checkpoint.")

    def _run_from(self, now: Checkpoint, trace: Trace) -> Chain:
        last_saved, saved_iterations = time.monotonic(), now.iterations
        first_stage = [stage.name for stage in self.stages].index(trace[-1]["stage"]) if trace else 0
        try:
            for stage in self.stages[first_stage:]:
                objectives = [record["objective"] for record in trace if record["stage"] == stage.name]
                while len(objectives) < stage.iterations and not stage.converged(objectives):
                    due = time.monotonic() - last_saved >= self.checkpoint_seconds
                    now = self._iterate(stage, now, len(objectives), trace, save=due)
                    objectives.append(trace[-1]["objective"])
                    if due:
                        self.checkpoints.save(now, trace)
                        last_saved, saved_iterations = time.monotonic(), now.iterations
                    self.on_iteration(trace)
        except KeyboardInterrupt, SystemExit, LdaClusterError:
            if now.iterations > saved_iterations and not now.chain.has_assignments:
                with suppress(LdaClusterError):  # the first error is the one to tell
                    self.checkpoints.save(now, trace[: now.iterations])
            raise
        return now.chain

    def _iterate(self, stage: Stage, now: Checkpoint, age: int, trace: Trace, *, save: bool) -> Checkpoint:
        number, started = now.iterations + 1, time.perf_counter()
        state_files: list[str] = []
        map_seconds = 0.0

        def map_step(step: Step, model: Model) -> Statistics:
            nonlocal map_seconds
            map_seconds -= time.perf_counter()
            step = replace(step, number=number, seed=self.seed, saved_state=now.state_files, save_state=save)
            statistics = self.mapper.map(step, model)
            state_files.extend(statistics.state_files)
            map_seconds += time.perf_counter()
            words = self.anchors.apply(statistics.tables["words"], now.chain.origins, least=1)
            return replace(statistics, tables=statistics.tables | {"words": words})

        workspace = Workspace(self.mapper.instruction_set, self.mapper.threads)
        turn = Turn(map_step, workspace, stream(self.seed, number), age, self.anchors.places(now.chain.origins))
        chain, objective = stage.iterate(now.chain, turn)
        seconds = time.perf_counter() - started
        costs = {"map_seconds": map_seconds, "update_seconds": seconds - map_seconds, **self.mapper.costs}
        self.mapper.costs.clear()
        trace.append(
            {"iteration": number, "stage": stage.name, "seconds": seconds, "objective": objective, "costs": costs}
        )
        return Checkpoint(chain, number, state_files)
