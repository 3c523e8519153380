"""A program that loads a workbook within a limit on its memory: `workbook_loader.py BYTES SHEET < FILE`.

The library builds a whole sheet at once, and aborts the process if memory runs out. A few kilobytes can ask for
gigabytes, with one far cell or one long string that many cells share. So it runs apart from the reader.
"""

import pickle
import resource
import sys
from contextlib import suppress
from typing import Any

from python_calamine import CalamineError, CalamineWorkbook


def load(wanted: str) -> tuple[list[str], dict[str, list[tuple[int, list[Any]]]]]:
    """All sheets' names, and the numbered rows, without blank ones, of the wanted sheet or else of each."""
    sys.stdin.buffer.seek(0)
    workbook, sheets = CalamineWorkbook.from_filelike(sys.stdin.buffer), {}
    for name in workbook.sheet_names:
        if name.casefold() == (wanted or name).casefold():
            rows = workbook.get_sheet_by_name(name, load_merged_cells=False).to_python(skip_empty_area=False)
            sheets[name] = [(number, row) for number, row in enumerate(rows, 1) if row.count("") < len(row)]
    return workbook.sheet_names, sheets


if __name__ == "__main__":
    resource.setrlimit(resource.RLIMIT_CORE, (0, 0))
    with suppress(ValueError):  # a lower limit is in force already
        resource.setrlimit(resource.RLIMIT_DATA, (int(sys.argv[1]),) * 2)
    try:
        pickle.dump(load(sys.argv[2]), sys.stdout.buffer)
    except CalamineError as error:
        sys.exit(str(error))
