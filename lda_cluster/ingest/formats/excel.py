"""Excel and OpenDocument workbooks."""

from collections.abc import Iterator

from lda_cluster.helper import HelperEndedError, limited
from lda_cluster.ingest.batch import Batch
from lda_cluster.ingest.cells import cell_text
from lda_cluster.ingest.columns import names_text
from lda_cluster.ingest.formats.workbook_loader import Sheets, load
from lda_cluster.ingest.limits import WORKBOOK_SECONDS, unpacked_limit
from lda_cluster.ingest.options import ReadOptions
from lda_cluster.ingest.source import Source
from lda_cluster.ingest.tables import Row, table_batches
from lda_cluster.ingest.tuning import HEADER_SEARCH_ROWS, WORKBOOK_COPIES
from lda_cluster.ingest.unpacking import seekable


def recognises(source: Source, options: ReadOptions, in_folder: bool) -> bool:
    # Some exports are tab-separated text under the name .xls.
    container = source.start.startswith((b"PK\3\4", b"\xd0\xcf\x11\xe0"))
    return container and source.suffix in (".xlsx", ".xlsm", ".xlsb", ".xls", ".ods", "")


def read(source: Source, options: ReadOptions) -> Iterator[Batch]:
    return table_batches(source, rows(source, options), options)


def rows(source: Source, options: ReadOptions) -> Iterator[Row]:
    names, sheets = _load(source, options.sheet or "")
    if not sheets:
        raise source.error(None, f"there is no sheet {options.sheet!r}. The sheets are: {', '.join(names)}")
    used = [name for name, rows in sheets.items() if rows]
    with_text = [
        name
        for name in used
        if any(names_text(map(cell_text, row), options) for _, row in sheets[name][:HEADER_SEARCH_ROWS])
    ]
    if len(chosen := with_text or used) > 1:
        raise source.error(None, f"choose a sheet with --sheet. The sheets are: {', '.join(names)}")
    for name in chosen:
        if len(names) > 1:
            source.note(f"the sheet {name!r} is read. The sheets are: {', '.join(names)}")
        yield from ((line, list(map(cell_text, row))) for line, row in sheets[name])


def _load(source: Source, sheet: str) -> Sheets:
    with seekable(source) as file:
        data = file.read()
    memory = WORKBOOK_COPIES * unpacked_limit(source.stored_bytes or len(data))
    try:
        return source.findings.helper.call(limited, memory, WORKBOOK_SECONDS, load, data, sheet)
    except (HelperEndedError, ValueError, OverflowError) as error:
        if isinstance(error, HelperEndedError) and error.out_of_memory:
            problem = f"this workbook needs over {memory >> 20:,} MB of memory, the limit for a file of its size"
            raise source.error(None, f"{problem}. Delete any cells far from the table, or save it as CSV") from error
        raise source.error(None, f"cannot read this workbook ({error})") from error
