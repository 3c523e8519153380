"""From the records that were read to the documents: repeated ids, then the filters, then repeated papers."""

from collections import Counter
from dataclasses import dataclass

import numpy as np

from lda_cluster.errors import InputError
from lda_cluster.ingest.column_names import names_of
from lda_cluster.ingest.conditions import no_such_column, nothing_left
from lda_cluster.ingest.duplicates import Survivors
from lda_cluster.ingest.papers import can_tell_papers, same_papers
from lda_cluster.ingest.selection import Dropped, Selection, cells_of
from lda_cluster.ingest.spool import Spool
from lda_cluster.ingest.tuning import BATCH_DOCUMENTS


@dataclass(frozen=True, eq=False)
class ChosenRecords:
    read: int  # the number of records in the input
    records: np.ndarray  # those that stay, in rising order
    dropped: Dropped
    same_papers: dict[int, int]  # each record that repeats a paper, with the first one, whether it stays or not


def check_selection(selection: Selection, spool: Spool) -> None:
    """Check the options once all input is read, because its last file may be the first to have a column."""
    names = spool.column_names
    for condition in selection.conditions:
        if not names_of(condition.column, names):
            raise no_such_column(condition.column, names, "input")
    if selection.same_paper == "drop" and not can_tell_papers(names):
        raise InputError(f"--same-paper drop needs DOIs, or titles and years. {no_such_column('doi', names, 'input')}")
    refusals = spool.refusals.view()
    if selection.conditions and refusals.all() and refusals.max() <= len(selection.conditions):
        last, first = (
            selection.conditions[refusals.max() - 1],
            np.flatnonzero(refusals == refusals.max())[:BATCH_DOCUMENTS],
        )
        cells = Counter(cells_of(last.column, spool.columns(first, names_of(last.column, names)), len(first)))
        raise nothing_left(last, cells)


def choose(
    selection: Selection, survivors: Survivors, refusals: np.ndarray, papers: np.ndarray | None
) -> ChosenRecords:
    """Apply the filters to the surviving records. `refusals` and `papers` have a row for every record.

    The filters come after the rule for repeated ids, so a revision that they refuse still replaces its earlier record.
    """
    refused = refusals[survivors.rows]
    _, *unmet, short = np.bincount(refused, minlength=len(selection.conditions) + 2).tolist()
    records = survivors.rows[refused == 0]
    repeats = {} if papers is None else same_papers(papers, records)
    leaving = list(repeats) if selection.same_paper == "drop" else []
    repeated = len(refusals) - len(survivors.rows) - survivors.deleted
    dropped = Dropped(repeated, survivors.deleted, unmet, short, len(leaving))
    if len(survivors.rows) and not len(records):
        reasons = ", ".join(f"{count:,} ({reason})" for reason, count in selection.reasons(dropped).items())
        raise InputError(f"No document is left of {len(refusals):,} records. Dropped: {reasons}.")
    return ChosenRecords(len(refusals), records[~np.isin(records, leaving)] if leaving else records, dropped, repeats)
