"""The default method: LDA by the stages that give readable topics soonest.

1. The warm-up finds the topics by EM on mini-batches, which is the fastest way to find them.
2. Loosening samples under a large η, so that rare words can leave the first topic that they met.
3. The burn-in samples, and learns α and η, until the likelihood stops rising.
4. The average of a few more samples is the model. It fits better than EM's or any single sample.

A sweep is one iteration of a sampler, in which it gives every token a new topic. Stages 2 to 4 also sharpen common
words, as `samplers/sharpening.py` explains.
"""

import math
from dataclasses import replace

import numpy as np

from lda_cluster.methods import tuning
from lda_cluster.methods.samplers.histogram import Histogram
from lda_cluster.methods.samplers.lda import burn_in_stage, warm_up_stages
from lda_cluster.methods.samplers.sampling import divide_iterations, why_not_sampled
from lda_cluster.methods.samplers.sharpening import strength_for
from lda_cluster.methods.settings import Settings
from lda_cluster.methods.stage import Iteration, Method, Stage, or_default
from lda_cluster.methods.tuning import ALPHA_SHRINKAGE
from lda_cluster.methods.variational import vem
from lda_cluster.methods.variational.warm_up import early_eta
from lda_cluster.store.corpus import Corpus


def _has_enormous_document(corpus: Corpus) -> bool:
    return corpus.longest_document > max(
        tuning.ENORMOUS_DOCUMENT_TOKENS, tuning.ENORMOUS_DOCUMENT_SHARE * corpus.manifest.tokens
    )


def _learn_shrunk_alpha(alpha: np.ndarray, histogram: Histogram, iteration: Iteration) -> np.ndarray:
    learned = histogram.learn_alpha(alpha, "asymmetric")
    return learned + ALPHA_SHRINKAGE * (learned.mean() - learned)


def _effort(corpus: Corpus, n_topics: int) -> float:
    """The factor on the numbers of sweeps: above 1 for a small corpus, and below 1 for many tokens in each topic."""
    tokens = corpus.manifest.tokens
    more = max(1, math.sqrt(tuning.ORDINARY_TOKENS / tokens))
    less = min(1, math.sqrt(tuning.ORDINARY_TOPIC_TOKENS * n_topics / tokens))
    return min(tuning.MOST_EFFORT, max(tuning.LEAST_EFFORT, more * less))


def _short_text_sweeps(corpus: Corpus) -> float:
    """The shortest burn-in for short documents, or 0 for others."""
    tokens, documents = corpus.manifest.tokens, corpus.manifest.documents
    if tokens > tuning.SHORT_TEXT_LENGTH * documents:
        return 0
    wanted = tuning.SHORT_TEXT_SWEEPS * documents / tokens
    return min(wanted, documents / tuning.DOCUMENTS_PER_SHORT_TEXT_SWEEP, tuning.SHORT_TEXT_TOKENS / tokens)


def _needs_em(settings: Settings, corpus: Corpus) -> bool:
    """Whether the settings ask for EM alone, or the corpus does not suit a sampler."""
    tunes_em = settings.inner_iterations or settings.inner_tolerance is not None or settings.inner_bound_tolerance
    return bool(tunes_em or settings.warmup == 0 or why_not_sampled(settings, corpus) or _has_enormous_document(corpus))


def plan(settings: Settings, corpus: Corpus, n_topics: int) -> list[Stage]:
    if _needs_em(settings, corpus):
        return vem.plan(settings, corpus, n_topics)
    cap = or_default(settings.iterations, tuning.AUTO_ITERATIONS)
    warm_up = warm_up_stages(settings, corpus, n_topics, cap)

    # With too many topics for a warm-up, the sampler must find them itself.
    effort = _effort(corpus, n_topics) if warm_up or settings.init else tuning.MOST_EFFORT
    many_topics_factor = min(1, tuning.MANY_TOPICS / n_topics) ** tuning.MANY_TOPICS_POWER if warm_up else 1
    early_effort = max(tuning.LEAST_EFFORT, effort * many_topics_factor)  # for the stages before the average
    most_loosening = min(tuning.AUTO_MOST_LOOSENING_SWEEPS, round(tuning.AUTO_LOOSENING_SWEEPS * early_effort))
    fewest_burn_in = max(tuning.AUTO_FEWEST_BURN_IN_SWEEPS * early_effort, _short_text_sweeps(corpus))
    loosening, burn_in, averaging = divide_iterations(
        cap, warm_up, first=0 if settings.init else most_loosening, last=round(tuning.AUTO_AVERAGED_SAMPLES * effort)
    )

    sampler = replace(
        burn_in_stage(settings, cap, tuning.AUTO_TOLERANCE / early_effort, _learn_shrunk_alpha),
        learns_eta=settings.eta is None,
        sharpening=strength_for(corpus),
    )
    smoothed = replace(sampler, eta=early_eta(settings, corpus, n_topics), smooths_evenly=True)
    return [
        *warm_up,
        replace(smoothed, name="loosening", iterations=loosening, tolerance=0),
        # Convergence is first judged after two windows.
        replace(sampler, iterations=burn_in, window=round(fewest_burn_in / 2)),
        replace(sampler, name="average", iterations=averaging, averaged=True),
    ]


AUTO = Method(plan)
