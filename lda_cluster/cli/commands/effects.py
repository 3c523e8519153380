from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from lda_cluster.analysis.options import EffectOptions
from lda_cluster.cli.common import PATH, THEMES_OPTION, command, show
from lda_cluster.cli.declared import options_of
from lda_cluster.cli.table import table
from lda_cluster.cli.topic_table import printable
from lda_cluster.cli.tuning import SHOWN_EXAMPLES
from lda_cluster.errors import InputError

if TYPE_CHECKING:
    from lda_cluster.analysis.effects.table import Effect


@command
@click.argument("run", type=PATH, default="run")
@options_of(EffectOptions)
@THEMES_OPTION
@click.option("--out", type=PATH, metavar="FILE.csv", help="Write the table of estimates to this file.")
@click.option("--plot", type=PATH, metavar="FILE", help="Draw the estimates in a .pdf, .svg or .png file.")
def effects(run: Path, themes: bool, out: Path | None, plot: Path | None, **options: Any) -> None:
    """Estimate how topics differ between groups or over time.

    Each estimate is of a topic's share, and has a 95% interval. Give --by, --over, or both, and
    --out, --plot, or both. RUN is the folder that train wrote, and is `run` by default.

    \b
    Examples:
      ldacluster effects run --by party --control year --cluster speaker --out party.csv --plot party.pdf
      ldacluster effects run --over year --period 10 --out decades.csv
    """
    from lda_cluster import api

    if not (out or plot):
        raise InputError("Name a table with --out FILE.csv, or a figure with --plot FILE.pdf, or both.")
    rows = api.load(run, themes=themes).effects(out=out, plot=plot, **options)
    written = f"Wrote {' and '.join(str(path) for path in (out, plot) if path)}."
    summary = written if options["over"] else f"{_clearest(rows)}\n\n{written}"
    show({"out": out and str(out), "effects": list(map(vars, rows))}, summary, summary=True)


def _clearest(rows: list[Effect]) -> str:
    differences = [row for row in rows if row.std_error and not row.term.startswith("mean(")]
    clear = [row for row in differences if row.low is not None and row.high is not None and row.low * row.high > 0]
    lead = (
        f"{len(clear):,} of {len(differences):,} differences have an interval that excludes zero. "
        "By chance alone, about one in twenty would."
    )
    largest = sorted(clear, key=lambda row: -abs(row.estimate))[:SHOWN_EXAMPLES]
    cells = [
        (
            row.topic,
            printable(row.label),
            printable(row.term),
            f"{row.estimate:+.1%}",
            f"{row.low:+.1%} to {row.high:+.1%}",
        )
        for row in largest
    ]
    return f"{lead}\n\n{table(['Topic', 'Label', 'Group', 'Difference', 'Interval'], cells)}" if cells else lead
