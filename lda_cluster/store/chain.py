"""All that training carries from one iteration to the next."""

from dataclasses import dataclass

import numpy as np

from lda_cluster.store.bundle import Bundle
from lda_cluster.store.model import Model
from lda_cluster.store.rows import Rows


@dataclass(frozen=True, eq=False)
class Chain:
    model: Model
    origins: np.ndarray  # for each topic, its place in the first model, or -1 for one that came later
    has_assignments: bool = False  # whether each token has a topic, held by whoever maps it
    summed: Rows | None = None  # the samples' counts, added up for their average

    @classmethod
    def starting_from(cls, model: Model) -> Chain:
        return cls(model, np.arange(model.n_topics))

    def to_arrays(self) -> dict[str, np.ndarray]:
        arrays = self.model.to_arrays("model") | {"origins": self.origins}
        arrays["has_assignments"] = np.array(self.has_assignments)
        return arrays | ({} if self.summed is None else self.summed.to_arrays("summed"))

    @classmethod
    def from_bundle(cls, bundle: Bundle) -> Chain:
        return cls(
            Model.from_bundle(bundle, "model"),
            bundle.array("origins"),
            bool(bundle.array("has_assignments")),
            Rows.from_bundle(bundle, "summed") if bundle.names("summed") else None,
        )
