"""Variational EM for LDA (Blei, Ng and Jordan 2003; in parallel, Nallapati, Cohen and Lafferty 2007)."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any

from lda_cluster.core.chain import Chain
from lda_cluster.errors import InputError
from lda_cluster.methods import tuning
from lda_cluster.methods.settings import Settings
from lda_cluster.methods.special import digamma
from lda_cluster.methods.stage import Iteration, Method, Stage, or_default
from lda_cluster.methods.start import mean_weight
from lda_cluster.methods.step import Step
from lda_cluster.methods.updates import TAKE_MAPPED
from lda_cluster.methods.variational.alpha import newton_alpha
from lda_cluster.methods.variational.estep import SUM_UNIT, count_unit
from lda_cluster.methods.variational.warm_up import early_eta, tokens_per_cell, warm_up
from lda_cluster.store.corpus import Corpus


@dataclass(frozen=True)
class BatchEM:
    """Each iteration is an E-step over all documents, whose expected counts become the topics. Then α is learned."""

    iterations: int
    tolerance: float
    estep: dict[str, Any]
    alpha_mode: str
    eta: float
    dead_gamma: float = 0.0  # A topic whose γ is under this is dropped from a document.
    name: str = "vem"
    method: str = "vem"

    def iterate(self, chain: Chain, iteration: Iteration) -> tuple[Chain, float]:
        alpha = chain.model.alpha
        options = self.estep | {"drop_below": max(self.estep["drop_below"], self.dead_gamma - float(alpha.max()))}
        sums = iteration.run(Step("estep", options=options, updates=(TAKE_MAPPED,)), chain.model).sums
        # The kernel sums ψ(γ) - ψ(α), since that is 0 for the topics that a document lacks.
        rises = sums["alpha"] * (SUM_UNIT / sums["documents"])
        mean_log_theta = (rises[:-1] + digamma(alpha)) - (rises[-1] + digamma(alpha.sum()))
        alpha = newton_alpha(alpha, mean_log_theta, self.alpha_mode)
        model = replace(chain.model, totals=sums["totals"], unit=self.estep["unit"], alpha=alpha, eta=self.eta)
        return replace(chain, model=model), float(sums["bound"] * SUM_UNIT)

    def converged(self, objectives: Sequence[float], numbers_of_topics: Sequence[int]) -> bool:
        return len(objectives) > 2 and abs(objectives[-1] - objectives[-2]) < self.tolerance * abs(objectives[-2])


def estep_options(settings: Settings, corpus: Corpus) -> dict[str, Any]:
    tolerance = or_default(settings.inner_tolerance, 0.0 if settings.inner_bound_tolerance else tuning.INNER_TOLERANCE)
    return {
        "inner_iterations": or_default(settings.inner_iterations, tuning.INNER_ITERATIONS),
        "tolerance": tolerance,
        "bound_tolerance": settings.inner_bound_tolerance,
        # Without smoothing, a topic dropped from a document could lose a word for good.
        "drop_below": min(tolerance, tuning.LARGEST_DROP_THRESHOLD) if settings.fixed_eta else 0.0,
        "unit": count_unit(corpus, settings.fixed_eta),
        "keep_totals": True,
    } | ({"token_tolerance": tuning.TOKEN_TOLERANCE} if settings.inner_tolerance is None else {})


def _require_enough_weight(settings: Settings, corpus: Corpus, n_topics: int) -> None:
    weight, smoothing = mean_weight(corpus), early_eta(settings, corpus, n_topics)
    if weight < 1 and tokens_per_cell(corpus, n_topics) < tuning.LEAST_WEIGHT_BESIDE_ETA * smoothing:
        raise InputError(
            f"The words of this corpus weigh {weight:.2g} on average, and LDA takes a weight for a number of tokens. "
            f"At this scale, smoothing would make {n_topics:,} topics all alike. Give word counts, or multiply the "
            f"weights by about {2 / weight:,.0f}."
        )


def plan(settings: Settings, corpus: Corpus, n_topics: int) -> list[Stage]:
    _require_enough_weight(settings, corpus, n_topics)
    cap = or_default(settings.iterations, tuning.EM_ITERATIONS)
    tolerance = or_default(settings.tolerance, tuning.STAGE_TOLERANCE)
    first = warm_up(settings, corpus, n_topics, cap)
    options, alpha_mode = estep_options(settings, corpus), or_default(settings.alpha_mode, "symmetric")
    drops = settings.inner_tolerance is None and options["drop_below"] and mean_weight(corpus) >= 1
    dead_gamma = tuning.DEAD_GAMMA if drops else 0.0
    return [first, BatchEM(cap - first.iterations, tolerance, options, alpha_mode, settings.fixed_eta, dead_gamma)]


VEM = Method(plan)
