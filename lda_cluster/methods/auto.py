"""The default method: LDA by whichever stages give readable topics soonest."""

import math
from dataclasses import replace

import numpy as np

from lda_cluster.methods.samplers.histogram import Histogram
from lda_cluster.methods.samplers.lda import burn_in_stage, first_stages
from lda_cluster.methods.samplers.sampling import shared_out, why_not_sampled
from lda_cluster.methods.samplers.sharpening import strength_for
from lda_cluster.methods.settings import Settings
from lda_cluster.methods.stage import Method, Stage, Turn, chosen
from lda_cluster.methods.variational import vem
from lda_cluster.methods.variational.warm_up import loose_eta
from lda_cluster.store.corpus import Corpus

# A sampler takes a document's tokens one after another, on one lane of one thread, where EM takes each distinct word
# once. A document of this many tokens, and this share of the corpus, would take longer than all the others together.
ENORMOUS_TOKENS, ENORMOUS_SHARE = 500_000, 0.1

# Each topic's α is moved this share of the way to their mean. Otherwise large topics keep growing in short texts,
# which costs 2% of perplexity on tweets.
ALPHA_SHRINKAGE = 0.1
# The sweeps of each stage, and the burn-in's tolerance, at an effort of 1. They were tuned on 54,000 abstracts.
LOOSENING, LEAST_BURN_IN, AVERAGED, TOLERANCE = 8, 4, 5, 2e-3
MOST_LOOSENING = 24  # more changes nothing
# A corpus with fewer tokens gets more effort, because its sweeps are cheap and each is noisier.
ORDINARY_TOKENS, MOST_EFFORT = 7_000_000, 5
# One with more tokens for each topic gets less, because the warm-up has settled most of its model.
ORDINARY_TOPIC_TOKENS, LEAST_EFFORT = 150_000, 0.4
# With more topics than this a sweep costs more and gains less: at 1,000, half as many before the average will do.
MANY_TOPICS, MANY_TOPICS_POWER = 200, 0.4
# A document shorter than this rarely changes its topic. So the burn-in lasts at least these sweeps divided by the mean
# length: 400 for questions, and 230 for tweets.
SHORT_TEXT_LENGTH, SHORT_TEXT_SWEEPS = 30, 1500
# That is cut to what a corpus of few documents can use, and to what takes a few seconds in a large one.
DOCUMENTS_PER_SHORT_TEXT_SWEEP, SHORT_TEXT_TOKENS = 12, 200_000_000


def _has_enormous_document(corpus: Corpus) -> bool:
    return corpus.longest_document > max(ENORMOUS_TOKENS, ENORMOUS_SHARE * corpus.manifest.tokens)


def _learn_shrunk_alpha(alpha: np.ndarray, histogram: Histogram, turn: Turn) -> np.ndarray:
    learned = histogram.learn_alpha(alpha, "asymmetric")
    return learned + ALPHA_SHRINKAGE * (learned.mean() - learned)


def _effort(corpus: Corpus, n_topics: int) -> float:
    """What the number of sweeps is multiplied by."""
    tokens = corpus.manifest.tokens
    more = max(1, math.sqrt(ORDINARY_TOKENS / tokens))
    less = min(1, math.sqrt(ORDINARY_TOPIC_TOKENS * n_topics / tokens))
    return min(MOST_EFFORT, max(LEAST_EFFORT, more * less))


def _short_text_sweeps(corpus: Corpus) -> float:
    tokens, documents = corpus.manifest.tokens, corpus.manifest.documents
    if tokens > SHORT_TEXT_LENGTH * documents:
        return 0
    wanted = SHORT_TEXT_SWEEPS * documents / tokens
    return min(wanted, documents / DOCUMENTS_PER_SHORT_TEXT_SWEEP, SHORT_TEXT_TOKENS / tokens)


def plan(settings: Settings, corpus: Corpus, n_topics: int) -> list[Stage]:
    """EM finds the topics fastest, and averaged samples fit them best."""
    tunes_em = settings.inner_iterations or settings.inner_tolerance is not None or settings.inner_bound_tolerance
    if tunes_em or settings.warmup == 0 or why_not_sampled(settings, corpus) or _has_enormous_document(corpus):
        return vem.plan(settings, corpus, n_topics)
    cap = chosen(settings.iterations, 500)
    stages = first_stages(settings, corpus, n_topics, cap)
    # With too many topics for a warm-up, the sampler must find them itself.
    effort = early_effort = _effort(corpus, n_topics) if stages or settings.init else MOST_EFFORT
    if stages:
        early_effort = max(LEAST_EFFORT, effort * min(1, MANY_TOPICS / n_topics) ** MANY_TOPICS_POWER)
    sampler = replace(
        burn_in_stage(settings, cap, TOLERANCE / early_effort, _learn_shrunk_alpha),
        learns_eta=settings.eta is None,
        sharpening=strength_for(corpus),
    )
    wishes = [
        0 if settings.init else min(MOST_LOOSENING, round(LOOSENING * early_effort)),
        None,
        round(AVERAGED * effort),
    ]
    loosening, burning, averaging = shared_out(cap - sum(stage.iterations for stage in stages), wishes)
    loose = replace(sampler, eta=loose_eta(settings, corpus, n_topics), smooths_evenly=True)
    least_burn_in = max(LEAST_BURN_IN * early_effort, _short_text_sweeps(corpus))
    return [
        *stages,
        replace(loose, name="loosening", iterations=loosening, tolerance=0),
        # It is first judged after two windows.
        replace(sampler, iterations=burning, window=round(least_burn_in / 2)),
        replace(sampler, name="average", iterations=averaging, averaged=True),
    ]


AUTO = Method(plan)
