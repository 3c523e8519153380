"""Excel and OpenDocument workbooks."""

from collections.abc import Iterator

from lda_cluster.ingest.batch import Batch
from lda_cluster.ingest.columns import cell_text, names_text
from lda_cluster.ingest.options import ReadOptions
from lda_cluster.ingest.source import Source
from lda_cluster.ingest.tables import TITLE_ROWS, table_batches


def recognises(source: Source, options: ReadOptions) -> bool:
    # Some exports are tab-separated text under the name .xls.
    container = source.start.startswith((b"PK\3\4", b"\xd0\xcf\x11\xe0"))
    return container and source.suffix in (".xlsx", ".xlsm", ".xlsb", ".xls", ".ods", "")


def read(source: Source, options: ReadOptions) -> Iterator[Batch]:
    from python_calamine import CalamineError, CalamineWorkbook

    try:
        with source.seekable() as file:
            workbook = CalamineWorkbook.from_filelike(file)
        names = workbook.sheet_names
        chosen = [name for name in names if name.casefold() == (options.sheet or name).casefold()]
        sheets = {
            name: workbook.get_sheet_by_name(name, load_merged_cells=False).to_python(skip_empty_area=False)
            for name in chosen
        }
    except CalamineError as error:
        raise source.error(None, f"cannot read this workbook ({error})") from error
    if not chosen:
        raise source.error(None, f"there is no sheet {options.sheet!r}. The sheets are: {', '.join(names)}")
    used = [name for name, rows in sheets.items() if rows]
    with_text = [
        name for name in used if any(names_text(map(cell_text, row), options) for row in sheets[name][:TITLE_ROWS])
    ]
    if len(chosen := with_text or used) > 1:
        raise source.error(None, f"choose a sheet with --sheet. The sheets are: {', '.join(names)}")
    for name in chosen:
        if len(names) > 1:
            source.note(f"reading the sheet {name!r} of: {', '.join(names)}")
        yield from table_batches(source, enumerate((list(map(cell_text, row)) for row in sheets[name]), 1), options)
