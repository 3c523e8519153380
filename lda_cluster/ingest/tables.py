"""Rows of cells, from a delimited file or a sheet: the header, and the documents below it."""

import re
from collections.abc import Iterable, Iterator, Sequence
from itertools import chain, takewhile

from lda_cluster.ingest.batch import Batch
from lda_cluster.ingest.columns import (
    IDS,
    check_width,
    is_usual_text,
    known_export,
    names_text,
    plain_name,
    roles_of,
    table_batch,
)
from lda_cluster.ingest.limits import RECORD_LIMIT
from lda_cluster.ingest.options import ReadOptions
from lda_cluster.ingest.source import Origin
from lda_cluster.ingest.tuning import (
    BATCH_BYTES,
    BATCH_DOCUMENTS,
    EXTRA_HEADER_ROWS,
    HEADER_FULLNESS,
    HEADER_SEARCH_ROWS,
    MOST_CELLS_WITHOUT_HEADER,
    SAMPLE_ROWS,
    SENTENCE_WORDS,
)

Row = tuple[int, list[str]]  # its line, and its cells
DIGITS = re.compile(r"\d+")
QUESTION_ENDINGS = ("?", ":")


def filled(cells: Sequence[str]) -> int:
    return sum(bool(cell.strip()) for cell in cells)


def find_header(rows: Sequence[Sequence[str]], options: ReadOptions) -> int:
    """The header's index. It is the first row that names a text column, or else the first that is about full."""
    sizes = [filled(cells) for cells in rows]
    usual = sorted(sizes)[len(sizes) // 2]
    # A data frame's index has no name.
    sizes = [size + (not cells[0] and size == len(cells) - 1) for size, cells in zip(sizes, rows, strict=True)]
    full = [index for index, size in enumerate(sizes[:HEADER_SEARCH_ROWS]) if size > HEADER_FULLNESS * usual] or [0]
    named = [index for index, cells in enumerate(rows[:HEADER_SEARCH_ROWS]) if names_text(cells, options)]
    # Further down, `Text` or `Abstract` may be a value.
    for index in named:
        if index <= full[0] or max(sizes[:index]) < sizes[index] or set(map(plain_name, rows[index])) & set(IDS):
            return index
    return full[0]


def is_sentence(cell: str) -> bool:
    return len(cell.split(None, SENTENCE_WORDS)) >= SENTENCE_WORDS


def _column_names(header: Sequence[str]) -> list[str]:
    names: dict[str, None] = {}
    for number, cell in enumerate(header, 1):
        name = " ".join(cell.split()) or str(number)
        names[f"{name} ({number})" if name in names else name] = None
    return list(names)


def _first_rows(source: Origin, rows: Iterator[Row]) -> list[Row]:
    first, size = [], 0
    for row in rows:
        check_width(source, len(row[1]))
        first.append(row)
        size += sum(map(len, row[1]))
        if len(first) == SAMPLE_ROWS or size > RECORD_LIMIT:
            break
    return first


def _below_headings(source: Origin, names: list[str], rows: list[Row]) -> list[Row]:
    """A survey's export has its questions, and more, in rows below the header."""
    export = known_export(names)

    def is_heading(row: Row) -> bool:
        if export and export.ids and export.heading_id is not None:
            column = list(map(plain_name, names)).index(plain_name(export.ids[0]))
            return bool(re.fullmatch(export.heading_id, "".join(row[1][column : column + 1]).strip()))
        # An older export has V1, V2 and so on above the names.
        return bool((below := known_export(row[1])) and below.heading_id)

    headings = len(list(takewhile(is_heading, rows[:EXTRA_HEADER_ROWS])))
    if headings:
        source.note(f"the header has {headings + 1} rows")
    return rows[headings:]


def table_batches(source: Origin, rows: Iterable[Row], options: ReadOptions) -> Iterator[Batch]:
    """Blank rows are passed over."""
    rows = (row for row in rows if any(map(str.strip, row[1])))
    first = _first_rows(source, rows)
    if not first:
        return
    top = find_header([cells for _, cells in first], options)
    header = first[top][1]
    if top:
        source.note(f"the table starts on line {first[top][0]}")
    if not names_text(header, options) and not known_export(header) and _lacks_header(header, options):
        source.note("there is no header, so the columns are called 1, 2 and so on")
        names, top = _column_names([""] * len(header)), -1
    elif not options.text_column and _may_be_data(header, [cells for _, cells in first[top + 1 :]]):
        choice = "Give --text-column: the column's name if it is a header, or else its number"
        raise source.error(first[top][0], f"this row may be a header or a document. {choice}")
    else:
        names = _column_names(header)
    first, width = _below_headings(source, names, first[top + 1 :]), len(names)
    sample = {name: [cells[index] for _, cells in first if index < len(cells)] for index, name in enumerate(names)}
    roles = roles_of(source, sample, options)
    needed = 1 + max(index for index, name in enumerate(names) if name in chain(*roles.texts))

    # Scopus writes more of these cells than its header names.
    funding = max((index for index, name in enumerate(names) if name.startswith("Funding Text")), default=0)

    def batch(table: list[list[str]]) -> Batch:
        columns = zip(names, header, zip(*table, strict=False), strict=False)
        wanted = {name: cells for name, heading, cells in columns if heading.strip() or any(cells)}
        return table_batch(roles, wanted, len(table))

    waiting, size = [], 0
    for line, cells in chain(first, rows):
        if len(cells) != width:
            if funding and len(cells) > width:
                surplus = slice(funding, funding + len(cells) - width + 1)
                cells[surplus] = [" ".join(cells[surplus])]
            if len(cells) < needed or filled(cells[width:]):
                raise source.error(line, _wrong_width(len(cells), width))
            cells += [""] * (width - len(cells))
        if cells != header or top < 0:  # as where files were joined
            waiting.append(cells)
            size += sum(map(len, cells))
        if size >= BATCH_BYTES or len(waiting) >= BATCH_DOCUMENTS:
            yield batch(waiting)
            waiting, size = [], 0
    if waiting:
        yield batch(waiting)


def _wrong_width(cells: int, width: int) -> str:
    advice = "A cell that holds the separator or a line break needs quotes"
    if cells == 1:
        return f"this row has only one cell, but the header has {width}. If it is a heading, delete it. {advice}"
    return f"this row has {cells} cells, but the header has {width}. {advice}"


def is_word_above_numbers(heading: str, cells: list[str]) -> bool:
    return bool(cells) and not DIGITS.search(heading) and all(map(DIGITS.search, cells))


def _is_statement(cell: str) -> bool:
    return is_sentence(cell) and not cell.rstrip().endswith(QUESTION_ENDINGS)


def _may_be_data(header: Sequence[str], below: list[list[str]]) -> bool:
    """Whether a row without any usual heading could be the first document, which taking it for a header would lose."""
    if known_export(header) or any(plain_name(cell) in IDS or is_usual_text(cell) for cell in header):
        return False
    # A row of numbers alone is taken for a data frame's default headings.
    if numbers := sum(cell.strip().isdigit() for cell in header):
        return numbers < filled(header)
    columns = [(heading, cells) for heading, *cells in zip(header, *below, strict=False) if heading and filled(cells)]
    # A code or date, such as d1 above d2, is no heading.
    if any(
        DIGITS.search(heading) and DIGITS.sub("0", heading) == DIGITS.sub("0", cells[0]) for heading, cells in columns
    ):
        return True
    # A survey's headings may be sentences too, but it has a question, or a word above numbers.
    is_survey = any(cell.rstrip().endswith(QUESTION_ENDINGS) for cell in header) or any(
        is_word_above_numbers(heading, list(filter(None, cells))) for heading, cells in columns
    )
    return any(map(_is_statement, header)) and not is_survey


def _lacks_header(cells: Sequence[str], options: ReadOptions) -> bool:
    """A survey's header holds sentences too, but it has questions or short names beside them, and no numbers."""
    if options.text_column:
        return all(name.isdigit() for name in options.text_column)
    has_number = any(cell.strip().isdigit() for cell in cells)
    return any(map(_is_statement, cells)) and (filled(cells) <= MOST_CELLS_WITHOUT_HEADER or has_number)
