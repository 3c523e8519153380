"""The seam between the loop and a method: a run is a list of stages that hand on one chain."""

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


@dataclass(frozen=True)
class Turn:
    """One iteration, as a stage sees it."""

    run: Callable[[Step, Model], Statistics]  # fills in the step's number, seed and saved state
    seed: int  # particular to the run and the iteration
    age: int  # the iterations that this stage has done
    pinned: np.ndarray  # the topics that have seed words

    def apply(self, chain: Chain, *reports: Report) -> tuple[Chain, Statistics]:
        """Bring the blocks up to date with the chain, whose totals are then exact."""
        statistics = self.run(Step(updates=chain.pending, reports=(REPORT_TOTALS, *reports)), chain.model)
        model = replace(chain.model, totals=statistics.sums["counts_totals"])
        return replace(chain, model=model, pending=()), statistics


class Stage(Protocol):
    @property
    def name(self) -> str:
        """Different for each stage of a run."""
        ...

    @property
    def method(self) -> str:
        """Whose memory it needs: vem, gibbs, polya-urn or hdp."""
        ...

    @property
    def iterations(self) -> int:
        """At most."""
        ...

    def iterate(self, chain: Chain, turn: Turn) -> tuple[Chain, float]:
        """One pass over the documents. Returns the new chain and the objective, which is higher when better."""
        ...

    def converged(self, objectives: Sequence[float], topics: Sequence[int]) -> bool:
        """From the objective and the number of topics after each of this stage's iterations."""
        ...


@dataclass(frozen=True)
class Method:
    plan: Callable[[Settings, Corpus, int], list[Stage]]  # given the number of topics to start from
    finish: Callable[[Chain, Settings, Corpus], Chain] = lambda chain, settings, corpus: chain
    learns_topics: bool = False  # then --alpha is the total, and --topics only a start


def chosen[Value](value: Value | None, default: Value) -> Value:
    return default if value is None else value


def describe(stage: Stage) -> dict[str, Any]:
    """Its plain fields, for the run's record."""
    return {name: value for name, value in vars(stage).items() if isinstance(value, str | int | float | dict)}
