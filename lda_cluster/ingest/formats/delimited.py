"""CSV and its kin, separated by commas, semicolons, tabs or bars."""

import csv
import re
from collections.abc import Iterator
from itertools import repeat
from operator import add

from lda_cluster.ingest.batch import Batch
from lda_cluster.ingest.columns import names_text
from lda_cluster.ingest.limits import RECORD_LIMIT
from lda_cluster.ingest.options import ReadOptions
from lda_cluster.ingest.source import Source
from lda_cluster.ingest.tables import Row, filled, find_header, is_sentence, table_batches
from lda_cluster.ingest.tuning import HEAD_BYTES, HEADER_SEARCH_ROWS, SAMPLE_ROWS, SEPARATOR_AGREEMENT, TABLE_AGREEMENT

SEPARATORS = ",;\t|"
NO_SEPARATOR = "\x1f"  # for a single column, whose commas need no quotes
# Tab-separated files seldom quote their cells, so a quotation that opens a cell and ends inside it is text.
QUOTATION = re.compile(r'(?<![^\t])"[^"\t](?:[^"\t]|"")*+"[^\t]+')


def recognises(source: Source, options: ReadOptions, in_folder: bool) -> bool:
    if source.suffix in (".csv", ".tsv", ".tab") or options.text_column:
        return True
    # Under any other name, it takes a line of short headings, one of them for the text, and rows as wide.
    lines = source.head.split("\n", HEADER_SEARCH_ROWS)[:HEADER_SEARCH_ROWS]
    if in_folder:  # where plain files are documents: only a first line that no letter or address could have
        lines = [] if re.search("[,;] ", lines[0]) or not "".join(lines[1:]).strip() else lines[:1]
    headings = (re.split(f"[{SEPARATORS}]", line) for line in lines)
    if not any(
        len(cells) > 1 and not any(map(is_sentence, cells)) and names_text(cells, options) for cells in headings
    ):
        return False
    named, agreement, *_ = max(_fit(source, separator, options) for separator in SEPARATORS)
    return named and agreement > TABLE_AGREEMENT


def _fit(source: Source, separator: str, options: ReadOptions) -> tuple[bool, float, int, int, str]:
    """Whether this separator shows a header that names the text, the share of rows as wide as it, how near the
    top it is, and its width.
    """
    lines = source.head.split("\n", SAMPLE_ROWS)[:SAMPLE_ROWS]
    rows = [cells for cells in csv.reader(lines, delimiter=separator, skipinitialspace=True) if filled(cells)]
    if not rows:
        return False, 0, 0, 0, separator
    top = find_header(rows, options)
    header, *below = rows[top:]
    if len(source.start) >= HEAD_BYTES:
        below = below[:-1]  # cut short
    matching = sum(len(cells) >= len(header) and not filled(cells[len(header) :]) for cells in below)
    agreement = (matching + 1) / (len(below) + 1) if len(header) > 1 else 0
    return names_text(header, options), agreement, -top, len(header), separator


def read(source: Source, options: ReadOptions) -> Iterator[Batch]:
    named, agreement, *_, separator = max(_fit(source, separator, options) for separator in SEPARATORS)
    if agreement < SEPARATOR_AGREEMENT and not (named and agreement):
        separator = "\t" if source.suffix in (".tsv", ".tab") else ","
        if _fit(source, separator, options)[3] == 1:
            separator = NO_SEPARATOR
    return table_batches(source, _rows(source, separator), options)


def _quoted(cell: re.Match[str]) -> str:
    return '"' + cell[0].replace('"', '""') + '"'


def _holds_a_row(cell: str, width: int) -> bool:
    return width > 1 and any(line.count("\t") == width - 1 and line[:1] > " " for line in cell.split("\n")[1:])


def _rows(source: Source, separator: str) -> Iterator[Row]:
    csv.field_size_limit(RECORD_LIMIT)
    line = 1  # where the row starts
    lines = source.record_lines(lambda: line)
    if separator == "\t":
        lines = (QUOTATION.sub(_quoted, line) if line.startswith('"') or '\t"' in line else line for line in lines)
    reader = csv.reader(map(add, lines, repeat("\n")), delimiter=separator, skipinitialspace=True, strict=True)
    try:
        for cells in reader:
            if separator == "\t" and reader.line_num > line and any(_holds_a_row(cell, len(cells)) for cell in cells):
                raise source.error(line, "a quote here takes the next rows into its cell. Remove it, or save as CSV")
            if line > 1 or "".join(cells)[:5] not in ("sep=", "sep=,", "sep=;"):  # Excel's hint
                yield line, cells
            line = reader.line_num + 1
    except csv.Error as error:
        raise source.error(line, f"a quoted cell in this row is not closed properly ({error})") from error
