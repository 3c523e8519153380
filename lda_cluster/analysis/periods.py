"""Cutting a column of dates or numbers into periods."""

import math
import re
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from lda_cluster.analysis.columns import Column
from lda_cluster.analysis.tuning import (
    FEW_PERIODS,
    FINEST_PERIOD,
    MOST_PERIODS,
    NUMBER_PERIODS,
    PARSED_SHARE,
    WORDS_PERIOD_DOCUMENTS,
    YEAR_WIDTHS,
)
from lda_cluster.errors import InputError
from lda_cluster.ingest.conditions import values_in
from lda_cluster.ingest.dates import Date, parse_date, parse_number

UNITS = ("year", "month", "day")  # by the parts of a date that they need
# A comma that cannot stand between thousands.
DECIMAL_COMMA = re.compile(r"[+-]?(\d+,(\d\d?|\d{4,})|0,\d+)")


class Period(NamedTuple):
    middle: float  # in years, for dates
    label: str


def _if_mostly_parsed[Value](column: Column, parsed: list[Value | None]) -> list[Value | None]:
    filled = column.uses[[bool(values_in(cell)) for cell in column.cells]].sum()
    return parsed if column.uses[[value is not None for value in parsed]].sum() > PARSED_SHARE * filled else []


def dates_of(column: Column) -> list[Date | None]:
    """By cell. Empty unless it is a column of dates."""
    return _if_mostly_parsed(column, [parse_date(cell.strip()) for cell in column.cells])


def numbers_of(column: Column) -> list[float | None]:
    """By cell, with dates in years. Empty unless it is a column of numbers or dates."""
    if dates := dates_of(column):
        return [when and _middle(when) for when in dates]  # type: ignore[misc]
    cells = [cell.strip() for cell in column.cells]
    comma = "." if any(map(DECIMAL_COMMA.fullmatch, cells)) else ""
    return _if_mostly_parsed(column, [parse_number(cell.replace(",", comma)) for cell in cells])


def _middle(when: Date) -> float:
    """A year alone stands at its own number, as on a chart of years."""
    if len(when) == 1:
        return when[0]
    return when[0] + (when[1] - 1 + ((when[2] - 0.5) / 31 if len(when) == 3 else 0.5)) / 12


def _calendar_periods(dates: Sequence[Date | None], length: int) -> list[Period | None]:
    cut = [when[:length] if when and len(when) >= length else None for when in dates]
    return [Period(_middle(when), "-".join(f"{part:02}" for part in when)) if when else None for when in cut]


def _even_periods(numbers: Sequence[float | None], width: float) -> list[Period | None]:
    whole = float(width).is_integer() and all(float(number or 0).is_integer() for number in numbers)

    def period(number: float) -> Period:
        start = math.floor(round(number / width, 9)) * width
        if whole:
            return Period(start + (width - 1) / 2, f"{start:.0f}" + f"–{start + width - 1:.0f}" * (width > 1))
        return Period(start + width / 2, f"{start:.10g} to {start + width:.10g}")

    return [None if number is None else period(number) for number in numbers]


def _years(dates: Sequence[Date | None]) -> list[float | None]:
    return [when[0] if when else None for when in dates]


def usual_periods(
    dates: Sequence[Date | None], column: Column, documents: int = WORDS_PERIOD_DOCUMENTS
) -> list[Period | None]:
    """Days, months, years or runs of years: the finest that leave so many documents in each, on average."""
    known = {when for when in dates if when}
    most = min(MOST_PERIODS, max(FEW_PERIODS, int(column.uses[list(map(bool, dates))].sum()) // documents))
    for length in range(min(map(len, known)), 0, -1):
        if len({when[:length] for when in known}) <= most:
            return _calendar_periods(dates, length)
    width = next(width for width in YEAR_WIDTHS if len({when[0] // width for when in known}) <= most)
    return _even_periods(_years(dates), width)


def periods_of(column: Column, width: str | None, documents: int) -> list[Period | None]:
    """By cell. `width` is a unit or a number: of years, for dates. Without it, see `usual_periods`."""
    dates, unit = dates_of(column), str(width).lower().removesuffix("s")
    if dates and width is None:
        return usual_periods(dates, column, documents)
    if dates and unit in UNITS:
        if not any(periods := _calendar_periods(dates, UNITS.index(unit) + 1)):
            raise InputError(f"The dates of {column.name!r} give no {unit}. Only those such as 2024-03-15 do.")
        return periods
    if not (numbers := _years(dates) or numbers_of(column)):
        raise InputError(f"The column {column.name!r} holds neither dates nor numbers. Compare its groups with --by.")
    if width is None:
        known = [number for number in numbers if number is not None]
        return _even_periods(numbers, _round_width((max(known) - min(known)) / NUMBER_PERIODS, known))
    finest = FINEST_PERIOD * max(abs(number or 0) for number in numbers)
    if (size := parse_number(str(width)) or 0) <= finest or (dates and not size.is_integer()):
        advice = f"a whole number of years, or one of {', '.join(UNITS)}" if dates else f"a number above {finest:.2g}"
        raise InputError(f"--period must be {advice}, not {width!r}.")
    return _even_periods(numbers, size)


def _round_width(least: float, numbers: list[float]) -> float:
    """1, 2 or 5 times a power of ten, and at least 1 for whole numbers."""
    least = max(least, 1) if np.all(np.mod(numbers, 1) == 0) else least or 1
    power = 10.0 ** math.floor(math.log10(least))
    return next(power * factor for factor in (1, 2, 5, 10) if power * factor >= least)
