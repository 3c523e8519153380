"""The stages that all samplers are made of."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np

from lda_cluster.errors import InputError
from lda_cluster.methods.histogram import Histogram
from lda_cluster.methods.settings import Settings
from lda_cluster.methods.special import log_gamma
from lda_cluster.methods.stage import Turn
from lda_cluster.methods.step import Step
from lda_cluster.store.chain import Chain
from lda_cluster.store.corpus import Corpus
from lda_cluster.store.model import Model
from lda_cluster.store.rows import add_rows
from lda_cluster.store.statistics import Statistics

LONGEST_DOCUMENT = 2**24  # a document's counts are float32
AVERAGE_UNIT = 2.0**-8

Draw = Callable[[Model, int, int], Model]
LearnAlpha = Callable[[np.ndarray, Histogram, Turn], np.ndarray]


def why_not_sampled(settings: Settings, corpus: Corpus) -> str | None:
    if not all(shard.whole_counts for shard in corpus.manifest.shards):
        return "needs whole counts, and this corpus has fractional weights"
    if corpus.longest_document > LONGEST_DOCUMENT:
        return f"takes documents of up to {LONGEST_DOCUMENT:,} tokens, and this corpus has a longer one"
    return "needs --eta of at least 1e-9" if settings.eta < 1e-9 else None


def require_samplable(settings: Settings, corpus: Corpus) -> None:
    if reason := why_not_sampled(settings, corpus):
        raise InputError(f"--method {settings.method} {reason}. Use --method vem.")


def log_likelihood_of_words(model: Model) -> float:
    """log P(words | topics of all tokens, η), for whole counts."""
    counts, eta, tabled = model.rows.counts, model.eta, 1024
    frequencies = np.bincount(np.minimum(counts, tabled))[1:tabled]
    small = frequencies @ np.cumsum(np.log(eta + np.arange(len(frequencies))))
    large = (log_gamma(eta + counts[counts >= tabled]) - log_gamma(eta)).sum()
    prior_mass = model.n_words * eta
    return float(small + large - (log_gamma(prior_mass + model.totals) - log_gamma(prior_mass)).sum())


def shared_out(iterations: int, wishes: Sequence[int | None]) -> list[int]:
    """Each stage gets its wish, or at most an even share. The one without a wish gets the rest."""
    shares = [min(wish, iterations // len(wishes)) if wish else 0 for wish in wishes]
    shares[wishes.index(None)] = iterations - sum(shares)
    return shares


@dataclass(frozen=True)
class Sampling:
    """Draw Φ, sweep the tokens, and learn α.

    Without `draw`, Φ is its mean with each token left out of its own draw. That is the collapsed sampler on counts
    one sweep old: not exact, but it mixes far faster, which is what a burn-in needs.
    """

    name: str
    method: str
    iterations: int
    tolerance: float
    eta: float
    learn_alpha: LearnAlpha
    draw: Draw | None = None
    start: dict[str, Any] = field(default_factory=lambda: {"sweeps": 2})  # how tokens get their first topics
    window: int = 10  # iterations over which the noisy trace is averaged
    averaged: bool = False  # whether the stage ends in the mean of its samples

    def iterate(self, chain: Chain, turn: Turn) -> tuple[Chain, float]:
        chain, objective, _ = self.sample(chain, turn)
        if not self.averaged:
            return chain, objective
        rows, threads = chain.model.rows, turn.workspace.threads
        summed = rows
        if chain.summed is not None:
            width = max(rows.width, chain.summed.width)  # the HDP's varies
            summed = add_rows([replace(part, width=width) for part in (chain.summed, rows)], threads=threads)
        if turn.age + 1 < self.iterations:
            return replace(chain, summed=summed), objective
        mean = add_rows([summed], [1 / (self.iterations * AVERAGE_UNIT)], threads)
        alpha = np.pad(chain.model.alpha, (0, mean.width - rows.width))
        return replace(chain, model=Model.of(mean, AVERAGE_UNIT, alpha, self.eta), summed=None), objective

    def sample(self, chain: Chain, turn: Turn, **options: Any) -> tuple[Chain, float, Statistics]:
        """The new chain, its collapsed log-likelihood, and the sweep's statistics."""
        topics = replace(chain.model, eta=self.eta)
        if not chain.has_assignments:
            step = Step("sweep", state="start", options=options | self.start)
        else:
            options |= {"leave_out": self.draw is None}
            step = Step("sweep", state="continue", options=options)
            if self.draw is not None:
                topics = self.draw(topics, turn.seed, turn.workspace.threads)
        statistics = turn.map(step, topics)
        histogram = Histogram.of(statistics.tables["histogram"])
        alpha = self.learn_alpha(chain.model.alpha, histogram, turn)
        counted = Model.of(statistics.tables["words"], 1.0, chain.model.alpha, self.eta)
        objective = histogram.log_likelihood(counted.alpha) + log_likelihood_of_words(counted)
        # The HDP's α decides how many empty topics follow the ones in use.
        totals = np.pad(counted.totals, (0, len(alpha)))[: len(alpha)]
        model = replace(counted, rows=replace(counted.rows, width=len(alpha)), totals=totals, alpha=alpha)
        return replace(chain, model=model, has_assignments=True), objective, statistics

    def converged(self, objectives: Sequence[float]) -> bool:
        """Whether the trace now gains less than the tolerance, as a share of itself, in an iteration."""
        if self.averaged or not self.tolerance or len(objectives) < 2 * self.window:
            return False
        before, last = sum(objectives[-2 * self.window : -self.window]), sum(objectives[-self.window :])
        return last - before <= self.tolerance * self.window * abs(before)
