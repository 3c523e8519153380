from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from lda_cluster.cli.common import PATH, THEMES_OPTION, command, show
from lda_cluster.cli.placement import placement_options
from lda_cluster.cli.reading import reading_options

if TYPE_CHECKING:
    from lda_cluster.cluster.placement import Placement


@command
@click.argument("run", type=PATH, default="run")
@click.argument("inputs", nargs=-1, type=PATH, metavar="[INPUT...|CORPUS]")
@click.option("--out", type=PATH, required=True, metavar="FILE", help="A .csv, .jsonl or .parquet file.")
@click.option("--keep", multiple=True, metavar="COLUMN", help="Carry this column into the table. May be repeated.")
@click.option("--top", type=int, metavar="N", help="Give only each document's N largest topics, with their shares.")
@click.option("--labels", is_flag=True, help="Call topics by their labels, or by their first words.")
@click.option("--passages", is_flag=True, help="Give a row for each passage of a corpus that was split with --chunk.")
@THEMES_OPTION
@reading_options
@click.option("--inner-iterations", type=int, metavar="N", help="Sweeps over a document, at most.  [default: 100]")
@click.option(
    "--inner-tolerance",
    type=float,
    metavar="T",
    help="Leave a document at this mean change in γ.  [default: 0.001, or 0.1 / K if that is less]",
)
@placement_options
def infer(run: Path, inputs: tuple[Path, ...], out: Path, themes: bool, placement: Placement, **options: Any) -> None:
    """Write each document's topic proportions.

    New text gets the model's own preprocessing. With no input, the documents are those of the run's corpus.

    \b
    Examples:
      ldacluster infer run --out topics.csv
      ldacluster infer run --keep year --top 3 --labels --out coded.csv
      ldacluster infer run new.jsonl --out topics.parquet
    """
    from lda_cluster import api

    model = api.load(run, themes=themes)
    if placement.resolved().launcher == "slurm":
        from lda_cluster.analysis.tables import Layout, check_table_path
        from lda_cluster.cluster.submit import submit_to_slurm

        layout = Layout(model.trained, options["keep"], options["top"], options["labels"])
        check_table_path(out, inputs, layout)  # before the job waits in the queue
        if submit_to_slurm(placement, out):
            return
    account = model.infer(inputs or None, out=out, **vars(placement), **options)
    unknown = account.unknown_tokens / (account.tokens + account.unknown_tokens or 1)
    text = (
        f"Wrote      {out}\n"
        f"Documents  {account.documents:,}, of which {account.empty:,} without a word that the model knows\n"
        f"Unknown    {account.unknown_tokens:,.0f} of the tokens ({unknown:.1%})"
    )
    show({"out": str(out)} | vars(account), text, summary=True)
