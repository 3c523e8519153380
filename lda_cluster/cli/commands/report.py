from pathlib import Path
from typing import Any

import click

from lda_cluster.analysis.options import ReportOptions
from lda_cluster.cli.common import PATH, THEMES_OPTION, command, show
from lda_cluster.cli.declared import options_of


@command
@click.argument("run", type=PATH, default="run")
@click.option("--out", type=PATH, default="report.html", metavar="FILE.html", help="Write the page to this file.")
@options_of(ReportOptions)
@THEMES_OPTION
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
