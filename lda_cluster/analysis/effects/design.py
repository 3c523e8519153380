"""From a user's question to a regression: a mean for each group and period, beside the controls."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from scipy import sparse

from lda_cluster.analysis.columns import Column
from lda_cluster.analysis.effects.regression import Regression
from lda_cluster.analysis.facets import categories_of, group_sizes, membership
from lda_cluster.analysis.options import EffectOptions
from lda_cluster.analysis.periods import Period, numbers_of, periods_of
from lda_cluster.analysis.tuning import (
    COMMONEST_CATEGORIES,
    CONTROL_DOCUMENTS,
    EFFECTS_PERIOD_DOCUMENTS,
    MOST_CONTROL_VALUES,
    MOST_GROUPS,
    MOST_MEANS,
)
from lda_cluster.errors import InputError
from lda_cluster.ingest.conditions import values_in
from lda_cluster.ingest.dates import parse_number
from lda_cluster.progress import log

# A cubic spline with two inner knots follows a rise and a fall. A number with no more values than it has
# coefficients is a category.
SPLINE_DEGREE, SPLINE_QUANTILES, SPLINE_COEFFICIENTS = 3, (1 / 3, 2 / 3), 6


@dataclass(frozen=True)
class Term:
    condition: str  # that its documents meet, such as party=A
    documents: int
    group: str | None = None
    period: Period | None = None
    reference: str | None = None  # the group that it is a difference from

    @property
    def name(self) -> str:
        return self.condition if self.period or self.reference is not None else f"mean({self.condition})"


def _groups(column: Column) -> tuple[list[str], sparse.csc_matrix]:
    """The values in order, and values × documents."""
    groups = categories_of(column)
    labels = [value for value, _ in group_sizes(column, groups).most_common()]
    if len(labels) > MOST_GROUPS:
        log.warning(
            "%r has %s values, so only its %d commonest count.", column.name, f"{len(labels):,}", COMMONEST_CATEGORIES
        )
        labels = labels[:COMMONEST_CATEGORIES]
    labels.sort(key=float if all(parse_number(label) is not None for label in labels) else str)
    return labels, membership(column, groups, labels)


def _category_control(column: Column, groups: list[list[str]]) -> sparse.csr_matrix:
    labels = list(group_sizes(column, groups))
    if len(labels) > MOST_CONTROL_VALUES:
        raise InputError(f"{column.name!r} has over {MOST_CONTROL_VALUES:,} values, too many for a control.")
    if len(labels) * CONTROL_DOCUMENTS > len(column.codes):
        log.warning("%r is taken as %s categories, each of few documents.", column.name, f"{len(labels):,}")
    return membership(column, groups, labels).T.tocsr()


def _control(column: Column) -> sparse.csr_matrix:
    """Documents × coefficients. A document without a value has an empty row."""
    if not (parsed := numbers_of(column)):
        return _category_control(column, categories_of(column))
    known = np.flatnonzero([number is not None for number in parsed])
    values, value_of = np.unique(np.array(parsed, float)[known], return_inverse=True)
    if len(values) <= SPLINE_COEFFICIENTS:
        return _category_control(column, [[] if number is None else [str(number)] for number in parsed])
    # The spline is of the ranks, so that a few enormous values cannot settle it. Its basis is that of truncated powers.
    sizes = np.bincount(value_of, column.uses[known])
    ranks = ((np.cumsum(sizes) - sizes / 2) / sizes.sum())[value_of, None]
    by_cell = np.zeros((len(parsed), SPLINE_COEFFICIENTS))
    powers = (2 * ranks - 1) ** np.arange(SPLINE_DEGREE + 1)
    by_cell[known] = np.hstack([powers, (ranks - SPLINE_QUANTILES).clip(min=0) ** SPLINE_DEGREE])
    return sparse.csr_matrix(by_cell)[column.codes]


def _clusters(column: Column) -> np.ndarray:
    """A document without a value is a cluster of its own."""
    same = Column.of(column.name, [" ".join(values_in(cell)).casefold() for cell in column.cells])
    is_blank = np.array([not cell for cell in same.cells])[same.codes][column.codes]
    return np.where(is_blank, len(same.cells) + np.arange(len(is_blank)), same.codes[column.codes])


class Design:
    """For the documents of these columns. It is made before their words are read, so that a mistake shows at once."""

    def __init__(self, options: EffectOptions, columns: dict[str, Column]) -> None:
        self.options, self.names = options, {given: column.name for given, column in columns.items()}
        length = len(next(iter(columns.values())).codes)
        self.groups: Sequence[str | None] = [None]
        self.periods: Sequence[Period | None] = [None]
        self._members, self._period_of = sparse.csc_matrix(np.ones((1, length))), np.zeros(length, int)
        filled: dict[str, np.ndarray] = {}
        if options.by:
            self.groups, self._members = _groups(columns[options.by])
            filled[options.by] = self._members.getnnz(axis=0) > 0
        if options.over:
            by_cell = periods_of(columns[options.over], options.period, EFFECTS_PERIOD_DOCUMENTS)
            self.periods = sorted(set(filter(None, by_cell)))
            place_of: dict[Period | None, int] = {period: place for place, period in enumerate(self.periods)}
            self._period_of = np.take([place_of.get(period, -1) for period in by_cell], columns[options.over].codes)
            filled[options.over] = self._period_of >= 0
        self._controls = [_control(columns[name]) for name in options.control]
        filled |= {name: each.getnnz(axis=1) > 0 for name, each in zip(options.control, self._controls, strict=True)}
        self.without_value = {self.names[name]: int((~has).sum()) for name, has in filled.items() if not has.all()}
        self._complete = np.logical_and.reduce(list(filled.values()))
        self._clusters = _clusters(columns[options.cluster]) if options.cluster else None
        if not self._complete.any():
            raise InputError(f"No document has a value in {' and '.join(map(repr, filled))}.")

    def regression(self, tokens: np.ndarray, *, differences: bool) -> tuple[Regression, list[Term]]:
        """A document with several groups has a row in each, and is a cluster. One without tokens has none."""
        documents, groups = self._members.T.nonzero()
        rows = np.flatnonzero((self._complete & (tokens > 0))[documents])
        clusters = self._clusters
        if clusters is None and (np.diff(documents) == 0).any():
            clusters = np.arange(len(tokens))
        if clusters is not None:
            rows = rows[np.argsort(clusters[documents[rows]], kind="stable")]
        documents, groups = documents[rows], groups[rows]
        cells, cell_of, sizes = np.unique(
            groups * len(self.periods) + self._period_of[documents], return_inverse=True, return_counts=True
        )
        if not 0 < len(cells) <= MOST_MEANS:
            raise InputError(
                f"That asks for {len(cells):,} means of documents that have words. It must be from 1 to "
                f"{MOST_MEANS:,}: give a wider --period, or other documents with --where."
            )
        weights = tokens[documents] if self.options.weight == "tokens" else np.ones(len(documents))
        means = sparse.csr_matrix((np.ones(len(rows)), cell_of, np.arange(len(rows) + 1)))
        predictors = sparse.hstack([means, *(control[documents] for control in self._controls)], "csr", float)
        # Each mean is taken at the controls' average.
        contrasts = np.tile(weights @ predictors / weights.sum(), (len(cells), 1))
        contrasts[:, : len(cells)] = np.eye(len(cells))
        terms = [self._mean(cell, size) for cell, size in zip(cells.tolist(), sizes.tolist(), strict=True)]
        if differences:
            contrasts, terms = self._with_differences(contrasts, terms, documents, cell_of)
        own_clusters = None if clusters is None else clusters[documents]
        return Regression(predictors, contrasts, documents, weights, own_clusters), terms

    def _mean(self, cell: int, documents: int) -> Term:
        group, period = self.groups[cell // len(self.periods)], self.periods[cell % len(self.periods)]
        parts = [(self.options.by, group), (self.options.over, period and period.label)]
        condition = " & ".join(f"{self.names[column]}={value}" for column, value in parts if column)
        return Term(condition, documents, group, period)

    def _with_differences(
        self, contrasts: np.ndarray, means: list[Term], documents: np.ndarray, cell_of: np.ndarray
    ) -> tuple[np.ndarray, list[Term]]:
        column, groups = self.names[str(self.options.by)], [str(mean.group) for mean in means]
        wanted = groups[0] if self.options.reference is None else self.options.reference.strip()
        if len(groups) < 2:
            raise InputError(f"All the documents have {column}={groups[0]}, so there are no groups to compare.")
        if wanted.casefold() not in (folded := [group.casefold() for group in groups]):
            raise InputError(f"No document has {column}={wanted}. The values are: {', '.join(groups)}.")
        first = folded.index(wanted.casefold())
        others = [index for index in range(len(means)) if index != first]
        in_both = np.bincount(cell_of, np.isin(documents, documents[cell_of == first]))
        sizes = [mean.documents + means[first].documents - int(both) for mean, both in zip(means, in_both, strict=True)]
        differences = [Term(f"{column}={groups[i]}", sizes[i], groups[i], reference=groups[first]) for i in others]
        return np.vstack([contrasts[others] - contrasts[first], contrasts]), differences + means
