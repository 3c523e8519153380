"""LDA by sampling: partially collapsed Gibbs (Magnusson et al. 2018), the Pólya urn (Terenin et al. 2019), and auto."""

import math
from dataclasses import replace

from lda_cluster.methods import vem
from lda_cluster.methods.draws import draw_dirichlet, draw_polya_urn
from lda_cluster.methods.sampling import Draw, Sampling, require_samplable, shared_out, why_not_sampled
from lda_cluster.methods.settings import Settings
from lda_cluster.methods.stage import Stage, chosen
from lda_cluster.methods.warm_up import fits_warm_up, loose_eta, warm_up
from lda_cluster.store.corpus import Corpus

CHEAP_TOKENS = 5_000_000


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
    # Where passes are cheap, more of them are worth the wait.
    cap, care = chosen(settings.iterations, 500), min(8, math.ceil(CHEAP_TOKENS / corpus.manifest.tokens))
    stages, burn_in = first_stages(settings, corpus, n_topics, cap), _sampler(settings, cap, 2e-3 / care)
    wishes = [0 if settings.init else 4 * care, None, 5 * care]
    loosening, burning, averaging = shared_out(cap - sum(stage.iterations for stage in stages), wishes)
    return [
        *stages,
        replace(
            burn_in, name="loosening", iterations=loosening, tolerance=0, eta=loose_eta(settings, corpus, n_topics)
        ),
        replace(burn_in, iterations=burning, window=2 * care),
        replace(burn_in, name="average", iterations=averaging, averaged=True),
    ]
