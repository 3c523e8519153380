"""A finished model with all that is needed to use it without its corpus."""

from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import numpy as np

from lda_cluster.core.model import Model
from lda_cluster.core.texts import Texts
from lda_cluster.store.arrays import arrays_of_model, model_in
from lda_cluster.store.bundle import Arrays, Bundle, write_bundle

KIND, VERSION = "model", 1


@dataclass(frozen=True, eq=False)
class TrainedModel:
    model: Model
    method: str
    topic_ids: np.ndarray  # int64: the permanent id of each of the model's topics
    next_topic_id: int  # above every id that was ever used
    labels: dict[int, str]  # by topic id
    terms: Texts  # by row: what new text is matched against
    spellings: Texts  # by row: what a reader is shown
    preprocessing: dict[str, Any]
    seeded: dict[str, int] = field(default_factory=dict)  # the id of each topic that seed words name

    def write(self, path: Path) -> None:
        meta = {name: getattr(self, name) for name in ("method", "next_topic_id", "labels", "preprocessing", "seeded")}
        arrays: Arrays = {"topic_ids": self.topic_ids, "terms": self.terms, "spellings": self.spellings}
        write_bundle(path, KIND, VERSION, meta, {**arrays_of_model(self.model, "model"), **arrays})

    @classmethod
    def read(cls, path: Path) -> TrainedModel:
        bundle = Bundle(path, KIND, VERSION)
        return cls(
            model=model_in(bundle, "model"),
            topic_ids=bundle.array("topic_ids"),
            terms=bundle.texts("terms"),
            spellings=bundle.texts("spellings"),
            labels={int(id_): label for id_, label in bundle.meta.pop("labels").items()},
            **bundle.meta,
        )
