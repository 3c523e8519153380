"""The stages that all samplers are made of."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field, replace
from functools import partial
from typing import Any

import numpy as np

from lda_cluster.core.blocks import Block
from lda_cluster.core.chain import Chain
from lda_cluster.core.model import Model
from lda_cluster.core.rows import add_rows
from lda_cluster.core.statistics import Statistics
from lda_cluster.errors import InputError
from lda_cluster.kernels import likelihood
from lda_cluster.methods import tuning
from lda_cluster.methods.regrouping.merging import report_pair_gains
from lda_cluster.methods.regrouping.regroup import scales_to
from lda_cluster.methods.samplers.eta import learn_eta, report_cell_counts
from lda_cluster.methods.samplers.histogram import Histogram
from lda_cluster.methods.settings import Settings
from lda_cluster.methods.special import log_gamma
from lda_cluster.methods.stage import Iteration, Stage
from lda_cluster.methods.step import Step, Update, block_function
from lda_cluster.methods.updates import TAKE_MAPPED
from lda_cluster.store.corpus import Corpus

LONGEST_DOCUMENT = 2**24  # a document's counts are float32

Draw = Callable[[Model, Iteration], Model]
LearnAlpha = Callable[[np.ndarray, Histogram, Iteration], np.ndarray]


def why_not_sampled(settings: Settings, corpus: Corpus) -> str | None:
    """The end of a sentence that says why the samplers cannot be used, or None if they can."""
    if not all(shard.whole_counts for shard in corpus.manifest.shards):
        return "needs whole counts, and this corpus has fractional weights"
    if corpus.longest_document > LONGEST_DOCUMENT:
        return f"takes documents of up to {LONGEST_DOCUMENT:,} tokens, and this corpus has a longer one"
    return "needs --eta of at least 1e-9" if settings.fixed_eta < 1e-9 else None


def require_samplable(settings: Settings, corpus: Corpus) -> None:
    if reason := why_not_sampled(settings, corpus):
        raise InputError(f"--method {settings.method} {reason}. Use --method vem.")


@block_function
def report_likelihood(block: Block, eta: float) -> Statistics:
    return Statistics(sums={"cells": np.array(likelihood.sum_of_cells(block.counts, eta))})


def log_likelihood_of_words(model: Model, statistics: Statistics) -> float:
    """log P(words | topics of all tokens, η), for whole counts."""
    prior_mass = model.n_words * model.eta
    totals = (log_gamma(prior_mass + model.totals) - log_gamma(prior_mass)).sum()
    return float(statistics.sums["cells"] * likelihood.UNIT - totals)


@block_function
def add_to_sum(block: Block) -> Block:
    parts = [block.counts] if block.summed is None else [block.summed, block.counts]
    width = max(part.width for part in parts)  # the HDP's varies
    return replace(block, summed=add_rows([replace(part, width=width) for part in parts]))


@block_function
def take_sum(block: Block) -> Block:
    assert block.summed is not None
    return Block(block.first, block.summed)


def _resized(values: np.ndarray, length: int) -> np.ndarray:
    """The values, cut or padded with zeros to this length."""
    return np.append(values[:length], np.zeros(max(0, length - len(values)), values.dtype))


def divide_iterations(cap: int, earlier: Sequence[Stage], *, first: int, last: int) -> tuple[int, int, int]:
    """Divide what the earlier stages leave of `cap` among three more.

    The first and the last get what they ask for, up to a third each. The one between them gets the rest.
    """
    left = cap - sum(stage.iterations for stage in earlier)
    first, last = min(first, left // 3), min(last, left // 3)
    return first, left - first - last, last


@dataclass(frozen=True)
class Sampling:
    """Draw Φ, sweep the tokens, and learn the priors.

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
    # The options of the first sweep, in which tokens get their first topics.
    start: dict[str, Any] = field(default_factory=lambda: {"sweeps": tuning.STARTING_SWEEPS})
    window: int = tuning.CONVERGENCE_WINDOW
    averaged: bool = False  # whether the stage ends in the mean of its samples
    learns_eta: bool = False  # then `eta` is only the least that a sweep uses
    smooths_evenly: bool = False  # whether η is in proportion to a topic's size, so that small ones do not shrink
    sharpening: float = 0.0  # its strength

    def iterate(self, chain: Chain, iteration: Iteration) -> tuple[Chain, float]:
        chain, objective, _ = self.sample(chain, iteration, (partial(add_to_sum),) if self.averaged else ())
        if not self.averaged or iteration.index + 1 < self.iterations:
            return chain, objective
        chain, _ = iteration.update_blocks(replace(chain, pending=(partial(take_sum),)))
        alpha = _resized(chain.model.alpha, chain.model.n_topics)
        return replace(chain, model=replace(chain.model, unit=1 / self.iterations, alpha=alpha)), objective

    def sample(
        self, chain: Chain, iteration: Iteration, updates: tuple[Update, ...] = (), *, pairs: bool = False
    ) -> tuple[Chain, float, Statistics]:
        """The new chain, its collapsed log-likelihood, and the sweep's statistics: with `pairs`, those for merging."""
        eta = max(self.eta, chain.model.eta) if self.learns_eta and chain.has_assignments else self.eta
        topics, reports = replace(chain.model, eta=eta), [partial(report_likelihood, eta=eta)]
        if pairs:
            reports.append(partial(report_pair_gains, eta=eta))
        if self.learns_eta:
            reports.append(partial(report_cell_counts))
        step = Step("sweep", updates=(TAKE_MAPPED, *updates), reports=tuple(reports))
        options: dict[str, Any] = {"pairs": pairs, "sharpening": self.sharpening}
        if self.smooths_evenly:
            options["scales"] = scales_to(topics.totals, np.ones(topics.n_topics))
        if not chain.has_assignments:
            step = replace(step, state="start", options=options | self.start)
        else:
            step = replace(step, state="continue", options=options | {"leave_out": self.draw is None})
            if self.draw is not None:
                topics, step = self.draw(topics, iteration), replace(step, reads="drawn")
        statistics = iteration.run(step, topics)
        histogram = Histogram.of(statistics.tables["histogram"])
        counted = replace(chain.model, totals=statistics.sums["totals"], unit=1.0, eta=eta)
        objective = histogram.log_likelihood(counted.alpha) + log_likelihood_of_words(counted, statistics)
        if self.learns_eta:
            counted = replace(counted, eta=learn_eta(counted, statistics.sums["cell_counts"]))
        # The HDP's α decides how many empty topics follow the ones in use.
        alpha = self.learn_alpha(counted.alpha, histogram, iteration)
        model = replace(counted, totals=_resized(counted.totals, len(alpha)), alpha=alpha)
        return replace(chain, model=model, has_assignments=True), objective, statistics

    def converged(self, objectives: Sequence[float], numbers_of_topics: Sequence[int]) -> bool:
        """Whether the trace now gains less than the tolerance, as a share of itself, in an iteration."""
        if self.averaged or not self.tolerance or len(objectives) < 2 * self.window:
            return False
        before, last = sum(objectives[-2 * self.window : -self.window]), sum(objectives[-self.window :])
        return last - before <= self.tolerance * self.window * abs(before)
