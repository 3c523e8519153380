from dataclasses import asdict
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from lda_cluster.analysis.options import SweepOptions
from lda_cluster.cli.common import PATH, command, show
from lda_cluster.cli.declared import options_of
from lda_cluster.cli.placement import placement_options
from lda_cluster.cli.table import table
from lda_cluster.cli.topic_table import figure
from lda_cluster.cli.training import settings_of
from lda_cluster.errors import InputError
from lda_cluster.methods.settings import Settings

if TYPE_CHECKING:
    from lda_cluster.cluster.placement import Placement


@command
@click.argument("corpus", type=PATH, default="corpus")
@click.option("--topics", "counts", required=True, metavar="K,K,...", help="Try each of these numbers of topics.")
@options_of(SweepOptions)
@click.option("--out", type=PATH, default="sweep", metavar="DIR", help="Write the runs, a table and a plot here.")
@options_of(Settings, without=("topics", "init"))
@placement_options
def sweep(corpus: Path, counts: str, seeds: int, out: Path, placement: Placement, **options: Any) -> None:
    """Try several numbers of topics, and recommend one.

    It trains several runs for each number, and scores them all on the same held-out documents. Unless you give
    --holdout, those are a tenth of the corpus, up to about 5,000. Repeat the command to resume it, or add numbers or
    seeds to train only the new runs. CORPUS is the folder that split wrote, and is `corpus` by default.

    \b
    Example:
      ldacluster sweep corpus --topics 20,50,100 --out sweep
    """
    from lda_cluster.analysis import sweep as sweeping
    from lda_cluster.cluster.submit import submit_to_slurm

    try:
        topics = [int(count) for count in counts.replace(",", " ").split()]
    except ValueError:
        raise InputError(f"--topics takes whole numbers with commas, such as 20,50,100, not {counts!r}.") from None
    result = sweeping.sweep(
        corpus, out, topics, seeds, settings_of(options), placement, lambda: bool(submit_to_slurm(placement, out))
    )
    if result is None:
        return
    rows = [
        (
            f"{row.topics}{' *' * (row.topics == result.recommended)}",
            row.used,
            f"{row.perplexity:,.1f}",
            f"{row.linked:.2f}",
            f"{row.flagged:.0%}",
            figure(row.npmi, ".3f"),
            figure(row.stability, ".2f"),
            f"{row.diversity:.2f}",
            out / row.best_run,
        )
        for row in result.rows
    ]
    headings = ["Topics", "Used", "Perplexity", "Linked", "Flagged", "NPMI", "Stability", "Diversity", "Best run"]
    lines = [
        table(headings, rows),
        "\nLinked is how well a topic's top words go together, up to 1.",
        "Flagged is the share of topics in which `evaluate` finds a fault.",
        f"Recommended: {result.recommended} topics. {result.reason}",
        f"To see the plot, open {out / sweeping.PAGE} in a browser.",
    ]
    show(asdict(result), "\n".join(lines))
