from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from lda_cluster.cli.common import PATH, THEMES_OPTION, command, show
from lda_cluster.cli.declared import THREADS_OPTION
from lda_cluster.cli.table import table
from lda_cluster.cli.topic_table import printable
from lda_cluster.cli.tuning import SHOWN_EXAMPLES

if TYPE_CHECKING:
    from lda_cluster.analysis.effects.table import Effect


@command
@click.argument("run", type=PATH, default="run")
@click.option("--by", metavar="COLUMN", help="Compare the groups of documents that this column defines.")
@click.option(
    "--reference",
    metavar="VALUE",
    help="Compare the other groups with this one. The default is the first in sorted order.",
)
@click.option("--over", metavar="COLUMN", help="Follow the topics' shares over the dates or numbers in this column.")
@click.option(
    "--period",
    metavar="WIDTH",
    help="With --over, use periods of this width, such as 10 for decades, or month or day. "
    "The default suits the dates.",
)
@click.option("--control", multiple=True, metavar="COLUMN", help="Adjust for this column. You can repeat this option.")
@click.option(
    "--cluster",
    metavar="COLUMN",
    help="Documents with the same value in this column, such as an author, may be alike. "
    "Adjust the intervals for that.",
)
@click.option(
    "--weight",
    type=click.Choice(["documents", "tokens"]),
    default="documents",
    help="Give every document the same weight, or every token, so that long documents count for more.",
)
@click.option(
    "--where",
    multiple=True,
    metavar="COLUMN=VALUE",
    help="Use only documents that meet this condition, which may also use !=, <= or >=. You can repeat this option.",
)
@click.option("--topic", type=int, multiple=True, metavar="ID", help="Use only this topic. You can repeat this option.")
@THEMES_OPTION
@click.option("--out", type=PATH, required=True, metavar="FILE.csv", help="Write the table of estimates to this file.")
@click.option("--plot", type=PATH, metavar="FILE", help="Also draw the estimates, in a .pdf, .svg or .png file.")
@THREADS_OPTION
def effects(run: Path, themes: bool, out: Path, plot: Path | None, **options: Any) -> None:
    """Estimate how topics differ between groups or over time.

    Each estimate is of a topic's share, and has a 95% interval. Give --by, --over, or both.
    RUN is the folder that train wrote, and is `run` by default.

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
