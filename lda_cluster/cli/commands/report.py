from pathlib import Path
from typing import Any

import click

from lda_cluster.cli.common import PATH, THEMES_OPTION, THREADS_OPTION, command, show


@command
@click.argument("run", type=PATH, default="run")
@click.option("--out", type=PATH, default="report.html", metavar="FILE.html", help="The page to write.")
@click.option("--title", help="Its heading.  [default: the corpus folder's name]")
@click.option(
    "--by",
    multiple=True,
    metavar="COLUMN|none",
    help="Show topics' shares over this date or category. May be repeated.  [default: the documents' own date]",
)
@click.option("--documents", type=int, default=5, metavar="N", help="Best documents a topic; 0 leaves out their text.")
@click.option(
    "--keep",
    multiple=True,
    metavar="COLUMN|none",
    help="Show this column with each best document. May be repeated.  [default: the title, date, journal and DOI]",
)
@click.option("--sample", type=int, default=100_000, metavar="N", help="Read about this many documents at most.")
@THEMES_OPTION
@THREADS_OPTION
def report(run: Path, out: Path, themes: bool, **options: Any) -> None:
    """Write a page for exploring a model: one file that works offline.

    \b
    Example:
      ldacluster report run --out report.html --by Year
    """
    from lda_cluster import api

    contents = api.load(run, themes=themes).report(out, **options)
    lines = [f"Wrote {out}. Open it in a browser. Whoever gets it can read:", *(f"- {part}" for part in contents)]
    show({"out": str(out), "contents": contents}, "\n".join(lines), summary=True)
