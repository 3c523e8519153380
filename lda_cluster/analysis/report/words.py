"""What the page's search needs: the ways to type each word, and the topics that use it."""

from typing import Any

import numpy as np

from lda_cluster.analysis.inflections import rows_by_form
from lda_cluster.analysis.search import ignored_words
from lda_cluster.analysis.tuning import MOST_SEARCH_ENTRIES, SMALLEST_MATCH
from lda_cluster.store.corpus import Corpus
from lda_cluster.store.trained import TrainedModel

WHOLE_SHARE = 10_000  # shares are whole numbers of these parts, which is finer than the page shows them


def _seen_forms(corpus: Corpus | None) -> list[str]:
    if corpus is None or (forms := corpus.vocabulary.forms) is None:
        return []
    return forms.forms.take(np.flatnonzero((forms.form_words >= 0) & corpus.vocabulary.kept[forms.form_words])).tolist()


def words_data(trained: TrainedModel, corpus: Corpus | None) -> dict[str, Any]:
    """A model with too many entries loses those that are smallest beside their word's largest."""
    rows, of_word = trained.model.rows, trained.model.rows.row_indices()
    totals, largest = rows.row_sums(), np.zeros(len(rows), np.int64)
    np.maximum.at(largest, of_word, rows.counts)
    beside_largest, least = rows.counts / largest[of_word], 0.0
    if rows.entries > MOST_SEARCH_ENTRIES:
        least = np.partition(beside_largest, -MOST_SEARCH_ENTRIES)[-MOST_SEARCH_ENTRIES]
    kept = np.flatnonzero((beside_largest > least) | (beside_largest == 1))
    forms = rows_by_form(trained, _seen_forms(corpus))
    return {
        "spellings": trained.spellings.tolist(),
        "tokens": np.rint(totals * trained.model.unit).astype(np.int64),
        "forms": list(forms),
        "form_rows": list(forms.values()),
        "ignored": sorted(ignored_words(trained)),
        "offsets": of_word[kept].searchsorted(np.arange(len(rows) + 1)),
        "topics": rows.topics[kept],
        "shares": np.rint(rows.counts[kept] / totals[of_word[kept]] * WHOLE_SHARE).astype(np.uint16),
        "whole_share": WHOLE_SHARE,
        "smallest_match": max(SMALLEST_MATCH, float(least)),
    }
