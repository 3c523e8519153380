"""Runs in a helper, within a limit on its memory.

The library builds a whole sheet at once, and aborts the process if memory runs out. A few kilobytes can ask for
gigabytes, with one far cell or one long string that many cells share.
"""

import io
from typing import Any

type Sheets = tuple[list[str], dict[str, list[tuple[int, list[Any]]]]]


def load(data: bytes, wanted: str) -> Sheets:
    """All sheets' names, and the numbered rows, without blank ones, of the wanted sheet or else of each."""
    from python_calamine import CalamineError, CalamineWorkbook

    try:
        workbook, sheets = CalamineWorkbook.from_filelike(io.BytesIO(data)), {}
        for name in workbook.sheet_names:
            if name.casefold() == (wanted or name).casefold():
                rows = workbook.get_sheet_by_name(name, load_merged_cells=False).to_python(skip_empty_area=False)
                sheets[name] = [(number, row) for number, row in enumerate(rows, 1) if row.count("") < len(row)]
    except CalamineError as error:
        raise ValueError(str(error)) from None
    return workbook.sheet_names, sheets
