"""All that training carries from one iteration to the next, apart from the blocks and the token assignments."""

from dataclasses import dataclass
from functools import partial

import numpy as np

from lda_cluster.core.blocks import Block
from lda_cluster.core.model import Model


@dataclass(frozen=True, eq=False)
class Chain:
    model: Model  # During training it has no rows, because those are in the blocks.
    origins: np.ndarray  # for each topic, its place in the first model, or -1 for one that came later
    has_assignments: bool = False  # whether each token has a topic, held by whoever maps it
    pending: tuple[partial[Block], ...] = ()  # changes already made to `model` that the blocks still need

    @classmethod
    def starting_from(cls, model: Model) -> Chain:
        return cls(model, np.arange(model.n_topics))
