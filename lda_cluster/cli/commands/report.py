from pathlib import Path
from typing import Any

import click

from lda_cluster.cli.common import PATH, THEMES_OPTION, command, show
from lda_cluster.cli.declared import THREADS_OPTION


@command
@click.argument("run", type=PATH, default="run")
@click.option("--out", type=PATH, default="report.html", metavar="FILE.html", help="Write the page to this file.")
@click.option("--title", help="Give the page this heading. The default is the name of the corpus's folder.")
@click.option(
    "--by",
    multiple=True,
    metavar="COLUMN|none",
    help="Chart the topics' shares by the dates or groups in this column. You can repeat this option. By default, "
    "only the documents' own date is charted.",
)
@click.option(
    "--documents",
    type=int,
    default=5,
    metavar="N",
    help="Quote this many of each topic's best documents. With 0, the page holds no text of any document.",
)
@click.option(
    "--keep",
    multiple=True,
    metavar="COLUMN|none",
    help="Show this column with each quoted document. You can repeat this option. By default, the title, date, "
    "journal and DOI are shown.",
)
@click.option(
    "--sample",
    type=int,
    default=100_000,
    metavar="N",
    help="If the corpus has more documents than this, base the page on a sample of about this size.",
)
@THEMES_OPTION
@THREADS_OPTION
def report(run: Path, out: Path, themes: bool, **options: Any) -> None:
    """Write a web page for exploring a model.

    The page is one file that works offline, so you can send it to others. The command lists what it holds.
    RUN is the folder that train wrote, and is `run` by default.

    \b
    Example:
      ldacluster report run --out report.html --by Year
    """
    from lda_cluster import api

    contents = api.load(run, themes=themes).report(out, **options)
    lines = [
        f"Wrote {out}. Open it in a browser. Anyone who has the file can read:",
        *(f"- {part}" for part in contents),
    ]
    show({"out": str(out), "contents": contents}, "\n".join(lines), summary=True)
