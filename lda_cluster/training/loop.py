"""The training loop, which every method shares.

    for each stage of the method's plan:                            methods/stage.py
        until the stage has converged or used up its iterations:
            the stage runs one or more steps, each of which         methods/step.py
                maps the documents with the model fixed, and
                updates each block of words from the map's counts
            the stage learns the priors from the steps' sums
            the loop records the objective, and saves a checkpoint if one is due

A `Runner` carries out the steps, on threads or on workers, and holds the model's rows. If it loses any, the loop goes
back to the last checkpoint and repeats the iterations since then, which gives the same result.
"""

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
from lda_cluster.methods.hashing import stream
from lda_cluster.methods.seed_words import SeedWords
from lda_cluster.methods.stage import Iteration, Stage
from lda_cluster.methods.step import Step
from lda_cluster.progress import log
from lda_cluster.store.checkpoint import Checkpoint, Checkpoints

Trace = list[dict[str, Any]]  # a record of each iteration so far, as in progress.json


@dataclass
class Loop:
    stages: Sequence[Stage]
    runner: Runner
    checkpoints: Checkpoints
    seed: int
    checkpoint_seconds: float
    on_iteration: Callable[[Trace], None]
    seed_words: SeedWords = field(default_factory=SeedWords)

    def run(self, start: Callable[[], Model]) -> tuple[Chain, Trace]:
        """Train from the last checkpoint, or else from `start()`. The returned chain's model has all its rows."""
        while True:
            state, trace = self._load(start)
            try:
                chain = self._run_stages(state, trace)
                rows = replace(Rows.stacked(self.runner.counts()), width=chain.model.n_topics)
            except StateLostError:
                log.info("Part of the state was lost with a worker or a file. Going back to the last checkpoint.")
            else:
                return replace(chain, model=replace(chain.model, rows=rows)), trace

    def _load(self, start: Callable[[], Model]) -> tuple[Checkpoint, Trace]:
        """Give the runner the blocks to start from, and return the rest of the state."""
        if latest := self.checkpoints.latest():
            log.info("Resuming after iteration %d.", latest[0].iterations)
            self.runner.load(self.checkpoints.blocks(latest[0]))
            return latest
        model = start()
        self.runner.load(blocks_of(model.rows))
        return Checkpoint(Chain.starting_from(model.without_rows())), []

    def _run_stages(self, state: Checkpoint, trace: Trace) -> Chain:
        last_saved = time.monotonic()
        first_stage = [stage.name for stage in self.stages].index(trace[-1]["stage"]) if trace else 0
        for stage in self.stages[first_stage:]:
            records = [record for record in trace if record["stage"] == stage.name]
            objectives, topics = ([record[key] for record in records] for key in ("objective", "topics"))
            while len(objectives) < stage.iterations and not stage.converged(objectives, topics):
                due = time.monotonic() - last_saved >= self.checkpoint_seconds or self.runner.wants_checkpoint
                state = self._run_iteration(stage, state, len(objectives), trace, save=due)
                objectives.append(trace[-1]["objective"])
                topics.append(trace[-1]["topics"])
                if due:
                    self.checkpoints.save(state, trace)
                    last_saved = time.monotonic()
                self.on_iteration(trace)
        return state.chain

    def _run_iteration(self, stage: Stage, state: Checkpoint, index: int, trace: Trace, *, save: bool) -> Checkpoint:
        """Add one iteration to the trace, and return the state after it. With `save`, write that state's files."""
        number, started = state.iterations + 1, time.perf_counter()
        origins = state.chain.origins  # Each topic's place in the first model tells which have seed words.
        state_files: list[str] = []
        step_seconds = 0.0

        def run_step(step: Step, model: Model) -> Statistics:
            """Every step of the stage passes through here, so no method needs to know of checkpoints or seed words."""
            nonlocal step_seconds
            step_started = time.perf_counter()
            step = replace(step, number=number, seed=self.seed, saved_state=state.state_files, save_state=save)
            statistics = self.seed_words.run(lambda seeded: self.runner.run(seeded, model), step, origins)
            if step.map:
                state_files.extend(statistics.saved_files)
            step_seconds += time.perf_counter() - step_started
            return statistics

        iteration = Iteration(run_step, stream(self.seed, number), index, self.seed_words.places(origins))
        chain, objective = stage.iterate(state.chain, iteration)
        if chain.pending:  # The stage has split, merged or scaled topics.
            chain, _ = iteration.update_blocks(chain)
        block_files = sorted(run_step(Step(save_blocks=True), chain.model).saved_files) if save else []
        seconds = time.perf_counter() - started
        costs = self._take_costs() | {"priors_seconds": seconds - step_seconds}
        outcome = {"objective": objective, "topics": chain.model.n_topics}
        trace.append({"iteration": number, "stage": stage.name, "seconds": seconds, **outcome, "costs": costs})
        return Checkpoint(chain, number, state_files, block_files)

    def _take_costs(self) -> dict[str, float]:
        """The runner's seconds and bytes for each phase since the last call."""
        costs: dict[str, float] = {name: cost for name, cost in self.runner.costs.items() if not name.endswith("_cpu")}
        self.runner.costs.clear()
        return costs
