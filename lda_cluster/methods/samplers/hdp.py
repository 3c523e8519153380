"""The sparse parallel HDP sampler of Terenin, Magnusson and Jonsson (2020).

Ψ is the share of each topic in the corpus, and a model's α is the paper's α × Ψ. The paper's l is called `fresh`: the
tokens of each topic that were drawn from Ψ, and not by repeating another token of their document.
"""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import partial

import numpy as np

from lda_cluster.core.chain import Chain
from lda_cluster.errors import InputError
from lda_cluster.methods import tuning
from lda_cluster.methods.hashing import stream
from lda_cluster.methods.regrouping.merging import can_compare, likelihood_costs
from lda_cluster.methods.regrouping.regroup import keep_topics, merge_topics, move_topics, split_topics
from lda_cluster.methods.samplers.draws import draw_polya_urn
from lda_cluster.methods.samplers.histogram import Histogram
from lda_cluster.methods.samplers.lda import warm_up_stages
from lda_cluster.methods.samplers.sampling import Sampling, divide_iterations, require_samplable
from lda_cluster.methods.settings import Settings
from lda_cluster.methods.stage import Iteration, Method, Stage, or_default
from lda_cluster.methods.start import starting_alpha
from lda_cluster.methods.variational.warm_up import most_warm_up_topics, stepwise_em
from lda_cluster.progress import log
from lda_cluster.store.corpus import Corpus


def max_topics(settings: Settings) -> int:
    return or_default(settings.max_topics, tuning.HDP_MAX_TOPICS)


def draw_stick_weights(fresh: np.ndarray, gamma: float, random: np.random.Generator) -> np.ndarray:
    """Draw Ψ given l, by stick breaking. The last topic, which the paper calls the flag, takes all that is left."""
    later = np.cumsum(fresh[::-1])[::-1] - fresh
    breaks = np.append(random.beta(1 + fresh[:-1], gamma + later[:-1]), 1)
    return breaks * np.cumprod(np.append(1, 1 - breaks[:-1]))


def _fresh_and_total(
    alpha: np.ndarray, histogram: Histogram, random: np.random.Generator, settings: Settings
) -> tuple[np.ndarray, float]:
    """l, and the total concentration. That is learned unless it was given, by Minka's fixed point on l."""
    fresh, total = histogram.draw_fresh_tokens(alpha, random), alpha.sum()
    if or_default(settings.alpha_mode, "fixed" if settings.alpha else "symmetric") == "fixed":
        return fresh, or_default(settings.alpha, total)
    # While there is one topic, the total has no effect and cannot be learned.
    learned = fresh.sum() / histogram.slopes(alpha)[-1] if np.count_nonzero(fresh) > 1 else total
    return fresh, float(np.clip(learned, tuning.SMALLEST_ALPHA, tuning.LARGEST_ALPHA))


def _mean_alpha(settings: Settings, alpha: np.ndarray, histogram: Histogram, iteration: Iteration) -> np.ndarray:
    fresh, total = _fresh_and_total(alpha, histogram, np.random.default_rng(iteration.seed), settings)
    weights = fresh + tuning.SEARCH_PSEUDOCOUNT
    return total * weights / weights.sum()


def _draw_alpha(settings: Settings, alpha: np.ndarray, histogram: Histogram, iteration: Iteration) -> np.ndarray:
    random = np.random.default_rng(iteration.seed)
    fresh, total = _fresh_and_total(alpha, histogram, random, settings)
    # As in the paper, the first Ψ after a random start comes from the prior.
    from_prior = iteration.index == 0 and settings.warmup == 0 and not settings.init
    evidence = np.pad(fresh * (not from_prior), (0, max_topics(settings) - len(fresh)))
    psi = draw_stick_weights(evidence, settings.gamma, random)
    if settings.warmup == 0:
        return np.maximum(total * psi, np.geomspace(*tuning.TAIL_FLOORS, len(psi)))
    needed = max(np.flatnonzero(fresh)[-1] + 1, np.count_nonzero(np.cumsum(psi[::-1]) > tuning.NEGLIGIBLE_TAIL))
    return total * psi[:needed]


def _position_in_round(index: int) -> int:
    """The first round starts after its EM, because the warm-up has just done that."""
    return (index + tuning.SEARCH_EM_ITERATIONS) % tuning.SEARCH_ROUND_ITERATIONS


@dataclass(frozen=True)
class Search:
    """The HDP's burn-in. The sampler opens and closes topics very slowly, so this stage works in rounds.

    A round splits every topic, and runs EM until the two halves of each differ. It then samples, and merges the topics
    that are better as one. The stage ends when a round hardly changes the number of topics.
    """

    settings: Settings
    corpus: Corpus
    sampler: Sampling
    iterations: int
    name: str = "search"
    method: str = "hdp"

    def iterate(self, chain: Chain, iteration: Iteration) -> tuple[Chain, float]:
        position, n_topics = _position_in_round(iteration.index), chain.model.n_topics
        most_topics = min(max_topics(self.settings), most_warm_up_topics(self.corpus))
        can_finish_round = iteration.index - position + tuning.SEARCH_ROUND_ITERATIONS <= self.iterations
        if position < tuning.SEARCH_EM_ITERATIONS and n_topics <= most_topics and can_finish_round:
            chain, objective = self._run_em(chain, iteration, position)
            wanted = min(most_topics, max(2 * n_topics, tuning.FEWEST_SEARCH_TOPICS)) if position == 0 else 0
            while (count := chain.model.n_topics) < wanted:
                chain = split_topics(chain, np.arange(min(count, wanted - count)), stream(iteration.seed, count))
            return chain, objective
        last_merge = tuning.SEARCH_ROUND_ITERATIONS - tuning.SEARCH_SETTLING_ITERATIONS - 1
        merging = tuning.SEARCH_FIRST_MERGE <= position <= last_merge and can_compare(n_topics)
        chain, objective, statistics = self.sampler.sample(chain, iteration, pairs=merging)
        if merging:
            chain = merge_topics(
                chain, likelihood_costs(chain.model, statistics), iteration.seeded_topics, n_topics, limit=0
            )
        if position == last_merge:  # The stick-breaking prior expects large topics first.
            chain = keep_topics(
                chain, np.argsort(-chain.model.totals, kind="stable")[: np.count_nonzero(chain.model.totals)]
            )
        return chain, objective

    def _run_em(self, chain: Chain, iteration: Iteration, position: int) -> tuple[Chain, float]:
        n_topics = chain.model.n_topics
        chain = replace(chain, model=replace(chain.model, alpha=np.full(n_topics, starting_alpha(n_topics))))
        last_pass = iteration.index - position + tuning.SEARCH_EM_ITERATIONS - 1
        return replace(stepwise_em(self.settings, self.corpus, n_topics), last_pass=last_pass).iterate(chain, iteration)

    def converged(self, objectives: Sequence[float], numbers_of_topics: Sequence[int]) -> bool:
        done, length = len(objectives), tuning.SEARCH_ROUND_ITERATIONS
        if not self.sampler.tolerance or done < length or _position_in_round(done) != 0:
            return False
        # The objective is no guide: it rises and falls from round to round while the topics still multiply.
        before, now = numbers_of_topics[-1 - length], numbers_of_topics[-1]
        return abs(now - before) <= tuning.SEARCH_SETTLED_CHANGE * now


@dataclass(frozen=True)
class HdpSampling(Sampling):
    def iterate(self, chain: Chain, iteration: Iteration) -> tuple[Chain, float]:
        chain, objective = super().iterate(chain, iteration)
        origins = np.full(chain.model.n_topics, -1)
        origins[: len(chain.origins)] = chain.origins[: len(origins)]
        # A topic that later opens in an empty topic's place is a new one.
        return replace(chain, origins=np.where(chain.model.totals > 0, origins, -1)), objective


def plan(settings: Settings, corpus: Corpus, n_topics: int) -> list[Stage]:
    require_samplable(settings, corpus)
    if n_topics > max_topics(settings):
        raise InputError(
            f"The HDP would start from {n_topics:,} topics, but --max-topics is {max_topics(settings):,}. "
            "Raise --max-topics, or start from fewer topics."
        )
    cap = or_default(settings.iterations, tuning.SAMPLER_ITERATIONS)
    tolerance = or_default(settings.tolerance, tuning.STAGE_TOLERANCE)
    exact = HdpSampling(
        "hdp", "hdp", cap, tolerance, settings.fixed_eta, partial(_draw_alpha, settings), draw_polya_urn
    )
    if settings.warmup == 0:
        return [exact if settings.init else replace(exact, start={"scatter_over": n_topics, "sweeps": 0})]
    earlier = warm_up_stages(settings, corpus, n_topics, cap)
    longest_search = tuning.MOST_SEARCH_ROUNDS * tuning.SEARCH_ROUND_ITERATIONS
    searching, sampling, averaging = divide_iterations(cap, earlier, first=longest_search, last=tuning.AVERAGED_SAMPLES)
    burn_in = Sampling("", "hdp", 0, tolerance, settings.fixed_eta, partial(_mean_alpha, settings))
    average = replace(exact, name="average", iterations=averaging, averaged=True)
    return [*earlier, Search(settings, corpus, burn_in, searching), replace(exact, iterations=sampling), average]


def finish(chain: Chain, settings: Settings, corpus: Corpus) -> Chain:
    """Leave out the topics that hold less than a token. Unless this is the published chain, tiny new ones are merged
    into the largest, which is the most general.
    """
    tokens, mean_length = chain.model.topic_tokens, corpus.manifest.tokens / corpus.manifest.documents
    active = tokens >= min(1, tokens.max())
    least_tokens = min(tuning.LEAST_NEW_TOPIC_TOKENS, mean_length, tokens.max())
    tiny = (chain.origins < 0) & (tokens < least_tokens) & (settings.warmup != 0)
    if np.flatnonzero(active)[-1] == max_topics(settings) - 1:
        log.warning("--max-topics %d was reached, so the corpus may hold more topics. Raise it.", max_topics(settings))
    places = np.cumsum(active & ~tiny) - 1
    chain = move_topics(chain, np.where(active, np.where(tiny, places[tokens.argmax()], places), -1))
    return replace(chain, model=replace(chain.model, alpha=np.maximum(chain.model.alpha, 1e-9)))


HDP = Method(plan, finish, learns_topics=True)
