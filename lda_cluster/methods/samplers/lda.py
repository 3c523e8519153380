"""LDA by sampling: partially collapsed Gibbs (Magnusson et al. 2018) and the Pólya urn (Terenin et al. 2019)."""

from dataclasses import replace
from functools import partial

from lda_cluster.methods.samplers.draws import draw_dirichlet, draw_polya_urn
from lda_cluster.methods.samplers.sampling import Draw, LearnAlpha, Sampling, require_samplable, shared_out
from lda_cluster.methods.settings import Settings
from lda_cluster.methods.stage import Method, Stage, chosen
from lda_cluster.methods.variational.warm_up import fits_warm_up, warm_up
from lda_cluster.store.corpus import Corpus


def _learning(mode: str) -> LearnAlpha:
    return lambda alpha, histogram, turn: histogram.learn_alpha(alpha, mode)


def burn_in_stage(settings: Settings, cap: int, tolerance: float, learn_alpha: LearnAlpha) -> Sampling:
    """The tolerance and the learning of α are those to use where the settings leave them open."""
    learn_alpha = _learning(settings.alpha_mode) if settings.alpha_mode else learn_alpha
    return Sampling("burn-in", "polya-urn", cap, chosen(settings.tolerance, tolerance), settings.fixed_eta, learn_alpha)


def first_stages(settings: Settings, corpus: Corpus, n_topics: int, cap: int) -> list[Stage]:
    return [warm_up(settings, corpus, n_topics, cap)] if n_topics <= fits_warm_up(corpus) else []


def _plan(draw: Draw, settings: Settings, corpus: Corpus, n_topics: int) -> list[Stage]:
    require_samplable(settings, corpus)
    cap = chosen(settings.iterations, 1000)
    burn_in = burn_in_stage(settings, cap, 1e-4, _learning("symmetric"))
    exact = replace(burn_in, name=settings.method, method=settings.method, draw=draw)
    if settings.warmup == 0:
        return [exact if settings.init else replace(exact, start={"scatter_over": n_topics, "sweeps": 0})]
    stages = first_stages(settings, corpus, n_topics, cap)
    burning, sampling, averaging = shared_out(cap - sum(stage.iterations for stage in stages), [200, None, 20])
    average = replace(exact, name="average", iterations=averaging, averaged=True)
    return [*stages, replace(burn_in, iterations=burning), replace(exact, iterations=sampling), average]


GIBBS = Method(partial(_plan, draw_dirichlet))
POLYA_URN = Method(partial(_plan, draw_polya_urn))
