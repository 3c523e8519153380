"""From the records that were read to the documents: repeated ids, then the filters, then repeated papers."""

from dataclasses import dataclass

import numpy as np

from lda_cluster.errors import InputError
from lda_cluster.ingest.duplicates import Survivors
from lda_cluster.ingest.papers import same_papers
from lda_cluster.ingest.selection import Dropped, Selection


@dataclass(frozen=True, eq=False)
class Choice:
    records: np.ndarray  # rising
    dropped: Dropped
    same_papers: dict[int, int]  # each record that repeats a paper, with the first one, whether it stays or not


def choose(selection: Selection, survivors: Survivors, refusals: np.ndarray, papers: np.ndarray | None) -> Choice:
    """`refusals` and the hashes of `papers` are those of all records.

    The filters come second, so that a revision which they refuse still replaces its earlier record.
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
    return Choice(records[~np.isin(records, leaving)] if leaving else records, dropped, repeats)
