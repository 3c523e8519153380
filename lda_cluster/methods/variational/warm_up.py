"""The accelerated start that all methods share."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from functools import partial
from typing import Any

import numpy as np

from lda_cluster.core.blocks import Block
from lda_cluster.core.chain import Chain
from lda_cluster.core.model import Model
from lda_cluster.core.rows import MAX_TOPICS, add_rows
from lda_cluster.methods.hashing import stream
from lda_cluster.methods.regrouping.merging import MOST_COMPARED, commonest, report_rows, ward_costs, ward_places
from lda_cluster.methods.regrouping.regroup import keep, move, scale, scales_to, split
from lda_cluster.methods.settings import DEFAULT_ETA, Settings
from lda_cluster.methods.stage import Turn, chosen
from lda_cluster.methods.start import mean_weight
from lda_cluster.methods.step import Step, block_function
from lda_cluster.methods.variational.estep import SUM_UNIT, count_unit
from lda_cluster.store.corpus import Corpus

DOCUMENTS_PER_TOPIC = 110  # in a mini-batch: with fewer, its noise outweighs the extra steps
# Topics take about this many steps to form. To make them, a mini-batch may be as small as this.
FEWEST_STEPS, FEWEST_DOCUMENTS_PER_TOPIC = 30, 40
LARGEST_BATCH = 20_000  # documents, unless that would make more than MOST_BATCHES
MOST_BATCHES = 64
STEPS, MOST_STEPS_IN_PASS = 50, 10
SWEEPS = 10
# A topic with fewer expected tokens in a document is dropped from it, which is faster and gives a better perplexity.
DROP_BELOW = 0.4
PASSES, MOST_PASSES = 7, 24
CHEAP_WORK = 10**9  # entries × topics × passes
# Where one pass is over half of that work, or over twice it, these passes give the same perplexity on abstracts.
COSTLY_PASSES, FEWEST_PASSES = 5, 4
# Of the topics, the share that is split. Only a half reaches small topics that hold two themes, but it takes longer.
SPARE_SHARE, CHEAP_SPARE_SHARE = 0.3, 0.5
ROUND_STEPS = 12  # in fewer, the twins hardly differ yet, and are merged back
MOST_MERGED = 64  # spare topics; the smallest of the rest are dropped, as merging would spread their stray words
MOST_FIRST_TOPICS = 200
FEWEST_REGROUPED_PASSES = 3  # one before the split, one with the twins, and one after the merge
FEWEST_UNHURRIED_PASSES = 6  # with these, the first topics get a second pass
# The rounds take up to this share of the passes, or all but so many. Merged topics need the rest to settle.
SPLIT_SHARE, SETTLING_PASSES = 0.55, 6
RARE_SHARE = 0.02  # of all tokens


@block_function
def blend(block: Block, old_weights: np.ndarray) -> Block:
    assert block.mapped is not None
    weights = [old_weights, np.ones(len(old_weights))]
    return Block(block.first, add_rows([replace(block.counts, width=block.mapped.width), block.mapped], weights))


@dataclass(frozen=True, eq=False)
class WarmUp:
    """Stepwise EM: the model moves after each mini-batch (Hoffman, Blei and Bach 2010). α stays as it is.

    Every topic is scaled to the same size. Otherwise smoothing flattens the small ones, which then shrink and die.
    That is done where the rows are next used, so that their owners need not wait for the new totals.

    EM also gets stuck with two themes in one topic and another theme in two. So in each of a few rounds the
    largest topics are split, and some steps later as many of the most alike are merged. Very many topics are all made
    by splitting: from a random start, a good part of them would end as tiny topics of unrelated words.
    """

    iterations: int
    batches: int
    step_size: float
    estep: dict[str, Any]
    eta: float
    least_tokens: float = 0  # rarer words say little about a topic, and would be most of the model's rows
    topics: int = 0  # to end with, if any are to be split and merged
    spare_topics: int = 0  # that each round adds by splitting, and takes away by merging
    split_age: int = -1  # the passes done before the one that ends by starting the first round
    merge_age: int = -1  # the same for the end of the last round
    round_passes: int = 1
    last_age: int = -1  # the same for the pass that hands on to another stage
    compared_words: np.ndarray = field(default_factory=lambda: np.empty(0, np.int64))
    name: str = "warm-up"
    method: str = "vem"

    def iterate(self, chain: Chain, turn: Turn) -> tuple[Chain, float]:
        if turn.age == 0 and self.topics > (first := MOST_FIRST_TOPICS + len(turn.pinned)):
            chain, _ = turn.apply(keep(chain, np.arange(first)))
        model, bound, sizes = chain.model, 0, np.ones(chain.model.n_topics)
        # A seed word may be rare.
        step = Step(
            "estep", batches=self.batches, shuffle=turn.age, least_tokens=0 if len(turn.pinned) else self.least_tokens
        )
        for batch in range(min(self.batches, MOST_STEPS_IN_PASS)):
            model, sums = self._learn(model, replace(step, batch=batch), turn)
            bound, sizes = bound + int(sums["bound"]), sizes + sums["totals"]
        chain = Chain(model, chain.origins)
        if turn.age in range(self.split_age, self.merge_age + 1, self.round_passes):
            if turn.age > self.split_age:
                chain, merged = self._merge_back(chain, sizes, turn)
                # A topic that has just been merged holds one theme, so the others get their turn.
                sizes = np.where(merged, 0.0, chain.model.totals)
            if turn.age < self.merge_age:
                chain = self._split(chain, sizes, turn)
        elif turn.age == self.last_age:
            chain = scale(chain, np.ones(len(sizes)))
        return chain, bound * SUM_UNIT

    def _learn(self, model: Model, step: Step, turn: Turn) -> tuple[Model, dict[str, np.ndarray]]:
        """From one mini-batch. The totals ignore the blocks' rounding."""
        scales = scales_to(model.totals, np.ones(model.n_topics))
        # The model's unit is what the batch's stands for, since anything finer would only make its numbers longer.
        unit = self.estep["unit"] * self.step_size * self.batches
        old_weights = (1 - self.step_size) * model.unit / unit * scales
        update = partial(blend, old_weights=old_weights)
        sums = turn.run(replace(step, options=self.estep | {"scales": scales}, updates=(update,)), model).sums
        totals = np.rint(old_weights * model.totals + sums["totals"]).astype(np.int64)
        # The start's heavy smoothing fades with the rest of it.
        return replace(model, totals=totals, unit=unit, eta=model.eta + self.step_size * (self.eta - model.eta)), sums

    def _split(self, chain: Chain, sizes: np.ndarray, turn: Turn) -> Chain:
        wanted = self.topics + self.spare_topics
        while len(sizes) < wanted:
            largest = np.sort(np.argsort(-sizes, kind="stable")[: min(wanted - len(sizes), (len(sizes) + 1) // 2)])
            chain = split(chain, largest, stream(turn.seed, len(sizes)))
            sizes[largest] /= 2
            sizes = np.append(sizes, sizes[largest])
        return chain

    def _merge_back(self, chain: Chain, sizes: np.ndarray, turn: Turn) -> tuple[Chain, np.ndarray]:
        """The chain with its wanted number of topics, and whether each of them was merged from several."""
        chain, alpha = scale(chain, sizes), chain.model.alpha[: self.topics]
        ranked = np.lexsort((-sizes, ~np.isin(np.arange(len(sizes)), turn.pinned)))
        kept = np.sort(ranked[: self.topics + MOST_MERGED * (self.topics <= MOST_COMPARED)])
        chain, pinned = keep(chain, kept), np.searchsorted(kept, turn.pinned)
        places = np.arange(len(kept))
        if len(kept) > self.topics:
            chain, reported = turn.apply(chain, partial(report_rows, words=self.compared_words))
            # Full sizes fit real text best, but can merge two small themes before the twins of a large one. Later
            # rounds mend that.
            weights = sizes[kept] if turn.age == self.split_age + self.round_passes else np.sqrt(sizes[kept])
            costs = ward_costs(reported.tables["rows"], weights)
            places = ward_places(costs, weights, pinned, len(kept) - self.topics)
            chain = move(chain, places, pinned)
        # A twin that stays takes the place of a topic that was merged away.
        origins = chain.origins.copy()
        origins[origins < 0] = np.setdiff1d(np.arange(self.topics), origins)
        order = np.argsort(origins)
        chain = keep(replace(chain, origins=origins), order)
        return replace(chain, model=replace(chain.model, alpha=alpha)), np.bincount(places)[order] > 1

    def converged(self, objectives: Sequence[float], topics: Sequence[int]) -> bool:
        return False


def fits_warm_up(corpus: Corpus) -> int:
    """The most topics that the samplers warm up with: EM holds a dense table, and its time grows with the topics."""
    return min(2000, 2**27 // corpus.manifest.words)


def tokens_per_cell(corpus: Corpus, n_topics: int) -> float:
    return corpus.manifest.tokens / (n_topics * corpus.manifest.words)


def loose_eta(settings: Settings, corpus: Corpus, n_topics: int, most: float = 0.2, slope: float = 0.15) -> float:
    """Heavier smoothing for the start, so that rare words do not stick to the first topic that they meet.

    It holds under --eta 0 too, since a mini-batch lacks most words.
    """
    return max(settings.fixed_eta, DEFAULT_ETA, min(most, slope * math.sqrt(tokens_per_cell(corpus, n_topics))))


def _least_tokens(corpus: Corpus) -> float:
    counts = np.sort(corpus.vocabulary.token_counts[corpus.vocabulary.kept])
    return float(counts[np.searchsorted(np.cumsum(counts), RARE_SHARE * counts.sum())])


def stepwise_em(settings: Settings, corpus: Corpus, n_topics: int, fewest_batches: int = 1) -> WarmUp:
    size = min(DOCUMENTS_PER_TOPIC * n_topics, LARGEST_BATCH)
    batches = min(MOST_BATCHES, max(fewest_batches, math.ceil(corpus.manifest.documents / size)))
    # Fractional weights can be far less than a token.
    drop_below = DROP_BELOW * min(1, mean_weight(corpus))
    options = {"max_sweeps": SWEEPS, "tolerance": 1e-3, "drop_below": drop_below, "unit": count_unit(corpus, 0.01)}
    return WarmUp(0, batches, 0.7 if batches > 3 else 0.9, options, loose_eta(settings, corpus, n_topics))


def warm_up(settings: Settings, corpus: Corpus, n_topics: int, cap: int) -> WarmUp:
    """It leaves at least one of the `cap` iterations, and unless told otherwise, half."""
    stage = stepwise_em(settings, corpus, n_topics)
    # Few, large batches need more passes to make their steps. Those are allowed where they are cheap.
    affordable = CHEAP_WORK / (n_topics * sum(shard.entries for shard in corpus.manifest.shards))
    least = PASSES if affordable >= 2 else COSTLY_PASSES if affordable >= 1 / 2 else FEWEST_PASSES
    usual = min(STEPS // min(stage.batches, MOST_STEPS_IN_PASS), max(least, int(affordable)), MOST_PASSES, cap // 2)
    passes = min(chosen(settings.warmup, 0 if settings.init else usual), cap - 1)
    if settings.init:
        return replace(stage, iterations=passes, last_age=passes - 1)
    # Where the passes do not make enough steps, smaller batches do. With costly passes, their noise does harm.
    most_batches = corpus.manifest.documents // (FEWEST_DOCUMENTS_PER_TOPIC * n_topics) if least == PASSES else 1
    stage = replace(
        stepwise_em(settings, corpus, n_topics, min(math.ceil(FEWEST_STEPS / max(usual, PASSES)), most_batches)),
        iterations=passes,
        last_age=passes - 1,
        eta=loose_eta(settings, corpus, n_topics, most=0.4, slope=1.25),
        least_tokens=_least_tokens(corpus),
    )
    if passes < FEWEST_REGROUPED_PASSES or n_topics == 1:
        return stage
    split_age = 1 if passes >= FEWEST_UNHURRIED_PASSES else 0
    spare_passes = max(int(passes * SPLIT_SHARE), passes - SETTLING_PASSES)
    round_passes = min(spare_passes, math.ceil(ROUND_STEPS / stage.batches))
    spare_share = CHEAP_SPARE_SHARE if int(affordable) > PASSES else SPARE_SHARE
    return replace(
        stage,
        topics=n_topics,
        spare_topics=min(math.ceil(n_topics * spare_share), n_topics // 2, MAX_TOPICS - n_topics),
        split_age=split_age,
        merge_age=split_age + spare_passes // round_passes * round_passes,
        round_passes=round_passes,
        compared_words=commonest(corpus.vocabulary.token_counts[corpus.vocabulary.kept]),
    )
