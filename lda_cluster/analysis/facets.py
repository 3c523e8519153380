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
from lda_cluster.progress import log
from lda_cluster.store.corpus import Corpus

if TYPE_CHECKING:
    from scipy.sparse import csc_matrix

MAX_FACETS, MAX_CATEGORIES, MAX_PERIODS = 8, 30, 80
PERIOD_DOCUMENTS = 5  # on average, at least
# For a column to be chosen unasked:
LONGEST_MEAN_CELL = 150  # bytes
SMALLEST_CATEGORY = 3  # documents
SMALLEST_COVERAGE = 0.25  # of the documents
DATE_NAME = re.compile(r"year|date|time|publi[sc]|created|jahr|datum|ann[ée]e|año|fecha|^(py|dp|da)$", re.IGNORECASE)
# The page is made to be passed on, and other categories may name people or tell what is private to them.
PUBLIC_NAME = re.compile(
    r"journal|source ?title|(document )?type|language|(author |index )?keywords|label|category|section|folder|party",
    re.IGNORECASE,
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


def make_facet(name: str, cells: list[str], *, asked: bool) -> Facet | None:
    """None for a column that is no use. One that was `asked` for is refused only if it is empty."""
    from scipy.sparse import csc_matrix

    uses = Counter(cells)
    values, weights = [value.strip() for value in uses], list(uses.values())
    filled = sum(weight for value, weight in zip(values, weights, strict=True) if value)
    dated = DATE_NAME.search(name) or asked or all(value[4:5] == "-" for value in values[:100] if value)
    dates = [parse_date(value) if dated and (asked or len(value) < 40) else None for value in values]
    is_date = sum(weight for when, weight in zip(dates, weights, strict=True) if when) > 0.8 * filled
    if is_date:
        groups = _periods(dates, filled)
    else:
        groups = [list(filter(None, dict.fromkeys(part.strip() for part in value.split("; ")))) for value in values]
    sizes: Counter[str] = Counter()
    for group, weight in zip(groups, weights, strict=True):
        for label in group:
            sizes[label] += weight
    commonest = sorted(sizes, key=lambda label: (-sizes[label], label))[:MAX_CATEGORIES]
    labels = sorted(sizes) if is_date else [label for label in commonest if asked or sizes[label] >= SMALLEST_CATEGORY]

    index_of = {label: index for index, label in enumerate(labels)}
    by_value = [[index_of[label] for label in group if label in index_of] for group in groups]
    covered = sum(weight for indices, weight in zip(by_value, weights, strict=True) if indices)
    numbers = len(sizes) > 12 and all(re.fullmatch(r"[\d.,\s-]+", label) for label in labels)
    suits = len(labels) > 1 and covered >= SMALLEST_COVERAGE * len(cells)
    if not labels or not (asked or (suits and (is_date or not numbers))):
        return None
    offsets, rows = np.cumsum([0, *map(len, by_value)]), [index for indices in by_value for index in indices]
    members = csc_matrix((np.ones(len(rows), np.float32), rows, offsets), shape=(len(labels), len(values)))
    code_of = {value: code for code, value in enumerate(uses)}
    return Facet(name, "date" if is_date else "category", labels, members[:, [code_of[cell] for cell in cells]])


def find_facets(corpus: Corpus, work: Sequence[Piece], wanted: Sequence[str] = ()) -> list[Facet]:
    """Over the documents of `work`, in its order. Without `wanted`, the columns that suit, dates first."""
    if list(wanted) == ["none"]:
        return []
    shards = [(index, np.concatenate([piece.rows for piece in same])) for index, same in groupby(work, _shard_of)]
    sizes: Counter[str] = Counter()
    for index, _ in shards:
        sizes.update({name: len(texts.utf8) for name, texts in corpus.shard(index).columns().items()})
    names = [_column_named(name, list(sizes)) for name in wanted]
    names = names or [name for name, size in sizes.items() if size <= LONGEST_MEAN_CELL * corpus.positions]
    cells: dict[str, list[str]] = {name: [] for name in names}
    for index, rows in shards:
        columns = corpus.shard(index).columns()
        for name, collected in cells.items():
            collected += columns[name].take(rows).tolist() if name in columns else [""] * len(rows)
    facets = []
    for name, collected in cells.items():
        if facet := make_facet(name, collected, asked=bool(wanted)):
            facets.append(facet)
        elif wanted:
            raise InputError(f"The column {name!r} is empty.")
    if wanted:
        return facets
    public = [facet for facet in facets if facet.kind == "date" or PUBLIC_NAME.fullmatch(facet.name)]
    chosen = sorted(public, key=lambda facet: facet.kind != "date")[:MAX_FACETS]
    if others := [repr(facet.name) for facet in facets if facet not in chosen]:
        log.info("Columns that are charted only if --by names them: %s.", ", ".join(others))
    return chosen


def _shard_of(piece: Piece) -> int:
    return piece.shard


def _column_named(wanted: str, names: list[str]) -> str:
    for name in sorted(names, key=wanted.__ne__):
        if name.casefold() == wanted.casefold():
            return name
    others = f"Its columns are: {', '.join(names)}." if names else "It has only text and ids."
    raise InputError(f"The corpus has no column {wanted!r}. {others}")
