"""What every command shares: --config, --quiet and --json."""

import json
import logging
import shlex
from collections import defaultdict
from collections.abc import Callable
from functools import wraps
from pathlib import Path
from typing import Any

import click

from lda_cluster.cli.config import DEFAULT_NAME, apply_config
from lda_cluster.interrupts import finish_once
from lda_cluster.options import Options
from lda_cluster.paths import listed

PATH = click.Path(path_type=Path)
THEMES_OPTION = click.option(
    "--themes", is_flag=True, help="Work with the themes that `ldacluster themes` made, in place of single topics."
)


class HeadedOption(click.Option):
    """An option that the help lists under a heading."""

    def __init__(self, *arguments: Any, heading: str, **keywords: Any) -> None:
        super().__init__(*arguments, **keywords)
        self.heading = heading


class _Command(click.Command):
    def format_options(self, ctx: click.Context, formatter: click.HelpFormatter) -> None:
        sections = defaultdict(list)
        for parameter in self.get_params(ctx):
            if isinstance(parameter, click.Option) and (row := parameter.get_help_record(ctx)):
                sections[getattr(parameter, "heading", Options.HEADING)].append(row)
        for heading in sorted(sections, key=lambda heading: heading != Options.HEADING):
            with formatter.section(heading):
                formatter.write_dl(sections[heading])


def command(function: Callable[..., None]) -> click.Command:
    """Make a command of a function that carries click's options. Use it as the outermost decorator."""

    @wraps(function)
    def run(quiet: bool, as_json: bool, **options: Any) -> None:
        click.get_current_context().meta.update(quiet=quiet, json=as_json)
        log = logging.getLogger("lda_cluster")
        log.handlers = [logging.StreamHandler()]
        log.setLevel(logging.WARNING if quiet else logging.INFO)
        function(**options)

    made = click.command(cls=_Command, context_settings={"show_default": True})(run)
    made.params += [
        click.Option(
            ["--config"],
            type=PATH,
            metavar="FILE",
            is_eager=True,
            expose_value=False,
            callback=apply_config,
            help=f"Read options from this YAML file. By default, {DEFAULT_NAME} is read if there is one.",
        ),
        click.Option(["--quiet"], is_flag=True, help="Show only results, warnings and errors."),
        click.Option(["--json", "as_json"], is_flag=True, help="Print the result as one JSON object."),
    ]
    return made


def finish_once_filled(out: Path) -> None:
    """Ignore signals once `out` is filled, because the same command would then refuse to run again."""
    finish_once(lambda: bool(listed(out)))


def quoted(path: Path) -> str:
    """Quote a path for a command that is shown to the user, who may paste it into a shell."""
    return shlex.quote(str(path))


def show(result: dict[str, Any], text: str, *, summary: bool = False) -> None:
    """Print `result` under --json, and otherwise `text`. If that is only a `summary`, --quiet leaves it out."""
    meta = click.get_current_context().meta
    if meta["json"]:
        click.echo(json.dumps(result, allow_nan=False))
    elif text and not (summary and meta["quiet"]):
        click.echo(text)
