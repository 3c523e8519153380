"""The dates and numbers that a column's cells hold."""

import math
import re
from datetime import date

ISO_DATE = re.compile(r"(\d{4})([-/]?)(\d\d)(?:\2(\d\d))?(?!\d)")
YEAR = re.compile(r"(?<!\d)(1[4-9]\d\d|2[01]\d\d)(?!\d)")
NUMBER = re.compile(r"[+-]?(\d+\.?\d*|\.\d+)([eE][+-]?\d+)?", re.ASCII)

type Date = tuple[int, ...]  # a year and, as far as they are certain, its month and day


def parse_date(text: str) -> Date | None:
    """Only the year is taken from a date such as 01/02/2024, whose month is in doubt."""
    if (found := ISO_DATE.match(text)) and YEAR.fullmatch(found[1]):
        try:
            day = date(int(found[1]), int(found[3]), int(found[4] or 1))
            return (day.year, day.month, day.day)[: 3 if found[4] else 2]
        except ValueError:
            pass
    number = parse_number(text)
    found = YEAR.search(text) if number is None else YEAR.fullmatch(f"{number:g}")  # 0.1492 is no year
    return (int(found[1]),) if found else None


def parse_number(text: str) -> float | None:
    return float(text) if NUMBER.fullmatch(text) and math.isfinite(float(text)) else None
