"""The accelerated start that all methods share."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from lda_cluster.methods.estep import SUM_UNIT, count_unit
from lda_cluster.methods.settings import Settings
from lda_cluster.methods.stage import Turn, chosen
from lda_cluster.methods.step import Step
from lda_cluster.store.chain import Chain
from lda_cluster.store.corpus import Corpus
from lda_cluster.store.model import Model
from lda_cluster.store.rows import add_rows

DOCUMENTS_PER_TOPIC = 135  # in a mini-batch: with fewer, its noise outweighs the extra steps
MOST_BATCHES = 32
STEPS = 48
SWEEPS = 10


@dataclass(frozen=True)
class WarmUp:
    """Stepwise EM: the model moves after each mini-batch (Hoffman, Blei and Bach 2010). α stays as it is.

    Every topic is scaled to the same size. Otherwise smoothing flattens the small ones, which then shrink and die.
    """

    iterations: int
    batches: int
    step_size: float
    estep: dict[str, Any]
    eta: float
    name: str = "warm-up"
    method: str = "vem"

    def iterate(self, chain: Chain, turn: Turn) -> tuple[Chain, float]:
        model, unit, bound = chain.model, self.estep["unit"], 0
        for batch in range(self.batches):
            step = Step("estep", options=self.estep, batch=batch, batches=self.batches, shuffle=turn.age)
            statistics = turn.map(step, model)
            bound += int(statistics.sums["bound"])
            if statistics.sums["documents"]:
                counts = statistics.tables["words"]
                weights = np.array([(1 - self.step_size) * model.unit / unit, self.step_size * self.batches])
                sizes = weights @ [model.totals, counts.column_sums()] + 1
                rows = add_rows([model.rows, counts], np.outer(weights, sizes.mean() / sizes), turn.workspace.threads)
                # The start's heavy smoothing fades with the rest of it.
                model = Model.of(rows, unit, model.alpha, model.eta + self.step_size * (self.eta - model.eta))
        return replace(chain, model=model), bound * SUM_UNIT

    def converged(self, objectives: Sequence[float]) -> bool:
        return False


def warm_up(settings: Settings, corpus: Corpus, n_topics: int, cap: int) -> WarmUp:
    """It leaves at least one of the `cap` iterations, and unless told otherwise, half."""
    batches = min(MOST_BATCHES, math.ceil(corpus.manifest.documents / (DOCUMENTS_PER_TOPIC * n_topics)))
    usual = 0 if settings.init else min(max(2, STEPS // batches), 8, cap // 2)
    options = {"max_sweeps": SWEEPS, "tolerance": 1e-3, "drop_below": 0.02, "unit": count_unit(corpus, 0.01)}
    step_size = 0.7 if batches > 2 else 0.9
    # Smoothed even under --eta 0, since a mini-batch lacks most words.
    return WarmUp(min(chosen(settings.warmup, usual), cap - 1), batches, step_size, options, max(settings.eta, 0.01))
