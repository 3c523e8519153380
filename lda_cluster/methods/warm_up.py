"""The accelerated start that all methods share."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from lda_cluster.methods.estep import SUM_UNIT, count_unit
from lda_cluster.methods.merging import ward_costs
from lda_cluster.methods.regroup import keep, merge, split
from lda_cluster.methods.settings import Settings
from lda_cluster.methods.stage import Turn, chosen
from lda_cluster.methods.step import Step
from lda_cluster.store.chain import Chain
from lda_cluster.store.corpus import Corpus
from lda_cluster.store.model import Model
from lda_cluster.store.rows import add_rows

DOCUMENTS_PER_TOPIC = 110  # in a mini-batch: with fewer, its noise outweighs the extra steps
MOST_BATCHES = 32
STEPS = 50
SWEEPS = 10
PASSES = 8
CHEAP_WORK = 10**9  # entries × topics × passes
SPARE, MOST_SPARE = 0.28, 64


@dataclass(frozen=True)
class WarmUp:
    """Stepwise EM: the model moves after each mini-batch (Hoffman, Blei and Bach 2010). α stays as it is.

    Every topic is scaled to the same size. Otherwise smoothing flattens the small ones, which then shrink and die.
    EM also gets stuck with two themes in one topic and another theme in two. So the largest topics are split early
    on, and as many of the most alike are merged later.
    """

    iterations: int
    batches: int
    step_size: float
    estep: dict[str, Any]
    eta: float
    spare_topics: int = 0
    name: str = "warm-up"
    method: str = "vem"

    def iterate(self, chain: Chain, turn: Turn) -> tuple[Chain, float]:
        model, unit, bound, sizes = chain.model, self.estep["unit"], 0, np.ones(chain.model.n_topics)
        for batch in range(self.batches):
            step = Step("estep", options=self.estep, batch=batch, batches=self.batches, shuffle=turn.age)
            statistics = turn.map(step, model)
            bound += int(statistics.sums["bound"])
            if statistics.sums["documents"]:
                counts = statistics.tables["words"]
                weights = np.array([(1 - self.step_size) * model.unit / unit, self.step_size * self.batches])
                totals = counts.column_sums()
                blended, sizes = weights[0] * model.totals + weights[1] * totals + 1, sizes + totals
                rows = add_rows(
                    [model.rows, counts], np.outer(weights, blended.mean() / blended), turn.workspace.threads
                )
                # The start's heavy smoothing fades with the rest of it.
                model = Model.of(rows, unit, model.alpha, model.eta + self.step_size * (self.eta - model.eta))
        chain = Chain(model, chain.origins)
        if self.spare_topics and turn.age == self.iterations // 9:
            chain = split(chain, np.argsort(-sizes, kind="stable")[: self.spare_topics], turn.seed)
        elif self.spare_topics and turn.age == max(1, self.iterations * 2 // 5):
            chain = self._merge_back(chain, sizes, turn)
        return chain, bound * SUM_UNIT

    def _merge_back(self, chain: Chain, sizes: np.ndarray, turn: Turn) -> Chain:
        alpha = chain.model.alpha[: -self.spare_topics]
        rows = add_rows([chain.model.rows], [sizes / sizes.mean()])
        chain = replace(chain, model=Model.of(rows, chain.model.unit, chain.model.alpha, chain.model.eta))
        chain = merge(chain, ward_costs(chain.model, sizes), turn.pinned, self.spare_topics)
        # A twin that stays takes the place of a topic that was merged away.
        origins = chain.origins.copy()
        origins[origins < 0] = np.setdiff1d(np.arange(len(alpha)), origins)
        chain = keep(replace(chain, origins=origins), np.argsort(origins))
        return replace(chain, model=replace(chain.model, alpha=alpha))

    def converged(self, objectives: Sequence[float]) -> bool:
        return False


def fits_warm_up(corpus: Corpus) -> int:
    """The most topics that the samplers warm up with: EM holds a dense table, and its time grows with the topics."""
    return min(2000, 2**27 // corpus.manifest.words)


def loose_eta(settings: Settings, corpus: Corpus, n_topics: int) -> float:
    """Heavier smoothing for the start, so that rare words do not stick to the first topic that they meet.

    It holds under --eta 0 too, since a mini-batch lacks most words.
    """
    tokens_per_cell = corpus.manifest.tokens / (n_topics * corpus.manifest.words)
    return max(settings.eta, 0.01, 0.1 * min(1, math.sqrt(tokens_per_cell / 2)))


def stepwise_em(settings: Settings, corpus: Corpus, n_topics: int, passes: int) -> WarmUp:
    batches = min(MOST_BATCHES, math.ceil(corpus.manifest.documents / (DOCUMENTS_PER_TOPIC * n_topics)))
    options = {"max_sweeps": SWEEPS, "tolerance": 1e-3, "drop_below": 0.02, "unit": count_unit(corpus, 0.01)}
    return WarmUp(passes, batches, 0.7 if batches > 2 else 0.9, options, loose_eta(settings, corpus, n_topics))


def warm_up(settings: Settings, corpus: Corpus, n_topics: int, cap: int) -> WarmUp:
    """It leaves at least one of the `cap` iterations, and unless told otherwise, half."""
    stage = stepwise_em(settings, corpus, n_topics, 0)
    # Few, large batches need more passes to make their steps. Those are allowed where they are cheap.
    affordable = max(PASSES, CHEAP_WORK // (n_topics * sum(shard.entries for shard in corpus.manifest.shards)))
    usual = 0 if settings.init else min(max(3, STEPS // stage.batches), affordable, 24, cap // 2)
    passes = min(chosen(settings.warmup, usual), cap - 1)
    spare = 0 if settings.init or passes < 3 else min(math.ceil(n_topics * SPARE), n_topics // 2, MOST_SPARE)
    return replace(stage, iterations=passes, spare_topics=spare)
