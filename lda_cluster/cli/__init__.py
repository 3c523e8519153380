"""The command line: parse, call the library, print."""

import importlib
import keyword
import os
import pkgutil
import sys
from pathlib import Path

import click

from lda_cluster.cli.tuning import LINE_WIDTH
from lda_cluster.errors import LdaClusterError, cause_of
from lda_cluster.interrupts import ending_on_signals
from lda_cluster.version import VERSION


class Commands(click.Group):
    """Each module in `commands/` is the command of that name. It imports the library only when it runs.

    If Python reserves the name, as it does `import`, the module's name ends in an underscore.
    """

    def list_commands(self, ctx: click.Context) -> list[str]:
        modules = pkgutil.iter_modules([str(Path(__file__).with_name("commands"))])
        return [module.name.removesuffix("_") for module in modules]

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        if cmd_name not in self.list_commands(ctx):
            return None
        name = cmd_name + "_" * keyword.iskeyword(cmd_name)
        return getattr(importlib.import_module(f"{__name__}.commands.{name}"), name)


@click.group(cls=Commands, context_settings={"help_option_names": ["-h", "--help"], "max_content_width": LINE_WIDTH})
@click.version_option(VERSION, prog_name="ldacluster")
def cli() -> None:
    """Find the topics in a collection of documents, on a laptop or on a cluster.

    First split your documents into a corpus, then train a model on it, and then look at its topics.
    `ldacluster COMMAND --help` explains each command.

    \b
    Example:
      ldacluster split abstracts.jsonl --out corpus
      ldacluster train corpus --out run --topics 50
      ldacluster topics run
    """


def main() -> None:
    # The kernels bring their own threads. A pool of idle BLAS threads only slows the start of every process.
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
    try:
        with ending_on_signals():
            cli(prog_name="ldacluster")
    except LdaClusterError as error:
        _fail(str(error), error.exit_status)
    except (OSError, MemoryError) as error:
        _fail(cause_of(error), 1)


def _fail(message: str, status: int) -> None:
    click.echo(f"Error: {message}", err=True)
    sys.exit(status)
