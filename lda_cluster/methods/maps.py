"""The maps that a step can name."""

from collections.abc import Callable
from typing import Protocol

import numpy as np

from lda_cluster.core.documents import Documents
from lda_cluster.core.model import Model
from lda_cluster.core.statistics import Statistics
from lda_cluster.kernels.sparse import Tally
from lda_cluster.methods.samplers.sweep import Sweep
from lda_cluster.methods.step import Step
from lda_cluster.methods.variational.estep import EStep, Infer
from lda_cluster.methods.workspace import ModelRows, Workspace


class Map(Protocol):
    """A map is made once for a step, and then run by several threads at once on different documents."""

    tables: dict[str, tuple[int, int]]  # the shape of each tally that `run` adds to; "words" goes to the blocks

    def run(self, documents: Documents, tallies: dict[str, Tally], assignments: np.ndarray | None) -> Statistics:
        """Returns what is not tallied. `assignments` is the topic of each token, updated in place."""
        ...


MAPS: dict[str, Callable[[Step, Model, Workspace, ModelRows], Map]] = {"estep": EStep, "infer": Infer, "sweep": Sweep}
