from pathlib import Path

import click

from lda_cluster.cli.common import PATH, command, show


@command
@click.argument("run", type=PATH, default="run")
@click.option("--format", type=click.Choice(["npy"]), default="npy", help="Whose files to write.")
@click.option("--out", type=PATH, required=True, metavar="DIR", help="A new folder for them.")
def export(run: Path, format: str, out: Path) -> None:
    """Write a model in the files of another tool.

    \b
    Example:
      ldacluster export run --format npy --out arrays
    """
    from lda_cluster.analysis import export as exporting
    from lda_cluster.store.run import Run

    files = exporting.export(Run(run), format, out)
    show({"out": str(out), "files": files}, f"Wrote {', '.join(files)} in {out}.", summary=True)
