"""What `--where` asks of a column's cells."""

import operator
import re
from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass

from lda_cluster.errors import InputError
from lda_cluster.ingest.cells import MISSING
from lda_cluster.ingest.dates import ISO_DATE, parse_date, parse_number
from lda_cluster.ingest.tuning import COLUMN_VALUES_SHOWN, VALUE_CHARACTERS_SHOWN

FORM = re.compile(r"(.+?)(!=|<=|>=|==?|<|>)(.*)", re.DOTALL)
ORDERS = {"<=": operator.le, ">=": operator.ge, "<": operator.lt, ">": operator.gt}


def values_in(cell: str) -> list[str]:
    """A cell such as `ion; gate` has two values, and a blank one or `NA` has none."""
    return [value for value in dict.fromkeys(map(str.strip, cell.split("; "))) if value and value not in MISSING]


def no_such_column(name: str, names: Iterable[str], holder: str = "corpus") -> InputError:
    known = f"Its columns are: {listed}." if (listed := ", ".join(names)) else "It has only text and ids."
    return InputError(f"The {holder} has no column {name!r}. {known}")


def nothing_left(condition: Condition, cells: Counter[str]) -> InputError:
    some = ", ".join(repr(cell[:VALUE_CHARACTERS_SHOWN]) for cell, _ in cells.most_common(COLUMN_VALUES_SHOWN))
    return InputError(f"No document is left by --where {condition}. The column has values such as {some}.")


@dataclass(frozen=True)
class Condition:
    column: str
    relation: str  # =, != or a key of ORDERS
    value: str

    @classmethod
    def parse(cls, text: str) -> Condition:
        if not (found := FORM.fullmatch(text.strip())):
            raise InputError(f"--where takes a column and a value, such as party=Whig or 'year>=1900', not {text!r}.")
        made = cls(found[1].strip(), found[2].replace("==", "="), found[3].strip())
        if (
            made.relation in ORDERS
            and parse_number(made.value) is None
            and not (ISO_DATE.match(made.value) and parse_date(made.value))
        ):
            raise InputError(
                f"--where {text!r} must compare with a number, or a date that starts with its year, such as 2020-03-15."
            )
        return made

    def __str__(self) -> str:
        return f"{self.column}{self.relation}{self.value}"

    def holds(self, cell: str) -> bool:
        """Whether any of the cell's values meets the condition; for `!=`, whether none is equal.

        A condition with an empty value asks for a cell that has no value.
        """
        values = values_in(cell)
        if self.relation in ORDERS:
            return any(map(self._is_in_order, values))
        equal = self._equals(cell.strip()) or any(map(self._equals, values)) if self.value else not values
        return equal == (self.relation == "=")

    def _equals(self, value: str) -> bool:
        number = parse_number(value)
        return value.casefold() == self.value.casefold() or (number is not None and number == parse_number(self.value))

    def _is_in_order(self, value: str) -> bool:
        """Dates are compared as far as both are known, so all days of 2020 are `<=2020`."""
        compare, dates = ORDERS[self.relation], (parse_date(value), parse_date(self.value))
        number, limit = parse_number(value), parse_number(self.value)
        is_compact_date = len(dates[0] or ()) == 3  # such as 20200315
        if number is not None and limit is not None and not (is_compact_date and dates[1]):
            return compare(number, limit)
        if dates[0] and dates[1]:
            length = min(len(dates[0]), len(dates[1]))
            return compare(dates[0][:length], dates[1][:length])
        return False
