"""LDA by sampling: partially collapsed Gibbs (Magnusson et al. 2018) and the Pólya urn (Terenin et al. 2019)."""

from dataclasses import replace
from functools import partial

from lda_cluster.methods import tuning
from lda_cluster.methods.samplers.draws import draw_dirichlet, draw_polya_urn
from lda_cluster.methods.samplers.sampling import Draw, LearnAlpha, Sampling, divide_iterations, require_samplable
from lda_cluster.methods.settings import Settings
from lda_cluster.methods.stage import Method, Stage, or_default
from lda_cluster.methods.variational.warm_up import most_warm_up_topics, warm_up
from lda_cluster.store.corpus import Corpus


def _learning(mode: str) -> LearnAlpha:
    return lambda alpha, histogram, iteration: histogram.learn_alpha(alpha, mode)


def burn_in_stage(settings: Settings, cap: int, tolerance: float, learn_alpha: LearnAlpha) -> Sampling:
    """`tolerance` and `learn_alpha` are defaults, which the settings override."""
    learn_alpha = _learning(settings.alpha_mode) if settings.alpha_mode else learn_alpha
    return Sampling(
        "burn-in", "polya-urn", cap, or_default(settings.tolerance, tolerance), settings.fixed_eta, learn_alpha
    )


def warm_up_stages(settings: Settings, corpus: Corpus, n_topics: int, cap: int) -> list[Stage]:
    """The warm-up, or nothing if there are too many topics for it."""
    return [warm_up(settings, corpus, n_topics, cap)] if n_topics <= most_warm_up_topics(corpus) else []


def _plan(draw: Draw, settings: Settings, corpus: Corpus, n_topics: int) -> list[Stage]:
    require_samplable(settings, corpus)
    cap = or_default(settings.iterations, tuning.SAMPLER_ITERATIONS)
    burn_in = burn_in_stage(settings, cap, tuning.STAGE_TOLERANCE, _learning("symmetric"))
    exact = replace(burn_in, name=settings.method, method=settings.method, draw=draw)
    if settings.warmup == 0:
        return [exact if settings.init else replace(exact, start={"scatter_over": n_topics, "sweeps": 0})]
    earlier = warm_up_stages(settings, corpus, n_topics, cap)
    burning, sampling, averaging = divide_iterations(
        cap, earlier, first=tuning.MOST_BURN_IN_ITERATIONS, last=tuning.AVERAGED_SAMPLES
    )
    average = replace(exact, name="average", iterations=averaging, averaged=True)
    return [*earlier, replace(burn_in, iterations=burning), replace(exact, iterations=sampling), average]


GIBBS = Method(partial(_plan, draw_dirichlet))
POLYA_URN = Method(partial(_plan, draw_polya_urn))
