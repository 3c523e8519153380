from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from lda_cluster.analysis.options import InferenceOptions, TableOptions
from lda_cluster.cli.common import PATH, THEMES_OPTION, command, show
from lda_cluster.cli.declared import options_of
from lda_cluster.cli.placement import placement_options
from lda_cluster.ingest.options import ReadOptions

if TYPE_CHECKING:
    from lda_cluster.cluster.placement import Placement


@command
@click.argument("run", type=PATH, default="run")
@click.argument("inputs", nargs=-1, type=PATH, metavar="[INPUT...|CORPUS]")
@click.option(
    "--out", type=PATH, required=True, metavar="FILE", help="Write the table to this .csv, .jsonl or .parquet file."
)
@options_of(TableOptions)
@THEMES_OPTION
@options_of(InferenceOptions, ReadOptions)
@placement_options
def infer(run: Path, inputs: tuple[Path, ...], out: Path, themes: bool, placement: Placement, **options: Any) -> None:
    """Write a table of each document's topic proportions.

    The documents are those in INPUT or CORPUS or, if you give none, those of the run's own corpus. New text is turned
    into words in the same way as the model's was. RUN is the folder that train wrote, and is `run` by default.

    \b
    Examples:
      ldacluster infer run --out topics.csv
      ldacluster infer run --keep year --top 3 --labels --out coded.csv
      ldacluster infer run new.jsonl --out topics.parquet
    """
    from lda_cluster import api

    model = api.load(run, themes=themes)
    if placement.resolved().launcher == "slurm":
        from lda_cluster.analysis.tables import TableColumns, check_table_path
        from lda_cluster.cluster.submit import submit_to_slurm

        columns = TableColumns(model.trained, options["keep"], options["top"], options["labels"])
        check_table_path(out, inputs, columns)  # A mistake should show before the job waits in the queue.
        if submit_to_slurm(placement, out):
            return
    account = model.infer(inputs or None, out=out, **vars(placement), **options)
    unknown = account.unknown_tokens / (account.tokens + account.unknown_tokens or 1)
    text = (
        f"Wrote the topic proportions of {account.documents:,} documents to {out}. "
        f"Of those, {account.empty:,} have no word that the model knows.\n"
        f"{account.unknown_tokens:,.0f} tokens ({unknown:.1%}) were ignored. Their words are not in the model, "
        "mostly because they were too rare in its corpus."
    )
    show({"out": str(out)} | vars(account), text, summary=True)
