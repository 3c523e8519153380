"""All that training carries from one iteration to the next."""

from dataclasses import dataclass

from lda_cluster.store.model import Model
from lda_cluster.store.rows import Rows


@dataclass(frozen=True, eq=False)
class Chain:
    model: Model
    has_assignments: bool = False  # whether each token has a topic, held by whoever maps it
    summed: Rows | None = None  # the samples' counts, added up for their average
    samples: int = 0
