"""Small results as CSV files, in which no cell is a formula."""

import csv
import io
import re
from collections.abc import Iterable, Sequence
from functools import partial
from pathlib import Path
from typing import Any

from lda_cluster.analysis.outputs import require_replaceable, starts_like
from lda_cluster.errors import InputError
from lda_cluster.ingest.dates import NUMBER
from lda_cluster.paths import is_folder
from lda_cluster.store.files import atomic_file

FORMULA_STARTS = ("=", "+", "-", "@", "\t", "\r")


def inert(text: str) -> str:
    """With an apostrophe in front, if a spreadsheet would take it for a formula."""
    is_number = len(text) > 1 and NUMBER.fullmatch(text)
    return f"'{text}" if text.startswith(FORMULA_STARTS) and not is_number else text


def without_apostrophe(text: str) -> str:
    """The reverse of `inert`."""
    return text[1:] if text.startswith("'") and inert(text[1:]) == text else text


def _cell(value: Any) -> Any:
    if isinstance(value, float):
        return f"{value:.6g}"
    return inert(value) if isinstance(value, str) else value


def csv_bytes(rows: Iterable[Sequence[Any]]) -> bytes:
    text = io.StringIO()
    csv.writer(text, lineterminator="\n").writerows(map(_cell, row) for row in rows)
    return text.getvalue().encode()


def check_csv_path(out: Path, kind: str, heading: Sequence[str], option: str = "--out") -> None:
    """It may replace only a file with exactly this heading."""
    if out.suffix.lower() != ".csv":
        raise InputError(f"{option} must end in .csv, and is {out}.")
    if not is_folder(out.parent):
        raise InputError(f"There is no folder {out.parent} to write {out.name} in.")
    require_replaceable(out, kind, partial(starts_like, pattern=re.escape(csv_bytes([heading]))))


def write_csv(out: Path, heading: Sequence[str], rows: Iterable[Sequence[Any]]) -> None:
    with atomic_file(out) as file:
        file.write(csv_bytes([heading, *rows]))
