"""The methods by name."""

from collections.abc import Callable
from dataclasses import dataclass

from lda_cluster.errors import InputError
from lda_cluster.methods import hdp, lda_samplers, vem
from lda_cluster.methods.settings import Settings
from lda_cluster.methods.stage import Stage
from lda_cluster.store.chain import Chain
from lda_cluster.store.corpus import Corpus


@dataclass(frozen=True)
class Method:
    plan: Callable[[Settings, Corpus, int], list[Stage]]  # given the number of topics to start from
    finish: Callable[[Chain, Settings], Chain] = lambda chain, settings: chain
    learns_topics: bool = False  # then --alpha is the total, and --topics only a start


METHODS = {
    "auto": Method(lda_samplers.plan_auto),
    "vem": Method(vem.plan),
    "gibbs": Method(lda_samplers.plan_gibbs),
    "polya-urn": Method(lda_samplers.plan_polya_urn),
    "hdp": Method(hdp.plan, hdp.finish, learns_topics=True),
}


def method_of(settings: Settings) -> Method:
    if settings.method not in METHODS:
        raise InputError(f"--method must be one of {', '.join(METHODS)}, not {settings.method!r}.")
    return METHODS[settings.method]
