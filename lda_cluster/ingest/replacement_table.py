"""Reading the user's table of phrases and synonyms."""

import csv
import re
from collections.abc import Iterator, Mapping
from contextlib import closing
from pathlib import Path

from lda_cluster.errors import InputError
from lda_cluster.ingest.formats import excel
from lda_cluster.ingest.options import ReadOptions, Table
from lda_cluster.ingest.source import open_source
from lda_cluster.ingest.tables import Row

ARROW = re.compile(r"\u2192|\u21d2|-+>|=>|\s=\s")
LESSER_ARROW = re.compile(r"=|:\s")  # these also stand inside entries, so they count only in a line of one cell
SEPARATORS = "\t;,|"
COMMENT = re.compile(r"\s*\"?(#(\s|$)|sep=.?\W*$)")
QUOTES = '"\u201c\u201d\u201e'
FROM_HEADINGS = {"from", "old", "find", "search", "source", "original", "pattern", "phrase", "term", "word", "text"}
FROM_HEADINGS |= {"variant", "synonym", "entry", "replace", "before", "input", "label"}
TO_HEADINGS = {"to", "new", "with", "replace", "replacement", "replace by", "replace with", "target", "after"}
TO_HEADINGS |= {"canonical", "preferred", "standard", "token", "output", "lemma"}
EXAMPLE = "Write a phrase and what replaces it, such as: heart attack, myocardial_infarction"


def read_replacements(given: Table) -> Iterator[tuple[str, str, str]]:
    """Each entry's place for messages, its phrase, and its replacement, which is empty for a phrase to join."""
    if isinstance(given, Mapping):
        yield from (("--replace", str(phrase).strip(), str(word or "").strip()) for phrase, word in given.items())
        return
    if not isinstance(given, str | Path):
        raise InputError("replace must be a file, or a dict such as {'heart attack': 'myocardial_infarction'}.")
    rows = [(line, [" ".join(cell.split()).strip(QUOTES) for cell in cells]) for line, cells in _rows(given)]
    rows = [(line, cells) for line, cells in rows if any(cells) and not COMMENT.match(cells[0])]
    rows, columns = _below_header(rows)
    if not rows:
        raise InputError(f"{given} is empty. {EXAMPLE}")
    first = min(next(index for index, cell in enumerate(cells) if cell) for _, cells in rows)
    for line, cells in rows:
        place = f"{given}, line {line:,}"
        if columns is None and any(cells[first + 2 :]):
            raise InputError(f"{place}: this row has more than two cells. {EXAMPLE}")
        phrase, word = ("".join(cells[index : index + 1]) for index in columns or (first, first + 1))
        yield place, phrase, word


def _below_header(rows: list[Row]) -> tuple[list[Row], tuple[int, int] | None]:
    """The rows below any header, and the two columns that it names. Only one-cell titles may stand above it."""
    for top, (_, cells) in enumerate(rows):
        names = [cell.casefold().replace("_", " ") for cell in cells]
        sources, targets = ([i for i, name in enumerate(names) if name in own] for own in (FROM_HEADINGS, TO_HEADINGS))
        if pairs := [(source, target) for source in sources for target in targets if source != target]:
            return [row for row in rows[top + 1 :] if row[1] != cells], pairs[0]
        if sum(map(bool, cells)) > 1:
            break
    return rows, None


def _rows(path: str | Path) -> list[Row]:
    with open_source(path) as source, closing(source.findings.helper):
        if excel.recognises(source, ReadOptions(), in_folder=False):
            return list(excel.rows(source, ReadOptions()))
        lines = [(number, line) for number, line in enumerate(source.lines(), 1) if not COMMENT.match(line)]
    for number, line in lines:
        if line.count('"') % 2:
            raise source.error(number, "a quote is not closed in this line. An entry cannot hold a line break")
    plain = [line for _, line in lines if not ARROW.search(line)]
    separator = max(SEPARATORS, key=lambda each: sum(each in line for line in plain))
    return [(number, _cells(line.partition(" # ")[0], separator)) for number, line in lines]


def _cells(line: str, separator: str) -> list[str]:
    if ARROW.search(line):
        return ARROW.split(line.rstrip(SEPARATORS))
    cells = next(csv.reader([line], delimiter=separator, skipinitialspace=True), [])
    return LESSER_ARROW.split(cells[0]) if len(cells) == 1 else cells
