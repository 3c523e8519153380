"""Turning the declarations of `lda_cluster.options` into the options of a command."""

from collections.abc import Callable, Collection
from dataclasses import replace
from typing import Any

import click

from lda_cluster import options
from lda_cluster.cli.common import PATH, HeadedOption
from lda_cluster.cli.config import WordOrPath
from lda_cluster.ingest.formats import NAMES
from lda_cluster.methods.registry import METHODS

type Function = Callable[..., None]

# These registries import the classes of options, so the classes cannot import their names.
REGISTERED_NAMES: dict[str, Collection[str]] = {"format": NAMES, "method": METHODS}


class _Choice(click.Choice):
    """It offers the names to the shell's completion, and leaves it to the declaration to refuse others."""

    def convert(self, value: Any, param: click.Parameter | None, ctx: click.Context | None) -> Any:
        return value


def _parsing(values: options.Values) -> dict[str, Any]:
    """The arguments that tell click how to parse these values."""
    match values:
        case options.Several(each):
            return _parsing(each) | {"multiple": True}
        case options.Flag():
            return {"is_flag": True}
        case options.Choice(names):
            return {"type": _Choice(list(names))}
        case options.WholeNumber():
            return {"type": int}
        case options.Number():
            return {"type": float}
        case options.File() | options.FileOrContents():
            return {"type": PATH}
        case options.WordsOrFile():
            return {"type": WordOrPath()}
    return {}


def _click_option(name: str, option: options.Option, heading: str) -> Callable[[Function], Function]:
    if name in REGISTERED_NAMES:
        option = replace(option, values=options.Choice(REGISTERED_NAMES[name]))
    arguments, help = _parsing(option.values), option.help
    names = getattr(arguments.get("type"), "choices", None)
    if names and option.metavar != "|".join(names):
        help += f" The choices are {', '.join(names[:-1])} and {names[-1]}."
    if option.default not in (None, (), {}):
        arguments["default"] = option.default
    if not isinstance(option.values, options.FileOrContents):  # A file's contents are checked once they are read.
        arguments["callback"] = lambda context, parameter, value: None if value is None else option.checked(value)
    return click.option(
        *option.flags, name, cls=HeadedOption, heading=heading, metavar=option.metavar, help=help, **arguments
    )


def options_of(*groups: type[options.Options], without: Collection[str] = ()) -> Callable[[Function], Function]:
    """A decorator that gives a command the options of these classes, each as a keyword argument."""

    def decorate(function: Function) -> Function:
        for group in reversed(groups):
            for name, option in reversed(group.declared().items()):
                if name not in without:
                    function = _click_option(name, option, group.HEADING)(function)
        return function

    return decorate
