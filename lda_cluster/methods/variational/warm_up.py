"""The warm-up, with which every method starts: stepwise EM on mini-batches (Hoffman, Blei and Bach 2010).

One iteration is called a pass. It maps several mini-batches, and the model takes a step towards each one's counts.
α stays as it is. The warm-up adds two things to the published algorithm.

It scales every topic to the same size. Otherwise smoothing flattens the small ones, which then shrink and die.

It splits and merges topics, because EM gets stuck with two themes in one topic and another theme in two. A *round*
splits the largest topics, runs EM until their halves differ, and merges as many of the most alike topics. Each round
starts where the last one ends. With 10 passes and rounds of 2, for example:

    after pass   0   1       2   3              4   5       6   7   8   9
                     split       merge, split       merge
"""

import math
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from functools import partial
from typing import Any

import numpy as np

from lda_cluster.core.blocks import Block
from lda_cluster.core.chain import Chain
from lda_cluster.core.limits import MAX_TOPICS
from lda_cluster.core.model import Model
from lda_cluster.core.rows import add_rows
from lda_cluster.methods import tuning
from lda_cluster.methods.hashing import stream
from lda_cluster.methods.regrouping.merging import can_compare, commonest, report_rows, ward_costs, ward_places
from lda_cluster.methods.regrouping.regroup import keep_topics, move_topics, scale_topics, scales_to, split_topics
from lda_cluster.methods.settings import DEFAULT_ETA, Settings
from lda_cluster.methods.stage import Iteration, or_default
from lda_cluster.methods.start import mean_weight
from lda_cluster.methods.step import Step, block_function
from lda_cluster.methods.variational.estep import SUM_UNIT, count_unit
from lda_cluster.store.corpus import Corpus


@block_function
def blend(block: Block, old_weights: np.ndarray) -> Block:
    """Weigh each topic's old counts, and add the mini-batch's."""
    assert block.mapped is not None
    weights = [old_weights, np.ones(len(old_weights))]
    return Block(block.first, add_rows([replace(block.counts, width=block.mapped.width), block.mapped], weights))


@dataclass(frozen=True, eq=False)
class WarmUp:
    """The stage. Passes are numbered from 0, and -1 stands for none."""

    iterations: int
    batches: int  # that the corpus is divided into
    step_size: float
    estep: dict[str, Any]  # the E-step's options
    eta: float
    least_tokens: float = 0  # Rarer words are skipped.
    topics: int = 0  # the number to end with, or 0 if there are no rounds
    spare_topics: int = 0  # that each round adds by splitting, and takes away by merging
    first_split_pass: int = -1
    last_merge_pass: int = -1
    round_passes: int = 1  # from a split to its merge
    last_pass: int = -1  # after which the next stage takes over
    compared_words: np.ndarray = field(default_factory=lambda: np.empty(0, np.int64))
    name: str = "warm-up"
    method: str = "vem"

    @property
    def split_passes(self) -> range:
        """The passes after which topics are split."""
        return range(self.first_split_pass, self.last_merge_pass, self.round_passes)

    @property
    def merge_passes(self) -> range:
        """The passes after which topics are merged."""
        return range(self.first_split_pass + self.round_passes, self.last_merge_pass + 1, self.round_passes)

    def iterate(self, chain: Chain, iteration: Iteration) -> tuple[Chain, float]:
        first_topics = tuning.MOST_RANDOM_TOPICS + len(iteration.seeded_topics)
        if iteration.index == 0 and self.topics > first_topics:  # The first split makes the others.
            chain, _ = iteration.update_blocks(keep_topics(chain, np.arange(first_topics)))
        model, bound, sizes = self._run_pass(chain.model, iteration)
        chain = Chain(model, chain.origins)
        if iteration.index in self.merge_passes:
            chain, merged = self._merge_topics(chain, sizes, iteration)
            # A topic that has just been merged holds one theme, so it is the last to be split.
            sizes = np.where(merged, 0.0, chain.model.totals)
        if iteration.index in self.split_passes:
            chain = self._split_topics(chain, sizes, iteration)
        if iteration.index == self.last_pass:
            chain = scale_topics(chain, np.ones(len(sizes)))
        return chain, bound

    def _run_pass(self, model: Model, iteration: Iteration) -> tuple[Model, float, np.ndarray]:
        """The new model, the variational bound, and the size that the documents gave each topic."""
        least_tokens = 0 if len(iteration.seeded_topics) else self.least_tokens  # A seed word may be rare.
        step = Step("estep", batches=self.batches, shuffle=iteration.index, least_tokens=least_tokens)
        bound, sizes = 0, np.ones(model.n_topics)
        for batch in range(min(self.batches, tuning.MOST_BATCHES_IN_PASS)):
            model, sums = self._run_batch(model, replace(step, batch=batch), iteration)
            bound, sizes = bound + int(sums["bound"]), sizes + sums["totals"]
        return model, bound * SUM_UNIT, sizes

    def _run_batch(self, model: Model, step: Step, iteration: Iteration) -> tuple[Model, dict[str, np.ndarray]]:
        """Step towards one mini-batch's counts. The new totals ignore the blocks' rounding."""
        # Topics are scaled to one size where their rows are used, so that no update has to wait for the totals.
        scales = scales_to(model.totals, np.ones(model.n_topics))
        # In this unit, the batch's counts stand for the corpus times the step size, so they need no weight.
        unit = self.estep["unit"] * self.step_size * self.batches
        old_weights = (1 - self.step_size) * model.unit / unit * scales
        update = partial(blend, old_weights=old_weights)
        sums = iteration.run(replace(step, options=self.estep | {"scales": scales}, updates=(update,)), model).sums
        totals = np.rint(old_weights * model.totals + sums["totals"]).astype(np.int64)
        # The first model's large η fades at the same rate as its counts.
        return replace(model, totals=totals, unit=unit, eta=model.eta + self.step_size * (self.eta - model.eta)), sums

    def _split_topics(self, chain: Chain, sizes: np.ndarray, iteration: Iteration) -> Chain:
        """Split the largest topics, at most half of them at a time, until there are enough."""
        wanted = self.topics + self.spare_topics
        while len(sizes) < wanted:
            largest = np.sort(np.argsort(-sizes, kind="stable")[: min(wanted - len(sizes), (len(sizes) + 1) // 2)])
            chain = split_topics(chain, largest, stream(iteration.seed, len(sizes)))
            sizes[largest] /= 2
            sizes = np.append(sizes, sizes[largest])
        return chain

    def _merge_topics(self, chain: Chain, sizes: np.ndarray, iteration: Iteration) -> tuple[Chain, np.ndarray]:
        """The chain with its wanted number of topics, and whether each of them was merged from several."""
        chain, alpha = scale_topics(chain, sizes), chain.model.alpha[: self.topics]
        ranked = np.lexsort((-sizes, ~np.isin(np.arange(len(sizes)), iteration.seeded_topics)))
        most_merged = tuning.MOST_MERGED_TOPICS if can_compare(self.topics) else 0
        kept = np.sort(ranked[: self.topics + most_merged])
        chain, pinned = keep_topics(chain, kept), np.searchsorted(kept, iteration.seeded_topics)
        places = np.arange(len(kept))
        if len(kept) > self.topics:
            chain, reported = iteration.update_blocks(chain, partial(report_rows, words=self.compared_words))
            # Full sizes fit real text best, but can merge two small themes before the halves of a large one. Later
            # rounds mend that, by giving size less weight.
            weights = sizes[kept] if iteration.index == self.merge_passes[0] else np.sqrt(sizes[kept])
            costs = ward_costs(reported.tables["rows"], weights)
            places = ward_places(costs, weights, pinned, len(kept) - self.topics)
            chain = move_topics(chain, places, pinned)
        # A new topic that stays takes the place of a topic that was merged away.
        origins = chain.origins.copy()
        origins[origins < 0] = np.setdiff1d(np.arange(self.topics), origins)
        order = np.argsort(origins)
        chain = keep_topics(replace(chain, origins=origins), order)
        return replace(chain, model=replace(chain.model, alpha=alpha)), np.bincount(places)[order] > 1

    def converged(self, objectives: Sequence[float], numbers_of_topics: Sequence[int]) -> bool:
        return False


def most_warm_up_topics(corpus: Corpus) -> int:
    """The samplers skip the warm-up if they have more topics than this."""
    return min(tuning.MOST_WARM_UP_TOPICS, tuning.MOST_WARM_UP_CELLS // corpus.manifest.words)


def tokens_per_cell(corpus: Corpus, n_topics: int) -> float:
    return corpus.manifest.tokens / (n_topics * corpus.manifest.words)


def early_eta(settings: Settings, corpus: Corpus, n_topics: int, rule: tuple[float, float] = tuning.EARLY_ETA) -> float:
    """A larger η for the early stages, so that rare words do not stick to the first topic that they meet.

    It holds under --eta 0 too, since a mini-batch lacks most words.
    """
    factor, limit = rule
    return max(settings.fixed_eta, DEFAULT_ETA, min(limit, factor * math.sqrt(tokens_per_cell(corpus, n_topics))))


def _least_tokens(corpus: Corpus) -> float:
    counts = np.sort(corpus.vocabulary.token_counts[corpus.vocabulary.kept])
    return float(counts[np.searchsorted(np.cumsum(counts), tuning.RARE_TOKEN_SHARE * counts.sum())])


def _batches(corpus: Corpus, n_topics: int, fewest: int = 1) -> int:
    size = min(tuning.BATCH_DOCUMENTS_PER_TOPIC * n_topics, tuning.LARGEST_BATCH)
    return min(tuning.MOST_BATCHES, max(fewest, math.ceil(corpus.manifest.documents / size)))


def stepwise_em(settings: Settings, corpus: Corpus, n_topics: int, fewest_batches: int = 1) -> WarmUp:
    """The stage with no passes and no rounds yet."""
    batches = _batches(corpus, n_topics, fewest_batches)
    options = {
        "inner_iterations": tuning.WARM_UP_INNER_ITERATIONS,
        "tolerance": tuning.INNER_TOLERANCE,
        # Fractional weights can be far less than a token.
        "drop_below": tuning.WARM_UP_DROP_BELOW * min(1, mean_weight(corpus)),
        "unit": count_unit(corpus, DEFAULT_ETA),
    }
    step_size = tuning.STEP_SIZE if batches > tuning.FEW_BATCHES else tuning.LONG_STEP_SIZE
    return WarmUp(0, batches, step_size, options, early_eta(settings, corpus, n_topics))


def _fewest_passes(cheap_passes: float) -> int:
    if cheap_passes >= 2:
        return tuning.USUAL_PASSES
    return tuning.COSTLY_PASSES if cheap_passes >= 1 / 2 else tuning.VERY_COSTLY_PASSES


def _default_passes(batches: int, cheap_passes: float) -> int:
    """Few, large batches need more passes to make their steps. Those are allowed where they are cheap."""
    for_all_steps = tuning.MOST_WARM_UP_STEPS // min(batches, tuning.MOST_BATCHES_IN_PASS)
    allowed = max(_fewest_passes(cheap_passes), int(cheap_passes))
    return min(for_all_steps, allowed, tuning.MOST_WARM_UP_PASSES)


def _fewest_batches(corpus: Corpus, n_topics: int, passes: int, cheap_passes: float) -> int:
    """Where the passes make too few steps, smaller batches make more. With costly passes, their noise does harm."""
    if _fewest_passes(cheap_passes) < tuning.USUAL_PASSES:
        return 1
    for_enough_steps = math.ceil(tuning.FEWEST_WARM_UP_STEPS / max(passes, tuning.USUAL_PASSES))
    return min(for_enough_steps, corpus.manifest.documents // (tuning.FEWEST_BATCH_DOCUMENTS_PER_TOPIC * n_topics))


def _with_rounds(stage: WarmUp, corpus: Corpus, n_topics: int, cheap_passes: float) -> WarmUp:
    """Add the schedule for splitting and merging topics."""
    passes = stage.iterations
    first_split_pass = 1 if passes >= tuning.PASSES_FOR_LATER_SPLIT else 0
    passes_for_rounds = max(int(passes * tuning.ROUNDS_SHARE_OF_PASSES), passes - tuning.SETTLING_PASSES)
    round_passes = min(passes_for_rounds, math.ceil(tuning.STEPS_IN_ROUND / stage.batches))
    rounds = passes_for_rounds // round_passes
    is_cheap = int(cheap_passes) > tuning.USUAL_PASSES
    split_share = tuning.CHEAP_SPLIT_TOPIC_SHARE if is_cheap else tuning.SPLIT_TOPIC_SHARE
    return replace(
        stage,
        topics=n_topics,
        spare_topics=min(math.ceil(n_topics * split_share), n_topics // 2, MAX_TOPICS - n_topics),
        first_split_pass=first_split_pass,
        last_merge_pass=first_split_pass + rounds * round_passes,
        round_passes=round_passes,
        compared_words=commonest(corpus.vocabulary.token_counts[corpus.vocabulary.kept]),
    )


def warm_up(settings: Settings, corpus: Corpus, n_topics: int, cap: int) -> WarmUp:
    """Plan the stage. Of the run's `cap` iterations it takes at most half, or with --warmup, all but one."""
    cheap_passes = tuning.CHEAP_WORK / (n_topics * sum(shard.entries for shard in corpus.manifest.shards))
    default_passes = min(_default_passes(_batches(corpus, n_topics), cheap_passes), cap // 2)
    passes = min(or_default(settings.warmup, 0 if settings.init else default_passes), cap - 1)
    if settings.init:  # The topics are formed already, so they need no rounds and less smoothing.
        return replace(stepwise_em(settings, corpus, n_topics), iterations=passes, last_pass=passes - 1)
    stage = replace(
        stepwise_em(settings, corpus, n_topics, _fewest_batches(corpus, n_topics, default_passes, cheap_passes)),
        iterations=passes,
        last_pass=passes - 1,
        eta=early_eta(settings, corpus, n_topics, tuning.RANDOM_START_ETA),
        least_tokens=_least_tokens(corpus),
    )
    has_rounds = passes >= tuning.FEWEST_PASSES_FOR_ROUND and n_topics > 1
    return _with_rounds(stage, corpus, n_topics, cheap_passes) if has_rounds else stage
