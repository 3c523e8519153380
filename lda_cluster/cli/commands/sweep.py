from dataclasses import asdict
from pathlib import Path
from typing import TYPE_CHECKING

import click

from lda_cluster.cli.common import PATH, command, show
from lda_cluster.cli.placement import placement_options
from lda_cluster.cli.table import table
from lda_cluster.cli.topic_table import figure
from lda_cluster.cli.training import settings_options
from lda_cluster.errors import InputError

if TYPE_CHECKING:
    from lda_cluster.cluster.placement import Placement
    from lda_cluster.methods.settings import Settings


@command
@click.argument("corpus", type=PATH, default="corpus")
@click.option("--topics", "counts", required=True, metavar="K,K,...", help="The numbers of topics to try.")
@click.option("--seeds", type=int, default=3, metavar="N", help="Runs for each, with seeds that count from --seed.")
@click.option("--out", type=PATH, default="sweep", metavar="DIR", help="The folder for the runs, table and plot.")
@settings_options(without=("topics", "init"))
@placement_options
def sweep(corpus: Path, counts: str, seeds: int, out: Path, settings: Settings, placement: Placement) -> None:
    """Compare numbers of topics, and recommend one.

    The same command resumes, and one with more numbers or seeds trains only those. Unless --holdout is given, a
    tenth of the documents, and at most about 5,000, are kept back for scoring.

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
        corpus, out, topics, seeds, settings, placement, lambda: bool(submit_to_slurm(placement, out))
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
        "\nLinked is how well top words go together, up to 1. Flagged is the share of topics that `evaluate` flags.",
        f"Recommended: {result.recommended} topics. {result.reason}",
        f"The plot is {out / sweeping.PAGE}.",
    ]
    show(asdict(result), "\n".join(lines))
