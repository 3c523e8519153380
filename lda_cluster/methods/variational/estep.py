"""The maps that fit each document's topic proportions: the E-step, and inference."""

import math

import numpy as np

from lda_cluster.core.documents import Documents
from lda_cluster.core.model import Model
from lda_cluster.core.statistics import Statistics
from lda_cluster.kernels.sparse import Tally
from lda_cluster.methods import tuning
from lda_cluster.methods.step import Step
from lda_cluster.methods.workspace import ModelRows, Workspace
from lda_cluster.store.corpus import Corpus

# Stands in for a probability of zero, as e^-100 does in lda-c, but leaves float32 room to divide by it.
PROBABILITY_FLOOR = 1e-25
# The sums "bound", "tokens" and "alpha" are multiples of this.
SUM_UNIT = 2.0**-14


def count_unit(corpus: Corpus, eta: float) -> float:
    """What expected counts are rounded to: fine enough to vanish beside η and beside a typical word's weight."""
    weight = corpus.vocabulary.token_counts.sum() / sum(shard.entries for shard in corpus.manifest.shards)
    # Without smoothing, a cell that is rounded to zero never returns.
    wanted = max(tuning.FINEST_COUNT_UNIT, min(eta / 2, tuning.COARSEST_COUNT_UNIT * min(1, weight)))
    # All the tokens must fit 63 bits, also when a mini-batch stands for the corpus.
    return 2.0 ** math.floor(math.log2(max(wanted, corpus.manifest.tokens * 2.0**-56)))


class EStep:
    """The expected counts of each word in each topic.

    The option `scales` multiplies each topic's counts. The others are those of `run` in workers/vector/estep.pyx.
    """

    def __init__(self, step: Step, model: Model, workspace: Workspace, rows: ModelRows) -> None:
        self.kernel = workspace.kernel("estep")
        self.options = step.options | {"sum_unit": SUM_UNIT}
        scales = self.options.pop("scales", 1.0)
        self.table = workspace.dense_topics(model, rows, self.kernel.lanes, PROBABILITY_FLOOR, scales)
        self.alpha = model.alpha
        self.tables = {"words": (rows.length, model.n_topics)}

    def run(self, documents: Documents, tallies: dict[str, Tally], assignments: np.ndarray | None) -> Statistics:
        sums = self.kernel.run(documents, self.table, self.alpha, tally=tallies["words"], **self.options)
        return Statistics(sums=sums)


class Infer(EStep):
    """Each document's `keys`, `tokens` and `proportions`, which are γ divided by its sum."""

    def __init__(self, step: Step, model: Model, workspace: Workspace, rows: ModelRows) -> None:
        super().__init__(step, model, workspace, rows)
        self.options.setdefault("drop_below", self.options["tolerance"])
        self.tables = {}

    def run(self, documents: Documents, tallies: dict[str, Tally], assignments: np.ndarray | None) -> Statistics:
        gamma = np.zeros((len(documents), len(self.alpha)), np.float32)
        tokens = np.zeros(len(documents))
        sums = self.kernel.run(documents, self.table, self.alpha, expected=gamma, lengths=tokens, **self.options)
        gamma += self.alpha.astype(np.float32)
        gamma /= gamma.sum(axis=1, keepdims=True)
        return Statistics(sums=sums, per_document={"keys": documents.keys, "tokens": tokens, "proportions": gamma})
