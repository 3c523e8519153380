"""A whole method: EM for LDA, with α and η fixed."""

from dataclasses import dataclass, replace

from lda_cluster.methods.stage import Method
from lda_cluster.methods.step import Step
from lda_cluster.methods.updates import TAKE_MAPPED
from lda_cluster.methods.variational.estep import SUM_UNIT
from lda_cluster.methods.variational.vem import estep_options


@dataclass(frozen=True)
class PlainEM:
    iterations: int
    options: dict
    eta: float
    name: str = "plain-em"
    method: str = "vem"  # It needs the same memory as that method.

    def iterate(self, chain, iteration):
        step = Step("estep", options=self.options, updates=(TAKE_MAPPED,))  # The expected counts become the topics.
        sums = iteration.run(step, chain.model).sums
        model = replace(chain.model, totals=sums["totals"], unit=self.options["unit"], eta=self.eta)
        return replace(chain, model=model), float(sums["bound"] * SUM_UNIT)

    def converged(self, objectives, topics):
        return False


def plan(settings, corpus, n_topics):
    return [PlainEM(settings.iterations or 50, estep_options(settings, corpus), settings.fixed_eta)]


PLAIN_EM = Method(plan)
