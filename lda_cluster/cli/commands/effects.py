from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from lda_cluster.cli.common import PATH, THEMES_OPTION, THREADS_OPTION, command, show
from lda_cluster.cli.table import table
from lda_cluster.cli.topic_table import printable

if TYPE_CHECKING:
    from lda_cluster.analysis.effects.table import Effect

SHOWN_DIFFERENCES = 10


@command
@click.argument("run", type=PATH, default="run")
@click.option("--by", metavar="COLUMN", help="Compare the groups of this column.")
@click.option("--reference", metavar="VALUE", help="The group that the others are compared with.  [default: the first]")
@click.option("--over", metavar="COLUMN", help="Follow the shares over this date or number.")
@click.option("--period", metavar="WIDTH", help="Such as 10 (years), month or day.  [default: chosen from the dates]")
@click.option("--control", multiple=True, metavar="COLUMN", help="Adjust for this column. May be repeated.")
@click.option("--cluster", metavar="COLUMN", help="Documents with the same value, such as an author, may be alike.")
@click.option("--weight", type=click.Choice(["documents", "tokens"]), default="documents", help="What counts equally.")
@click.option("--where", multiple=True, metavar="COLUMN=VALUE", help="Use only these documents. Also !=, <= and >=.")
@click.option("--topic", type=int, multiple=True, metavar="ID", help="Only this topic. May be repeated.")
@THEMES_OPTION
@click.option("--out", type=PATH, required=True, metavar="FILE.csv", help="The table of estimates to write.")
@click.option("--plot", type=PATH, metavar="FILE", help="Draw them too, as a .pdf, .svg or .png file.")
@THREADS_OPTION
def effects(run: Path, themes: bool, out: Path, plot: Path | None, **options: Any) -> None:
    """Estimate how topics' shares differ between groups or move over time, with 95% intervals.

    \b
    Examples:
      ldacluster effects run --by party --control year --cluster speaker --out party.csv --plot party.pdf
      ldacluster effects run --over year --period 10 --out decades.csv
    """
    from lda_cluster import api

    rows = api.load(run, themes=themes).effects(out=out, plot=plot, **options)
    written = f"Wrote {out}{f' and {plot}' if plot else ''}."
    summary = written if options["over"] else f"{_clearest(rows)}\n\n{written}"
    show({"out": str(out), "effects": list(map(vars, rows))}, summary, summary=True)


def _clearest(rows: list[Effect]) -> str:
    differences = [row for row in rows if row.std_error and not row.term.startswith("mean(")]
    clear = [row for row in differences if row.low is not None and row.high is not None and row.low * row.high > 0]
    lead = (
        f"{len(clear):,} of {len(differences):,} differences have an interval that excludes zero. "
        "By chance alone, about one in twenty would."
    )
    largest = sorted(clear, key=lambda row: -abs(row.estimate))[:SHOWN_DIFFERENCES]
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
