"""LDA by sampling: partially collapsed Gibbs (Magnusson et al. 2018), the Pólya urn (Terenin et al. 2019), and auto."""

from dataclasses import replace

from lda_cluster.methods import vem
from lda_cluster.methods.draws import draw_dirichlet, draw_polya_urn
from lda_cluster.methods.sampling import Draw, Sampling, require_samplable, shared_out, why_not_sampled
from lda_cluster.methods.settings import Settings
from lda_cluster.methods.stage import Stage, chosen
from lda_cluster.methods.warm_up import fits_warm_up, warm_up
from lda_cluster.store.corpus import Corpus


def _sampler(settings: Settings, cap: int, tolerance: float) -> Sampling:
    mode = chosen(settings.alpha_mode, "symmetric")
    tolerance = chosen(settings.tolerance, tolerance)
    return Sampling(
        "burn-in", "polya-urn", cap, tolerance, settings.eta, lambda alpha, h, _: h.learn_alpha(alpha, mode)
    )


def first_stages(settings: Settings, corpus: Corpus, n_topics: int, cap: int) -> list[Stage]:
    return [warm_up(settings, corpus, n_topics, cap)] if n_topics <= fits_warm_up(corpus) else []


def _plan(settings: Settings, corpus: Corpus, n_topics: int, draw: Draw) -> list[Stage]:
    require_samplable(settings, corpus)
    cap = chosen(settings.iterations, 1000)
    burn_in = _sampler(settings, cap, 1e-4)
    exact = replace(burn_in, name=settings.method, method=settings.method, draw=draw)
    if settings.warmup == 0:
        return [exact if settings.init else replace(exact, start={"scatter_over": n_topics, "sweeps": 0})]
    stages = first_stages(settings, corpus, n_topics, cap)
    burning, sampling, averaging = shared_out(cap - sum(stage.iterations for stage in stages), [200, None, 20])
    average = replace(exact, name="average", iterations=averaging, averaged=True)
    return [*stages, replace(burn_in, iterations=burning), replace(exact, iterations=sampling), average]


def plan_gibbs(settings: Settings, corpus: Corpus, n_topics: int) -> list[Stage]:
    return _plan(settings, corpus, n_topics, draw_dirichlet)


def plan_polya_urn(settings: Settings, corpus: Corpus, n_topics: int) -> list[Stage]:
    return _plan(settings, corpus, n_topics, draw_polya_urn)


def plan_auto(settings: Settings, corpus: Corpus, n_topics: int) -> list[Stage]:
    """EM finds the topics fastest, and averaged samples fit them best."""
    tunes_em = settings.inner_iterations or settings.inner_tolerance is not None or settings.inner_bound_tolerance
    if tunes_em or settings.warmup == 0 or why_not_sampled(settings, corpus):
        return vem.plan(settings, corpus, n_topics)
    cap = chosen(settings.iterations, 500)
    stages, burn_in = first_stages(settings, corpus, n_topics, cap), _sampler(settings, cap, 1e-3)
    burning, averaging = shared_out(cap - sum(stage.iterations for stage in stages), [None, 8])
    burn_in = replace(burn_in, iterations=burning, window=3)
    return [*stages, burn_in, replace(burn_in, name="average", iterations=averaging, averaged=True)]
