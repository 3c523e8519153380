"""The small sums that a step returns. Adding them is exact, so their order and grouping cannot matter."""

from collections.abc import Sequence
from dataclasses import dataclass, field

import numpy as np

from lda_cluster.core.rows import Rows, add_rows


@dataclass(frozen=True, eq=False)
class Statistics:
    tables: dict[str, Rows] = field(default_factory=dict)  # added
    sums: dict[str, np.ndarray] = field(default_factory=dict)  # int64, added
    per_document: dict[str, np.ndarray] = field(default_factory=dict)  # joined in any order; "keys" says whose
    saved_files: list[str] = field(default_factory=list)  # joined: what this step wrote for a checkpoint


def _by_name[Value](parts: Sequence[dict[str, Value]]) -> dict[str, list[Value]]:
    found: dict[str, list[Value]] = {}
    for part in parts:
        for name, value in part.items():
            found.setdefault(name, []).append(value)
    return found


def add_statistics(parts: Sequence[Statistics]) -> Statistics:
    """Each name is added over the parts that have it."""
    return Statistics(
        {name: add_rows(each) for name, each in _by_name([part.tables for part in parts]).items()},
        {name: sum(each[1:], each[0]) for name, each in _by_name([part.sums for part in parts]).items()},
        {name: np.concatenate(each) for name, each in _by_name([part.per_document for part in parts]).items()},
        [name for part in parts for name in part.saved_files],
    )
