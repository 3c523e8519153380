"""A cell's text, without what exports put in place of it or after it."""

import re
from collections.abc import Iterable, Sequence
from datetime import UTC, datetime
from typing import Any

import numpy as np

# What R, pandas, spreadsheets, Reddit and Scopus write where there is nothing.
MISSING = frozenset(["NA", "N/A", "n/a", "#N/A", "<NA>", "NaN", "nan", "NULL", "None", "-"])
PLACEHOLDERS = MISSING | {"null", "[deleted]", "[removed]", "[No abstract available]", "No abstract available."}
LONGEST_PLACEHOLDER = max(map(len, PLACEHOLDERS))

NOTICE_CHARACTERS = 900  # the longest, which quote a licence, have about 700
# What follows the end of a sentence, or a year after ©. Without ©, it takes more than "Copyright" to make a notice.
NOTICE = re.compile(
    r"""(?: [.!?] [)\]"\u201d]? \s* | [)\]>]\s+(?!©) | \S\s(?=©\ ?(?:19|20)\d\d) ) (?P<notice>
        (?:(?:Crown\ |This\ article\ is\ protected\ by\ )?[Cc]opyright:?\ ?|<CopyrightInformation>)?
        (?:©|\[copyright\]) (?!\ ?(?!the\ |by\ )[a-z<]) (?: .{0,250} | (?=.*(?:[Ll]icen[cs]|Creative\ Commons)).* )
      | (?:(?:Crown\ )?Copyright:?\ (?:\([cC]\)\ ?)?|\([cC]\)\ ?)(?:19|20)\d\d[,.]?\ (?:[A-Z]|by\ ).{0,200}
      | Copyright\ of\ .{1,200}\ is\ the\ property\ of\ .*
      | <CopyrightInformation>.*
      | Published\ by\ Elsevier.{0,100}
      | \(Psyc(?:INFO|Info)\ Database\ Record[^.]*\.?
      | This\ article\ is\ protected\ by\ copyright\.\ All\ rights\ reserved\.
    )\s*\Z""",
    re.VERBOSE | re.DOTALL,
)
SHORT_NOTICE = 250  # characters, for those that have neither © nor "Copyright"
# What databases say of an abstract, anywhere in it.
REMARK = re.compile(
    r"\([A-Z][a-z]+\)\s\[ABSTRACT\sFROM\s[A-Z]+\]|\[(ABSTRACT\sFROM\s[A-Z]+|Author\sAbstract|PUBLICATION\sABSTRACT|References:\s\d+)\]"
    r"|\(ABSTRACT\sTRUNCATED( AT \d+ WORDS)?\)"
)
UNIX_TIME = re.compile(r"\d{9,10}(\.\d+)?")


def cell_text(value: Any) -> str:
    if isinstance(value, str):
        return value
    if isinstance(value, np.ndarray):  # as a data frame holds Parquet's lists
        return "; ".join(map(cell_text, value.flat))
    if value is None or type(value).__name__ == "NAType" or value != value:  # pandas's NA cannot be compared
        return ""
    if isinstance(value, float) and value.is_integer():  # as spreadsheets and data frames hold whole numbers
        return str(int(value))
    if isinstance(value, list | tuple):
        return "; ".join(map(cell_text, value))
    if isinstance(value, dict):
        return "; ".join(map(cell_text, value.values()))
    return value.decode(errors="replace") if isinstance(value, bytes) else str(value)


def as_cells(values: Sequence[Any]) -> list[str]:
    return [value if type(value) is str else cell_text(value) for value in values]


def first_filled(columns: Sequence[list[str]]) -> list[str]:
    """For each row, the first cell that is not blank."""
    if len(columns) == 1:
        return columns[0]
    return [next(filter(str.strip, row), "") for row in zip(*columns, strict=True)]


def is_placeholder(cell: str) -> bool:
    return len(cell) <= LONGEST_PLACEHOLDER and cell.strip() in PLACEHOLDERS


def as_texts(values: Sequence[Any]) -> list[str]:
    """The cells of a text column. A cell that is a list holds tokens or sentences, which are joined."""
    cells = as_cells([" ".join(as_cells(value)) if type(value) in (list, np.ndarray) else value for value in values])
    return [cell if len(cell) > LONGEST_PLACEHOLDER or not is_placeholder(cell) else "" for cell in cells]


def as_ids(values: Sequence[Any]) -> list[str]:
    return ["" if id_ in MISSING else id_ for id_ in map(str.strip, as_cells(values))]


def without_notice(abstract: str) -> str:
    """The abstract without a closing copyright or licence notice."""
    # Looking for a few letters first is far quicker than the patterns are.
    if abstract.endswith(("]", "WORDS)", "TRUNCATED)")) or ("[" in abstract and "[ABSTRACT" in abstract):
        abstract = REMARK.sub("", abstract).rstrip()
    end, last = abstract[-NOTICE_CHARACTERS:], abstract[-SHORT_NOTICE:]
    is_marked = (
        "©" in end or "opyright" in end or "(c)" in last or "(C)" in last or "Elsevier" in last or "(Psyc" in last
    )
    if is_marked and (found := NOTICE.search(end.replace("\u00a0", " "))):
        is_listing = found["notice"].startswith("(c)") and "(b)" in abstract and "ights" not in found["notice"]
        return abstract if is_listing else abstract[: len(abstract) - len(end) + found.start("notice")].rstrip()
    return abstract


def join_parts(parts: Iterable[str]) -> str:
    return "\n".join(filter(None, parts))


def year_in(date: str) -> str:
    year = re.search(r"\d{4}", date)
    return year[0] if year else ""


def iso_time(cell: str) -> str:
    """Seconds since 1970 as a date and time. Anything else stays as it is."""
    return datetime.fromtimestamp(float(cell), UTC).isoformat() if UNIX_TIME.fullmatch(cell) else cell
