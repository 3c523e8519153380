"""Rows and models as the named arrays of a bundle."""

from typing import Any

import numpy as np

from lda_cluster.core.model import Model
from lda_cluster.core.rows import Rows
from lda_cluster.store.bundle import Bundle


def arrays_of_rows(rows: Rows, name: str) -> dict[str, np.ndarray]:
    """The rows as arrays, in the narrowest types that hold the values."""
    arrays = {"lengths": np.diff(rows.offsets), "topics": rows.topics, "counts": rows.counts}
    narrow = {key: array.astype(np.min_scalar_type(array.max(initial=0))) for key, array in arrays.items()}
    return {f"{name}.{key}": array for key, array in (narrow | {"width": np.array(rows.width)}).items()}


def rows_in(bundle: Bundle, name: str) -> Rows:
    lengths = bundle.array(f"{name}.lengths")
    offsets = np.zeros(len(lengths) + 1, np.int64)
    np.cumsum(lengths, dtype=np.int64, out=offsets[1:])
    topics = bundle.array(f"{name}.topics").astype(np.uint16, copy=False)
    return Rows(offsets, topics, bundle.array(f"{name}.counts").astype(np.int64), int(bundle.array(f"{name}.width")))


def arrays_of_model(model: Model, name: str) -> dict[str, np.ndarray]:
    fields = ("totals", "n_words", "unit", "alpha", "eta")
    numbers = {f"{name}.{key}": np.asarray(getattr(model, key)) for key in fields}
    return arrays_of_rows(model.rows, f"{name}.rows") | numbers


def model_in(bundle: Bundle, name: str) -> Model:
    scalars: dict[str, Any] = {key: bundle.array(f"{name}.{key}").item() for key in ("n_words", "unit", "eta")}
    return Model(
        rows=rows_in(bundle, f"{name}.rows"),
        totals=bundle.array(f"{name}.totals").copy(),
        alpha=bundle.array(f"{name}.alpha").copy(),
        **scalars,
    )
