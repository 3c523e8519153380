"""What every command shares: --config, --quiet and --json."""

import json
import logging
import shlex
from collections.abc import Callable
from functools import wraps
from pathlib import Path
from typing import Any

import click

from lda_cluster.cli.config import DEFAULT_NAME, apply_config
from lda_cluster.interrupts import finish_once
from lda_cluster.paths import listed

PATH = click.Path(path_type=Path)
THREADS_OPTION = click.option("--threads", type=click.IntRange(1, 4096), metavar="T", help="[default: all]")
THEMES_OPTION = click.option("--themes", is_flag=True, help="Use the run's themes in place of its topics.")


def command(function: Callable[..., None]) -> click.Command:
    """Make a command of a function that carries click's options. Use it as the outermost decorator."""

    @wraps(function)
    def run(quiet: bool, as_json: bool, **options: Any) -> None:
        click.get_current_context().meta.update(quiet=quiet, json=as_json)
        log = logging.getLogger("lda_cluster")
        log.handlers = [logging.StreamHandler()]
        log.setLevel(logging.WARNING if quiet else logging.INFO)
        function(**options)

    made = click.command(context_settings={"show_default": True})(run)
    made.params += [
        click.Option(
            ["--config"],
            type=PATH,
            metavar="FILE",
            is_eager=True,
            expose_value=False,
            callback=apply_config,
            help=f"Read options from this YAML file.  [default: {DEFAULT_NAME}, if there is one]",
        ),
        click.Option(["--quiet"], is_flag=True, help="Show no progress."),
        click.Option(["--json", "as_json"], is_flag=True, help="Print the result as one JSON object."),
    ]
    return made


def finish_once_filled(out: Path) -> None:
    """For a command that makes a new folder, and so would refuse to run again once that is there."""
    finish_once(lambda: bool(listed(out)))


def quoted(path: Path) -> str:
    """For a command that the user is shown, and may paste."""
    return shlex.quote(str(path))


def show(result: dict[str, Any], text: str, *, summary: bool = False) -> None:
    """Print `result` under --json, and otherwise `text`. A mere `summary` of work done is left out under --quiet."""
    meta = click.get_current_context().meta
    if meta["json"]:
        click.echo(json.dumps(result, allow_nan=False))
    elif text and not (summary and meta["quiet"]):
        click.echo(text)
