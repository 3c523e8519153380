"""The columns of a corpus that topics can be followed over: dates and categories."""

import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from datetime import date
from itertools import groupby
from typing import TYPE_CHECKING

import numpy as np

from lda_cluster.analysis.matched import Piece
from lda_cluster.errors import InputError
from lda_cluster.ingest.columns import plain_name
from lda_cluster.progress import log
from lda_cluster.store.corpus import Corpus

if TYPE_CHECKING:
    from scipy.sparse import csc_matrix

MAX_CATEGORIES, MAX_PERIODS = 30, 80
PERIOD_DOCUMENTS = 5  # on average, at least
DATED_SHARE = 0.8  # of a column's filled cells, to be a column of dates: exports have some such as "in press"
# The plain names of a document's own date. The page is made to be passed on, so no other column is charted unasked:
# it may name people or tell what is private to them.
OWN_DATE = re.compile(
    r"(publication|pub|publish|published|document|creation|created)?(year|date|time|datetime|timestamp)"
    r"|(year|date)?(published|created|issued|posted)(at|on)?|(year|date)ofpublication"
    r"|createdutc|ts|py|dp|jahr|datum|ann[ée]e|año|fecha"
)
ISO_DATE = re.compile(r"(\d{4})([-/]?)(\d\d)(?:\2(\d\d))?(?!\d)")
YEAR = re.compile(r"(?<!\d)(1[4-9]\d\d|2[01]\d\d)(?!\d)")

Date = tuple[int, ...]  # a year and, as far as they are certain, its month and day


@dataclass(frozen=True, eq=False)
class Facet:
    name: str
    kind: str  # "date" or "category"
    labels: list[str]
    members: csc_matrix  # labels × documents
    without_value: int  # documents whose cell is blank or, among dates, is not one


def parse_date(text: str) -> Date | None:
    """Only the year is taken from a date such as 01/02/2024, whose month is in doubt."""
    if (found := ISO_DATE.match(text)) and YEAR.fullmatch(found[1]):
        try:
            day = date(int(found[1]), int(found[3]), int(found[4] or 1))
            return (day.year, day.month, day.day)[: 3 if found[4] else 2]
        except ValueError:
            pass
    found = YEAR.search(text)
    return (int(found[1]),) if found else None


def _periods(dates: list[Date | None], documents: int) -> list[list[str]]:
    """Days, months, years or runs of years: the finest that leave enough documents in each."""
    known = {when for when in dates if when}
    most = min(MAX_PERIODS, max(6, documents // PERIOD_DOCUMENTS))
    for length in range(min(map(len, known)), 0, -1):
        if len({when[:length] for when in known}) <= most:
            return [["-".join(f"{part:02}" for part in when[:length])] if when else [] for when in dates]
    step = next(step for step in (2, 5, 10, 25, 50, 200) if len({when[0] // step for when in known}) <= most)
    return [[f"{when[0] // step * step}–{when[0] // step * step + step - 1}"] if when else [] for when in dates]


def make_facet(name: str, cells: list[str]) -> Facet | None:
    """None for a column that is empty."""
    from scipy.sparse import csc_matrix

    uses = Counter(cells)
    values, weights = [value.strip() for value in uses], list(uses.values())
    filled = sum(weight for value, weight in zip(values, weights, strict=True) if value)
    dates = list(map(parse_date, values))
    is_date = sum(weight for when, weight in zip(dates, weights, strict=True) if when) > DATED_SHARE * filled
    if is_date:
        groups = _periods(dates, filled)
    else:
        groups = [list(filter(None, dict.fromkeys(part.strip() for part in value.split("; ")))) for value in values]
    sizes: Counter[str] = Counter()
    for group, weight in zip(groups, weights, strict=True):
        for label in group:
            sizes[label] += weight
    if not sizes:
        return None
    labels = sorted(sizes) if is_date else sorted(sizes, key=lambda label: (-sizes[label], label))[:MAX_CATEGORIES]

    index_of = {label: index for index, label in enumerate(labels)}
    by_value = [[index_of[label] for label in group if label in index_of] for group in groups]
    offsets, rows = np.cumsum([0, *map(len, by_value)]), [index for indices in by_value for index in indices]
    members = csc_matrix((np.ones(len(rows), np.float32), rows, offsets), shape=(len(labels), len(values)))
    code_of = {value: code for code, value in enumerate(uses)}
    without_value = sum(weight for group, weight in zip(groups, weights, strict=True) if not group)
    kind = "date" if is_date else "category"
    return Facet(name, kind, labels, members[:, [code_of[cell] for cell in cells]], without_value)


def find_facets(corpus: Corpus, work: Sequence[Piece], wanted: Sequence[str] = ()) -> list[Facet]:
    """Over the documents of `work`, in its order. Without `wanted`, only the documents' own date."""
    if list(wanted) == ["none"]:
        return []
    shards = [(index, np.concatenate([piece.rows for piece in same])) for index, same in groupby(work, _shard_of)]
    names = list(dict.fromkeys(name for index, _ in shards for name in corpus.shard(index).columns()))

    def cells_of(name: str) -> list[str]:
        cells: list[str] = []
        for index, rows in shards:
            column = corpus.shard(index).columns().get(name)
            cells += [""] * len(rows) if column is None else column.take(rows).tolist()
        return cells

    def facet_of(name: str) -> Facet | None:
        spellings = sorted(_in_any_case(name, names), key=name.__ne__)  # the exact one first
        return make_facet(spellings[0], _merged(list(map(cells_of, spellings))))

    facets, others = [], []
    for name in wanted:
        if not _in_any_case(name, names):
            known = f"Its columns are: {', '.join(names)}." if names else "It has only text and ids."
            raise InputError(f"The corpus has no column {name!r}. {known}")
        if (facet := facet_of(name)) is None:
            raise InputError(f"The column {name!r} is empty.")
        facets.append(facet)
    if wanted:
        return facets
    for name in dict.fromkeys(_in_any_case(name, names)[0] for name in names):
        facet = facet_of(name) if OWN_DATE.fullmatch(plain_name(name)) else None
        if facet and facet.kind == "date" and len(facet.labels) > 1:
            facets.append(facet)
        else:
            others.append(repr(name))
    if others:
        log.info("Columns that are charted only if --by names them: %s.", ", ".join(others))
    return facets


def _shard_of(piece: Piece) -> int:
    return piece.shard


def _in_any_case(wanted: str, names: list[str]) -> list[str]:
    return [name for name in names if name.casefold() == wanted.casefold()]


def _merged(columns: list[list[str]]) -> list[str]:
    """One file's `Year` and another's `year` are one column. Two that disagree on a document are not."""
    merged, *others = columns
    for other in others:
        pairs = [(ours.strip(), theirs.strip()) for ours, theirs in zip(merged, other, strict=True)]
        if not any(ours and theirs and ours != theirs for ours, theirs in pairs):
            merged = [ours or theirs for ours, theirs in pairs]
    return merged
