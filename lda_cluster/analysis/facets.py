"""The columns of a corpus that topics can be followed over: dates and categories."""

import re
from collections import Counter
from dataclasses import dataclass
from typing import TYPE_CHECKING

import numpy as np

from lda_cluster.analysis.columns import Column, Columns
from lda_cluster.analysis.periods import dates_of, usual_periods
from lda_cluster.analysis.tuning import COMMONEST_CATEGORIES
from lda_cluster.errors import InputError
from lda_cluster.ingest.column_names import names_of
from lda_cluster.ingest.columns import plain_name
from lda_cluster.ingest.conditions import values_in

if TYPE_CHECKING:
    from scipy.sparse import csc_matrix

# The plain names of a document's own date. A report is made to be passed on, so no other column is charted unasked:
# it may name people or tell what is private to them.
OWN_DATE = re.compile(
    r"(publication|pub|publish|published|document|creation|created)?(year|date|time|datetime|timestamp)"
    r"|(year|date)?(published|created|issued|posted)(at|on)?|(year|date)ofpublication"
    r"|createdutc|ts|py|dp|jahr|datum|ann[ée]e|año|fecha"
)


@dataclass(frozen=True, eq=False)
class Facet:
    name: str
    labels: list[str]
    column: Column
    groups: list[list[str]]  # the labels of each of the column's cells

    def documents(self, label: str) -> np.ndarray:
        return np.flatnonzero(np.take([label in group for group in self.groups], self.column.codes))


def membership(column: Column, groups: list[list[str]], labels: list[str]) -> csc_matrix:
    """Labels × documents, from the labels of each of the column's cells."""
    from scipy.sparse import csc_matrix

    index_of = {label: index for index, label in enumerate(labels)}
    by_cell = [[index_of[label] for label in group if label in index_of] for group in groups]
    offsets, rows = np.cumsum([0, *map(len, by_cell)]), [index for indices in by_cell for index in indices]
    members = csc_matrix((np.ones(len(rows), np.float32), rows, offsets), shape=(len(labels), len(groups)))
    return members[:, column.codes]


def group_sizes(column: Column, groups: list[list[str]]) -> Counter[str]:
    sizes: Counter[str] = Counter()
    for group, uses in zip(groups, column.uses.tolist(), strict=True):
        for label in group:
            sizes[label] += uses
    return sizes


def categories_of(column: Column) -> list[list[str]]:
    """The values of each cell. Those that differ only in case get their commonest spelling."""
    groups, spellings = list(map(values_in, column.cells)), dict[str, str]()
    for value, _ in group_sizes(column, groups).most_common():
        spellings.setdefault(value.casefold(), value)
    return [list(dict.fromkeys(spellings[value.casefold()] for value in group)) for group in groups]


def make_facet(column: Column) -> Facet | None:
    """None for a column that is empty."""
    if dates := dates_of(column):
        groups = [[period.label] if period else [] for period in usual_periods(dates, column)]
    else:
        groups = categories_of(column)
    if not (sizes := group_sizes(column, groups)):
        return None
    labels = sorted(sizes) if dates else sorted(sizes, key=lambda label: (-sizes[label], label))[:COMMONEST_CATEGORIES]
    return Facet(column.name, labels, column, groups)


def required_facet(column: Column) -> Facet:
    if (facet := make_facet(column)) is None:
        raise InputError(f"The column {column.name!r} is empty.")
    return facet


def own_dates(columns: Columns) -> list[str]:
    """The names of the columns that hold the documents' own date."""
    names = dict.fromkeys(min(names_of(name, columns.names), key=columns.names.index) for name in columns.names)
    return [name for name in names if OWN_DATE.fullmatch(plain_name(name)) and dates_of(columns[name])]
