"""A model as another tool's files hold it. They leave much unsaid."""

import math
from dataclasses import dataclass, field
from typing import Any

import numpy as np

from lda_cluster.core.limits import MAX_TOPICS
from lda_cluster.core.rows import Rows
from lda_cluster.errors import InputError

# Weights become integers whose sum has this many bits: all that a float64 holds.
WEIGHT_BITS = 52
# Weights this close to whole numbers are counts with a prior added and taken away again.
WHOLE_WITHIN = 1e-6


@dataclass(frozen=True, eq=False)
class Foreign:
    format: str  # as the user is told it
    rows: Rows
    unit: float  # the tokens in one count
    eta: float
    has_sizes: bool = True  # otherwise each topic's weights sum to 1
    words: list[str] | None = None
    alpha: np.ndarray | None = None
    topic_ids: np.ndarray | None = None
    documents: int | None = None
    labels: dict[int, str] = field(default_factory=dict)
    # Only our own export says how text became words.
    terms: list[str] | None = None
    preprocessing: dict[str, Any] | None = None


def require_topic_count(name: str, n_topics: float) -> None:
    if not 1 <= n_topics <= MAX_TOPICS:
        raise InputError(f"{name} has {n_topics:,.0f} topics, and a model can have from 1 to {MAX_TOPICS:,}.")


def require_weights(name: str, weights: np.ndarray) -> None:
    """Of topics × words."""
    require_topic_count(name, len(weights))
    if not np.isfinite(weights.sum()):
        raise InputError(f"{name} holds values that are infinite or not numbers.")
    if (weights < 0).any():
        raise InputError(f"{name} holds negative values. Give probabilities or counts, and not their logarithms.")
    if not weights.any():
        raise InputError(f"{name} gives no word any weight.")


def as_rows(weights: np.ndarray) -> tuple[Rows, float]:
    """Topics × words as integer counts, and the weight of one count."""
    unit = 1.0
    if np.abs(weights - np.rint(weights)).max() > WHOLE_WITHIN or not 1 <= weights.sum() < 2**WEIGHT_BITS:
        unit = 2.0 ** (math.ceil(math.log2(weights.sum() or 1)) - WEIGHT_BITS)
    return Rows.from_dense(np.rint(weights.T / unit)), unit


def from_smoothed_counts(format: str, weights: np.ndarray) -> Foreign:
    """Each weight is a count plus η, so the least one is η. From 1 on it may be a count, and is left in."""
    eta = float(weights.min())
    eta = eta if eta < min(1, weights.max()) else 0.0
    return Foreign(format, *as_rows(weights - eta), eta)


def from_probabilities(format: str, topics: np.ndarray, tokens: np.ndarray | None = None) -> Foreign:
    """`tokens` has each topic's size."""
    weights = topics if tokens is None else topics * tokens[:, None]
    return Foreign(format, *as_rows(weights), eta=0.0, has_sizes=tokens is not None)
