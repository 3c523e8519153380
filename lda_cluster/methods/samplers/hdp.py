"""The sparse parallel HDP sampler of Terenin, Magnusson and Jonsson (2020). A model's α is the paper's α × Ψ."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import partial

import numpy as np

from lda_cluster.core.chain import Chain
from lda_cluster.errors import InputError
from lda_cluster.methods.hashing import stream
from lda_cluster.methods.regrouping.merging import MOST_COMPARED, likelihood_costs
from lda_cluster.methods.regrouping.regroup import keep, merge, move, split
from lda_cluster.methods.samplers.draws import draw_polya_urn
from lda_cluster.methods.samplers.histogram import Histogram
from lda_cluster.methods.samplers.lda import first_stages
from lda_cluster.methods.samplers.sampling import Sampling, require_samplable, shared_out
from lda_cluster.methods.settings import Settings
from lda_cluster.methods.stage import Method, Stage, Turn, chosen
from lda_cluster.methods.start import starting_alpha
from lda_cluster.methods.variational.alpha import LARGEST, SMALLEST
from lda_cluster.methods.variational.warm_up import fits_warm_up, stepwise_em
from lda_cluster.progress import log
from lda_cluster.store.corpus import Corpus

DEFAULT_MAX_TOPICS = 1000
# Trailing empty topics with less of Ψ than this between them are left out of a sweep. They would get a token only when
# the Poisson draw leaves its word in no other topic.
NEGLIGIBLE_TAIL = 1e-10
# The published chain opens many of its topics that way, so it keeps all, in their order and in float32's range.
TAIL_FLOORS = 1e-14, 1e-31
# In iterations: a round of the search, the EM that it begins with, its first merge, and its end that only samples.
ROUND, PARTING, FIRST_MERGE, SETTLING = 24, 10, 14, 4
# A handful of topics are all in every document, and would look better merged however many themes there are.
FEWEST_PARTED = 64
# Far from the number that the corpus holds, a round adds over a quarter to the topics.
SETTLED_CHANGE = 0.1
# The sampler keeps opening topics for a few stray tokens. A new one stays apart if it holds as much as the average
# document or, where documents are longer, this many tokens.
LEAST_NEW_TOPIC = 100


def max_topics(settings: Settings) -> int:
    return chosen(settings.max_topics, DEFAULT_MAX_TOPICS)


def draw_stick_weights(fresh: np.ndarray, gamma: float, random: np.random.Generator) -> np.ndarray:
    """Ψ given l. The last topic, the flag, takes all the rest of the stick."""
    later = np.cumsum(fresh[::-1])[::-1] - fresh
    breaks = np.append(random.beta(1 + fresh[:-1], gamma + later[:-1]), 1)
    return breaks * np.cumprod(np.append(1, 1 - breaks[:-1]))


def _fresh_and_total(
    alpha: np.ndarray, histogram: Histogram, random: np.random.Generator, settings: Settings
) -> tuple[np.ndarray, float]:
    """l, and the total concentration. That is learned unless it was given, by Minka's fixed point on l."""
    fresh, total = histogram.draw_fresh_tokens(alpha, random), alpha.sum()
    if chosen(settings.alpha_mode, "fixed" if settings.alpha else "symmetric") == "fixed":
        return fresh, chosen(settings.alpha, total)
    # While there is one topic, the total has no effect and cannot be learned.
    learned = fresh.sum() / histogram.slopes(alpha)[-1] if np.count_nonzero(fresh) > 1 else total
    return fresh, float(np.clip(learned, SMALLEST, LARGEST))


def _mean_alpha(settings: Settings, alpha: np.ndarray, histogram: Histogram, turn: Turn) -> np.ndarray:
    fresh, total = _fresh_and_total(alpha, histogram, np.random.default_rng(turn.seed), settings)
    return total * (fresh + 0.1) / (fresh + 0.1).sum()


def _draw_alpha(settings: Settings, alpha: np.ndarray, histogram: Histogram, turn: Turn) -> np.ndarray:
    random = np.random.default_rng(turn.seed)
    fresh, total = _fresh_and_total(alpha, histogram, random, settings)
    # As in the paper, a cold chain's first Ψ comes from the prior.
    cold = turn.age == 0 and settings.warmup == 0 and not settings.init
    evidence = np.pad(fresh * (not cold), (0, max_topics(settings) - len(fresh)))
    psi = draw_stick_weights(evidence, settings.gamma, random)
    if settings.warmup == 0:
        return np.maximum(total * psi, np.geomspace(*TAIL_FLOORS, len(psi)))
    needed = max(np.flatnonzero(fresh)[-1] + 1, np.count_nonzero(np.cumsum(psi[::-1]) > NEGLIGIBLE_TAIL))
    return total * psi[:needed]


@dataclass(frozen=True)
class Search:
    """The burn-in. Topics are born and die very slowly under the sampler, so this goes in rounds: split every topic,
    let EM part the twins, then sample, merging the topics that are better as one. It ends when a round hardly changes
    their number.
    """

    settings: Settings
    corpus: Corpus
    sampler: Sampling
    iterations: int
    name: str = "search"
    method: str = "hdp"

    def iterate(self, chain: Chain, turn: Turn) -> tuple[Chain, float]:
        age, n_topics = (turn.age + PARTING) % ROUND, chain.model.n_topics
        most = min(max_topics(self.settings), fits_warm_up(self.corpus))
        if age < PARTING and n_topics <= most and turn.age - age + ROUND <= self.iterations:
            chain = replace(chain, model=replace(chain.model, alpha=np.full(n_topics, starting_alpha(n_topics))))
            em = replace(stepwise_em(self.settings, self.corpus, n_topics), last_age=turn.age + PARTING - 1 - age)
            chain, objective = em.iterate(chain, turn)
            wanted = min(most, max(2 * n_topics, FEWEST_PARTED)) if age == 0 else 0
            while (count := chain.model.n_topics) < wanted:
                chain = split(chain, np.arange(min(count, wanted - count)), stream(turn.seed, count))
            return chain, objective
        merging = FIRST_MERGE <= age < ROUND - SETTLING and n_topics <= MOST_COMPARED
        chain, objective, statistics = self.sampler.sample(chain, turn, pairs=merging)
        if merging:
            chain = merge(chain, likelihood_costs(chain.model, statistics), turn.pinned, n_topics, limit=0)
        if age == ROUND - SETTLING - 1:  # the stick-breaking prior expects large topics first
            chain = keep(chain, np.argsort(-chain.model.totals, kind="stable")[: np.count_nonzero(chain.model.totals)])
        return chain, objective

    def converged(self, objectives: Sequence[float], topics: Sequence[int]) -> bool:
        if not self.sampler.tolerance or len(objectives) < ROUND or (len(objectives) + PARTING) % ROUND:
            return False
        # The objective is no guide: it rises and falls from round to round while the topics still multiply.
        return abs(topics[-1] - topics[-1 - ROUND]) <= SETTLED_CHANGE * topics[-1]


@dataclass(frozen=True)
class HdpSampling(Sampling):
    def iterate(self, chain: Chain, turn: Turn) -> tuple[Chain, float]:
        chain, objective = super().iterate(chain, turn)
        origins = np.full(chain.model.n_topics, -1)
        origins[: len(chain.origins)] = chain.origins[: len(origins)]
        # Whatever is born in an empty topic's place is another topic.
        return replace(chain, origins=np.where(chain.model.totals > 0, origins, -1)), objective


def plan(settings: Settings, corpus: Corpus, n_topics: int) -> list[Stage]:
    require_samplable(settings, corpus)
    if n_topics > max_topics(settings):
        raise InputError(f"It would start from {n_topics:,} topics, but --max-topics is {max_topics(settings):,}.")
    cap, tolerance = chosen(settings.iterations, 1000), chosen(settings.tolerance, 1e-4)
    exact = HdpSampling(
        "hdp", "hdp", cap, tolerance, settings.fixed_eta, partial(_draw_alpha, settings), draw_polya_urn
    )
    if settings.warmup == 0:
        return [exact if settings.init else replace(exact, start={"scatter_over": n_topics, "sweeps": 0})]
    stages = first_stages(settings, corpus, n_topics, cap)
    searching, sampling, averaging = shared_out(cap - sum(stage.iterations for stage in stages), [20 * ROUND, None, 20])
    burn_in = Sampling("", "hdp", 0, tolerance, settings.fixed_eta, partial(_mean_alpha, settings))
    average = replace(exact, name="average", iterations=averaging, averaged=True)
    return [*stages, Search(settings, corpus, burn_in, searching), replace(exact, iterations=sampling), average]


def finish(chain: Chain, settings: Settings, corpus: Corpus) -> Chain:
    """Leave out the topics that hold less than a token. Unless this is the published chain, tiny new ones are merged
    into the largest, which is the most general.
    """
    tokens, mean_length = chain.model.topic_tokens, corpus.manifest.tokens / corpus.manifest.documents
    active = tokens >= min(1, tokens.max())
    tiny = (chain.origins < 0) & (tokens < min(LEAST_NEW_TOPIC, mean_length, tokens.max())) & (settings.warmup != 0)
    if np.flatnonzero(active)[-1] == max_topics(settings) - 1:
        log.warning("--max-topics %d was reached, so the corpus may hold more topics. Raise it.", max_topics(settings))
    places = np.cumsum(active & ~tiny) - 1
    chain = move(chain, np.where(active, np.where(tiny, places[tokens.argmax()], places), -1))
    return replace(chain, model=replace(chain.model, alpha=np.maximum(chain.model.alpha, 1e-9)))


HDP = Method(plan, finish, learns_topics=True)
