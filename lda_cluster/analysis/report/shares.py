"""The report's charts: each topic's share in a column's groups or periods, as `effects` estimates it."""

from pathlib import Path
from typing import Any

import numpy as np

from lda_cluster.analysis.columns import Column
from lda_cluster.analysis.effects.design import Design
from lda_cluster.analysis.effects.regression import estimate
from lda_cluster.analysis.effects.shares import Shares, WholeDocuments, find_shares
from lda_cluster.analysis.effects.table import intervals
from lda_cluster.analysis.facets import categories_of, group_sizes, own_dates
from lda_cluster.analysis.options import EffectOptions
from lda_cluster.analysis.periods import dates_of
from lda_cluster.analysis.tuning import MOST_PAIRED_TOPICS
from lda_cluster.errors import InputError
from lda_cluster.progress import log
from lda_cluster.store.themes import ungrouped
from lda_cluster.store.trained import TrainedModel

DECIMALS = 6  # as many as the table of `effects` has


class _Chart:
    def __init__(self, column: Column) -> None:
        self.name, self.is_date = column.name, bool(dates_of(column))
        groups = [] if self.is_date else categories_of(column)
        if not (self.is_date or any(groups)):
            raise InputError(f"The column {column.name!r} is empty.")
        options = EffectOptions(over=self.name) if self.is_date else EffectOptions(by=self.name)
        self.design = Design(options, {self.name: column})
        left_out = self.design.without_value.get(self.name, 0)
        self.without_value = left_out if self.is_date else int(column.uses[[not group for group in groups]].sum())
        self.with_rare_values = left_out - self.without_value
        self.rare_values = 0 if self.is_date else len(group_sizes(column, groups)) - len(self.design.groups)

    def data(self, shares: Shares, threads: int | None) -> dict[str, Any]:
        regression, terms = self.design.regression(shares.tokens, differences=False)
        estimates = estimate(regression, shares.sums, shares.tokens, threads)
        by_topic = (np.ascontiguousarray(table.T).round(DECIMALS) for table in intervals(terms, estimates))
        values = [
            {
                "label": term.period.label if term.period else term.group,
                "middle": term.period and term.period.middle,
                "documents": term.documents,
            }
            for term in terms
        ]
        facts = ("name", "is_date", "without_value", "rare_values", "with_rare_values")
        tables = dict(zip(("shares", "lows", "highs"), by_topic, strict=True))
        return {name: getattr(self, name) for name in facts} | {"values": values} | tables


class Charts:
    def __init__(self, trained: TrainedModel, documents: WholeDocuments, names: list[str] | None) -> None:
        """Without names, only the documents' own date is charted."""
        self._trained, self._documents = trained, documents
        wanted = own_dates(documents.columns) if names is None else names
        self._charts = [_Chart(documents.column(name)) for name in wanted]
        if names is None:
            self._charts = [chart for chart in self._charts if len(chart.design.periods) > 1]
            if set(documents.columns.names).difference(wanted):
                log.info("To chart another of the corpus's columns, name it with --by.")
        if self._charts and (trained.model.n_topics < 2 or ungrouped(trained).model.n_topics > MOST_PAIRED_TOPICS):
            warn = log.warning if names else log.info
            warn("No column is charted, because that takes from 2 to %s topics.", f"{MOST_PAIRED_TOPICS:,}")
            self._charts = []

    def data(self, threads: int | None, scratch: Path) -> dict[str, Any]:
        if not self._charts:
            return {}
        shares = find_shares(self._trained, self._documents, threads, scratch)
        has_words = shares.tokens > 0
        weights = np.divide(1 / has_words.sum(), shares.tokens, out=np.zeros(len(has_words)), where=has_words)
        return {
            "columns": [chart.data(shares, threads) for chart in self._charts],
            "average_shares": (weights.astype(np.float32) @ shares.sums).astype(float).clip(0, 1).round(DECIMALS),
            "confused": shares.confused,
            "without_words": int((~has_words).sum()),
        }
