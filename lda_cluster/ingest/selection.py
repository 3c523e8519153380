"""Which records become documents."""

from collections.abc import Mapping
from functools import cached_property
from typing import NamedTuple

import numpy as np

from lda_cluster.core.texts import Texts
from lda_cluster.ingest.cells import first_filled
from lda_cluster.ingest.column_names import names_of
from lda_cluster.ingest.conditions import Condition
from lda_cluster.ingest.options import SelectionOptions

type Columns = Mapping[str, Texts | list[str]]


def cells_of(wanted: str, columns: Columns, length: int) -> list[str]:
    """Each record's first filled cell under any name of the column."""
    found = [columns[name] for name in names_of(wanted, columns)] or [[""] * length]
    return first_filled([cells.tolist() if isinstance(cells, Texts) else cells for cells in found])


class Dropped(NamedTuple):
    """Numbers of records. Each counts under the first reason that holds."""

    repeated: int
    deleted: int
    unmet: list[int]  # by condition
    short: int
    same_paper: int


class Selection(SelectionOptions):
    def __post_init__(self) -> None:
        super().__post_init__()
        _ = self.conditions  # a bad one is refused before anything is read

    @cached_property
    def conditions(self) -> list[Condition]:
        return list(map(Condition.parse, self.where))

    def refusals(self, columns: Columns, length: int, tokens: np.ndarray | None = None) -> np.ndarray:
        """For each record, the number of the first filter that refuses it, or 0. `min_tokens` is the last filter."""
        refusals = np.zeros(length, np.int16)
        if tokens is not None:
            refusals[tokens < (self.min_tokens or 0)] = len(self.conditions) + 1
        for number, condition in reversed(list(enumerate(self.conditions, 1))):
            cells = cells_of(condition.column, columns, length)
            holds = {cell: condition.holds(cell) for cell in set(cells)}
            refusals[~np.fromiter(map(holds.__getitem__, cells), bool, length)] = number
        return refusals

    def reasons(self, dropped: Dropped) -> dict[str, int]:
        """Each reason that dropped any record, with the number of records."""
        unmet = (f"does not meet {condition}" for condition in self.conditions)
        reasons = [
            ("another record with the same id stays", dropped.repeated),
            ("deleted by a later file or record", dropped.deleted),
            *zip(unmet, dropped.unmet, strict=True),
            (f"shorter than --min-tokens {self.min_tokens}", dropped.short),
            ("the same paper as an earlier record", dropped.same_paper),
        ]
        return {reason: count for reason, count in reasons if count}
