"""Variational EM for LDA (Blei, Ng and Jordan 2003; in parallel, Nallapati, Cohen and Lafferty 2007)."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any

from lda_cluster.methods.alpha import newton_alpha
from lda_cluster.methods.estep import SUM_UNIT
from lda_cluster.methods.settings import Settings
from lda_cluster.methods.special import digamma
from lda_cluster.methods.stage import Stage, Turn, chosen
from lda_cluster.methods.step import Step
from lda_cluster.store.chain import Chain
from lda_cluster.store.corpus import Corpus
from lda_cluster.store.model import Model
from lda_cluster.store.rows import add_rows


@dataclass(frozen=True)
class BatchEM:
    """The textbook algorithm."""

    iterations: int
    tolerance: float
    estep: dict[str, Any]
    alpha_mode: str
    eta: float
    name: str = "vem"
    method: str = "vem"

    def iterate(self, chain: Chain, turn: Turn) -> tuple[Chain, float]:
        statistics = turn.map(Step("estep", options=self.estep), chain.model)
        sums, alpha = statistics.sums, chain.model.alpha
        rises = sums["alpha"] * (SUM_UNIT / sums["documents"])
        mean_log_theta = (rises[:-1] + digamma(alpha)) - (rises[-1] + digamma(alpha.sum()))
        alpha = newton_alpha(alpha, mean_log_theta, self.alpha_mode)
        model = Model.of(statistics.tables["words"], self.estep["unit"], alpha, self.eta)
        return replace(chain, model=model), float(sums["bound"] * SUM_UNIT)

    def converged(self, objectives: Sequence[float]) -> bool:
        return len(objectives) > 2 and abs(objectives[-1] - objectives[-2]) < self.tolerance * abs(objectives[-2])


@dataclass(frozen=True)
class WarmUp:
    """Stepwise EM: the model moves after each mini-batch (Hoffman, Blei and Bach 2010). α stays as it is."""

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
                weights = [(1 - self.step_size) * model.unit / unit, self.step_size * self.batches]
                rows = add_rows([model.rows, statistics.tables["words"]], weights, turn.workspace.threads)
                model = Model.of(rows, unit, model.alpha, model.eta + self.step_size * (self.eta - model.eta))
        return replace(chain, model=model), bound * SUM_UNIT

    def converged(self, objectives: Sequence[float]) -> bool:
        return False


def count_unit(corpus: Corpus, eta: float) -> float:
    """What expected counts are rounded to: fine enough to vanish beside η and beside a typical word's weight."""
    entries = sum(shard.entries for shard in corpus.manifest.shards)
    # Without smoothing, a cell that is rounded to zero never returns.
    wanted = max(2.0**-30, min(eta / 2, 2.0**-8 * corpus.vocabulary.token_counts.sum() / entries, 2.0**-8))
    # All the tokens must fit 63 bits, also when a mini-batch stands for the corpus.
    return 2.0 ** math.floor(math.log2(max(wanted, corpus.manifest.tokens * 2.0**-56)))


def estep_options(settings: Settings, corpus: Corpus) -> dict[str, Any]:
    tolerance = chosen(settings.inner_tolerance, 0.0 if settings.inner_bound_tolerance else 1e-3)
    return {
        "max_sweeps": chosen(settings.inner_iterations, 20),
        "tolerance": tolerance,
        "bound_tolerance": settings.inner_bound_tolerance,
        # Without smoothing, a topic dropped from a document could lose a word for good.
        "drop_below": min(tolerance, 0.01) if settings.eta else 0.0,
        "unit": count_unit(corpus, settings.eta),
    }


def warm_up(passes: int, settings: Settings, corpus: Corpus) -> WarmUp:
    options = estep_options(settings, corpus)
    options |= {"max_sweeps": min(8, options["max_sweeps"]), "drop_below": 0.02, "unit": count_unit(corpus, 0.01)}
    batches = min(8, math.ceil(corpus.manifest.documents / 500))
    # Smoothed even under --eta 0: a mini-batch lacks most words.
    return WarmUp(passes, batches, 0.7, options, settings.eta or 0.01)


def plan(settings: Settings, corpus: Corpus, n_topics: int) -> list[Stage]:
    cap = chosen(settings.iterations, 200)
    passes = min(chosen(settings.warmup, 0 if settings.init else min(8, cap // 2)), cap - 1)
    tolerance = chosen(settings.tolerance, 1e-4)
    options, alpha_mode = estep_options(settings, corpus), chosen(settings.alpha_mode, "symmetric")
    return [warm_up(passes, settings, corpus), BatchEM(cap - passes, tolerance, options, alpha_mode, settings.eta)]
