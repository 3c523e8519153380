"""The methods by name."""

from collections.abc import Callable

from lda_cluster.errors import InputError
from lda_cluster.methods import vem
from lda_cluster.methods.settings import Settings
from lda_cluster.methods.stage import Stage
from lda_cluster.store.corpus import Corpus

PLANS: dict[str, Callable[[Settings, Corpus, int], list[Stage]]] = {"auto": vem.plan, "vem": vem.plan}


def plan_stages(settings: Settings, corpus: Corpus, n_topics: int) -> list[Stage]:
    if settings.method not in PLANS:
        raise InputError(f"--method must be one of {', '.join(PLANS)}, not {settings.method!r}.")
    return [stage for stage in PLANS[settings.method](settings, corpus, n_topics) if stage.iterations]
