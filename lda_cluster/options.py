"""Declaring options. Each is a field of a dataclass, with its default, the values that it takes, and its help.

The command line, the config file and the Python interface all follow from that one declaration. Every command
reads declarations when it starts, so a module that holds them must import nothing heavy.
"""

import difflib
import math
import os
from collections.abc import Collection, Iterable
from dataclasses import dataclass, field, fields, replace
from functools import cache
from numbers import Real
from pathlib import Path
from typing import Any, ClassVar

from lda_cluster.errors import InputError


class _Refused(Exception):
    pass


def require(condition: bool, requirement: str) -> None:
    """Refuse a value unless the condition holds. `requirement` completes the sentence "--option must be ..."."""
    if not condition:
        raise _Refused(requirement)


class Values:
    """The values that an option takes. This base takes any, and leaves the checks to the code that uses them."""

    def accept(self, value: Any) -> Any:
        """Check the value with `require`, and return it in the form that is stored."""
        return value


class WordsOrFile(Values):
    """Words, or the name of a file that holds them."""


class FileOrContents(Values):
    """The command line takes a file. Python takes the list or the dict that the file would hold."""


class Text(Values):
    def accept(self, value: Any) -> str:
        require(isinstance(value, str | os.PathLike), "a string")
        return os.fspath(value)


class TextOrNumber(Text):
    """Text for which Python may give a number, such as a year."""

    def accept(self, value: Any) -> str:
        if isinstance(value, Real):
            return str(value).removesuffix(".0")  # A data frame holds whole numbers as floats.
        return super().accept(value)


class Flag(Values):
    def accept(self, value: Any) -> bool:
        require(isinstance(value, int), "True or False")
        return bool(value)


@dataclass(frozen=True)
class File(Values):
    stored_as: type = Path

    def accept(self, value: Any) -> Any:
        require(isinstance(value, str | os.PathLike), "a path")
        return self.stored_as(Path(value).expanduser())


@dataclass(frozen=True)
class Choice(Values):
    names: Collection[str]

    def accept(self, value: Any) -> str:
        listed = " or ".join(self.names) if len(self.names) <= 2 else f"one of {', '.join(self.names)}"
        require(isinstance(value, str) and value in self.names, listed)
        return value


@dataclass(frozen=True)
class Number(Values):
    """A number in a range. The range includes its ends, except for the one that `excluding` names."""

    lowest: float = -math.inf
    highest: float = math.inf
    excluding: float | None = None

    def accept(self, value: Any) -> Any:
        self.require_in_range(value)
        return float(value)  # An int from Python would make integer arrays, which truncate and overflow.

    def require_in_range(self, value: Any) -> None:
        require(isinstance(value, Real) and not isinstance(value, bool), "a number")
        if self.highest == math.inf:
            allowed = f"{'above' if self.excluding == self.lowest else 'at least'} {self.lowest:,.10g}"
        else:
            allowed = (
                f"from {self.lowest:,.10g} to {'less than ' * (self.excluding == self.highest)}{self.highest:,.10g}"
            )
        require(self.lowest <= value <= self.highest and value != self.excluding, allowed)


class WholeNumber(Number):
    def accept(self, value: Any) -> int:
        require(isinstance(value, Real) and value % 1 == 0, "a whole number")
        self.require_in_range(value)
        return int(value)


@dataclass(frozen=True)
class Several(Values):
    """The values of an option that may be repeated. One value may stand for a list of one."""

    each: Values

    def accept(self, value: Any) -> tuple[Any, ...]:
        is_list = isinstance(value, Iterable) and not isinstance(value, str)
        return tuple(map(self.each.accept, value if is_list else [value]))


@dataclass(frozen=True)
class Option:
    default: Any
    values: Values
    metavar: str | None  # This stands for the value in the help.
    help: str
    flags: tuple[str, ...]

    def checked(self, value: Any) -> Any:
        try:
            return self.values.accept(value)
        except _Refused as requirement:
            raise InputError(f"{self.flags[0]} must be {requirement}, not {value!r}.") from None


def option(default: Any, values: Values, metavar: str | None, help: str, *, flags: tuple[str, ...] = ()) -> Any:
    """Declare a field of an `Options` class. Its flag is its name with hyphens, unless `flags` is given."""
    metadata = {"option": Option(default, values, metavar, help, flags)}
    if isinstance(default, dict):
        return field(default_factory=default.copy, metadata=metadata)
    return field(default=default, metadata=metadata)


@dataclass(frozen=True)
class Options:
    """The base of a class of options. An instance checks its values when it is made."""

    HEADING: ClassVar[str] = "Options"  # A command's help lists the options under this heading.

    @classmethod
    @cache
    def declared(cls) -> dict[str, Option]:
        return {
            each.name: replace(found, flags=found.flags or (f"--{each.name.replace('_', '-')}",))
            for each in fields(cls)
            if (found := each.metadata.get("option"))
        }

    @classmethod
    def copy_of(cls, name: str) -> Any:
        """Declare a field of another class as this class's option of that name."""
        return option(**vars(cls.declared()[name]))

    @classmethod
    def checked(cls, name: str, value: Any) -> Any:
        """Check one option's value, and return it in the form that is stored. None passes."""
        return None if value is None else cls.declared()[name].checked(value)

    def __post_init__(self) -> None:
        for name in self.declared():
            object.__setattr__(self, name, self.checked(name, getattr(self, name)))


def take[Group](group: type[Group], options: dict[str, Any]) -> Group:
    """Remove the options that are fields of this dataclass, and make an instance of them. None means the default."""
    given = {}
    for each in fields(group):  # type: ignore[arg-type]
        if (value := options.pop(each.name, None)) is not None:
            # A NumPy scalar could not be recorded as JSON.
            value = value.item() if getattr(value, "shape", None) == () else value
            given[each.name] = (value,) if isinstance(each.default, tuple) and isinstance(value, str) else value
    return group(**given)


def grouped(options: dict[str, Any], *groups: type) -> list[Any]:
    """Make an instance of each dataclass from these options, and refuse any option that belongs to none."""
    known = [each.name for group in groups for each in fields(group)]
    for name in options:
        if name not in known:
            raise InputError(f"There is no option {name!r}. {suggestion(name, known)}")
    remaining = dict(options)
    return [take(group, remaining) for group in groups]


def suggestion(mistaken: str, known: Iterable[str]) -> str:
    """Return a sentence that gives the name that was probably meant, or otherwise all the names."""
    names = sorted(known)
    close = difflib.get_close_matches(mistaken.lower().replace("-", "_"), names, n=1)
    return f"Did you mean {close[0]!r}?" if close else f"The choices are: {', '.join(names)}."
