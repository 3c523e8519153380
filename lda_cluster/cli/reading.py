"""The options of every command that reads documents. They are the fields of `ingest.options.ReadOptions`."""

from collections.abc import Callable

import click

from lda_cluster.cli.config import WordOrPath
from lda_cluster.ingest.formats import NAMES

OPTIONS = [
    click.option(
        "--format",
        type=click.Choice(NAMES),
        metavar="FORMAT",
        help=f"One of: {', '.join(NAMES)}.  [default: told from each file]",
    ),
    click.option(
        "--vocab",
        type=WordOrPath(),
        metavar="FILE|none",
        help="The words of bag-of-words input, one on each line.  [default: a vocabulary beside the input]",
    ),
    click.option(
        "--text-column", multiple=True, metavar="NAME", help="The column with the text. Repeat to join several."
    ),
    click.option("--id-column", metavar="NAME|none", help="The column with the documents' ids."),
    click.option("--encoding", metavar="NAME", help="Such as cp1250.  [default: told from each file]"),
    click.option("--sheet", metavar="NAME", help="The sheet to read, in a workbook with several."),
    click.option(
        "--records", metavar="PATH", help="The list of records in JSON or XML, such as data.items or catalog/book."
    ),
]


def reading_options(function: Callable[..., None]) -> Callable[..., None]:
    for option in reversed(OPTIONS):
        function = option(function)
    return function
