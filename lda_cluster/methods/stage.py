"""What a method gives the training loop.

A `Method` plans a list of stages, such as a warm-up and then a sampler. The loop calls a stage's `iterate` until the
stage has converged or used up its iterations, and then goes on to the next. Each call takes a `Chain`, which is the
state of training, and returns the next one. It does its work by running one or more `Step`s.
"""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from typing import Any, Protocol

import numpy as np

from lda_cluster.core.chain import Chain
from lda_cluster.core.model import Model
from lda_cluster.core.statistics import Statistics
from lda_cluster.methods.settings import Settings
from lda_cluster.methods.step import Report, Step
from lda_cluster.methods.updates import REPORT_TOTALS
from lda_cluster.store.corpus import Corpus

# Fields and options that run.json records under another name. A run resumes only if its recorded plan is unchanged.
RECORDED_NAMES = {
    "first_split_pass": "split_age",
    "last_merge_pass": "merge_age",
    "last_pass": "last_age",
    "inner_iterations": "max_sweeps",
}


@dataclass(frozen=True)
class Iteration:
    """What the loop gives a stage for one iteration."""

    run: Callable[[Step, Model], Statistics]  # runs a step, on threads or on workers, and returns its sums
    seed: int  # different for each run and iteration
    index: int  # within the stage, from 0
    seeded_topics: np.ndarray  # the topics that have seed words, which must not be dropped or merged with each other

    def update_blocks(self, chain: Chain, *reports: Report) -> tuple[Chain, Statistics]:
        """Make the chain's pending changes to the blocks. Its totals are then exact."""
        statistics = self.run(Step(updates=chain.pending, reports=(REPORT_TOTALS, *reports)), chain.model)
        model = replace(chain.model, totals=statistics.sums["counts_totals"])
        return replace(chain, model=model, pending=()), statistics


class Stage(Protocol):
    @property
    def name(self) -> str:
        """The name in progress.json. No two stages of a run may share one."""
        ...

    @property
    def method(self) -> str:
        """The method whose memory it needs, for the check before training: vem, gibbs, polya-urn or hdp."""
        ...

    @property
    def iterations(self) -> int:
        """The most iterations that it may take."""
        ...

    def iterate(self, chain: Chain, iteration: Iteration) -> tuple[Chain, float]:
        """One pass over the documents. Returns the new chain and the objective, which is higher when better."""
        ...

    def converged(self, objectives: Sequence[float], numbers_of_topics: Sequence[int]) -> bool:
        """Whether to stop early, given the objective and the number of topics after each of its iterations so far."""
        ...


@dataclass(frozen=True)
class Method:
    """`plan` lists the stages, given the number of topics to start from. `finish` adjusts the last chain."""

    plan: Callable[[Settings, Corpus, int], list[Stage]]
    finish: Callable[[Chain, Settings, Corpus], Chain] = lambda chain, settings, corpus: chain
    learns_topics: bool = False  # Then --alpha is the total of α, and --topics only the number to start from.


def or_default[Value](value: Value | None, default: Value) -> Value:
    return default if value is None else value


def describe(stage: Stage) -> dict[str, Any]:
    """The stage's plain fields, as run.json records them."""
    return _recorded(vars(stage))


def _recorded(fields: dict[str, Any]) -> dict[str, Any]:
    return {
        RECORDED_NAMES.get(name, name): _recorded(value) if isinstance(value, dict) else value
        for name, value in fields.items()
        if isinstance(value, str | int | float | dict)
    }
