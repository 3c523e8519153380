from pathlib import Path

import click

from lda_cluster.cli.common import PATH, command, finish_once_filled, show


@command
@click.argument("run", type=PATH, default="run")
@click.option(
    "--format",
    type=click.Choice(["npy", "lda-c", "mallet", "ldavis", "counts"]),
    default="npy",
    help="Write the model for NumPy, lda-c, MALLET or LDAvis. With counts, write the corpus as a matrix of "
    "documents and words, for R or Python.",
)
@click.option("--out", type=PATH, required=True, metavar="DIR", help="Write the files into this new folder.")
def export(run: Path, format: str, out: Path) -> None:
    """Write a model or its corpus for use in another tool.

    RUN is the folder that train wrote, and is `run` by default.

    \b
    Examples:
      ldacluster export run --format npy --out arrays
      ldacluster export run --format counts --out counts
    """
    from lda_cluster import api

    finish_once_filled(out)
    files = api.load(run).export(format, out)
    show({"out": str(out), "files": files}, f"Wrote {', '.join(files)} in {out}.", summary=True)
