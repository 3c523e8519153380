"""The one loop: each iteration maps the documents with the model fixed, and then updates it, block by block."""

import time
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field, replace
from typing import Any

from lda_cluster.core.blocks import blocks_of
from lda_cluster.core.chain import Chain
from lda_cluster.core.model import Model
from lda_cluster.core.rows import Rows
from lda_cluster.core.statistics import Statistics
from lda_cluster.mapping.runner import Runner, StateLostError
from lda_cluster.methods.anchors import Anchors
from lda_cluster.methods.hashing import stream
from lda_cluster.methods.stage import Stage, Turn
from lda_cluster.methods.step import Step
from lda_cluster.progress import log
from lda_cluster.store.checkpoint import Checkpoint, Checkpoints

Trace = list[dict[str, Any]]


@dataclass
class Loop:
    stages: Sequence[Stage]
    runner: Runner
    checkpoints: Checkpoints
    seed: int
    checkpoint_seconds: float
    on_iteration: Callable[[Trace], None]
    anchors: Anchors = field(default_factory=Anchors)

    def run(self, start: Callable[[], Model]) -> tuple[Chain, Trace]:
        """From the last checkpoint, or the first model, to a chain that has its rows again.

        Where checkpoints fall has no effect on the result.
        """
        while True:
            now, trace = self._load(start)
            try:
                chain = self._run_from(now, trace)
                rows = replace(Rows.stacked(self.runner.counts()), width=chain.model.n_topics)
            except StateLostError:
                log.info("Part of the state was lost with a worker or a file. Going back to the last checkpoint.")
            else:
                return replace(chain, model=replace(chain.model, rows=rows)), trace

    def _load(self, start: Callable[[], Model]) -> tuple[Checkpoint, Trace]:
        if latest := self.checkpoints.latest():
            log.info("Resuming after iteration %d.", latest[0].iterations)
            self.runner.load(self.checkpoints.blocks(latest[0]))
            return latest
        model = start()
        self.runner.load(blocks_of(model.rows))
        return Checkpoint(Chain.starting_from(model.without_rows())), []

    def _run_from(self, now: Checkpoint, trace: Trace) -> Chain:
        last_saved = time.monotonic()
        first_stage = [stage.name for stage in self.stages].index(trace[-1]["stage"]) if trace else 0
        for stage in self.stages[first_stage:]:
            records = [record for record in trace if record["stage"] == stage.name]
            objectives, topics = ([record[key] for record in records] for key in ("objective", "topics"))
            while len(objectives) < stage.iterations and not stage.converged(objectives, topics):
                due = time.monotonic() - last_saved >= self.checkpoint_seconds or self.runner.wants_checkpoint
                now = self._iterate(stage, now, len(objectives), trace, save=due)
                objectives.append(trace[-1]["objective"])
                topics.append(trace[-1]["topics"])
                if due:
                    self.checkpoints.save(now, trace)
                    last_saved = time.monotonic()
                self.on_iteration(trace)
        return now.chain

    def _iterate(self, stage: Stage, now: Checkpoint, age: int, trace: Trace, *, save: bool) -> Checkpoint:
        number, started, origins = now.iterations + 1, time.perf_counter(), now.chain.origins
        state_files: list[str] = []
        step_seconds = 0.0

        def run(step: Step, model: Model) -> Statistics:
            nonlocal step_seconds
            step_seconds -= time.perf_counter()
            step = replace(step, number=number, seed=self.seed, saved_state=now.state_files, save_state=save)
            statistics = self.anchors.run(lambda anchored: self.runner.run(anchored, model), step, origins)
            if step.map:
                state_files.extend(statistics.saved_files)
            step_seconds += time.perf_counter()
            return statistics

        turn = Turn(run, stream(self.seed, number), age, self.anchors.places(origins))
        chain, objective = stage.iterate(now.chain, turn)
        if chain.pending:
            chain, _ = turn.apply(chain)
        block_files = sorted(run(Step(save_blocks=True), chain.model).saved_files) if save else []
        seconds = time.perf_counter() - started
        own = {"priors_seconds": seconds - step_seconds}
        costs = {name: cost for name, cost in self.runner.costs.items() if not name.endswith("_cpu")} | own
        self.runner.costs.clear()
        outcome = {"objective": objective, "topics": chain.model.n_topics}
        trace.append({"iteration": number, "stage": stage.name, "seconds": seconds, **outcome, "costs": costs})
        return Checkpoint(chain, number, state_files, block_files)
