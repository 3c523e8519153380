from dataclasses import asdict
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from lda_cluster.cli.common import PATH, command, finish_once_filled, quoted, show
from lda_cluster.cli.declared import options_of
from lda_cluster.cli.placement import placement_options
from lda_cluster.cli.topic_table import printable
from lda_cluster.errors import InputError
from lda_cluster.ingest.options import SPLIT_OPTIONS

if TYPE_CHECKING:
    from lda_cluster.cluster.placement import Placement
    from lda_cluster.ingest.split import Account


@command
@click.argument("inputs", nargs=-1, required=True, type=PATH, metavar="INPUT...")
@click.option("--out", default="corpus", type=PATH, metavar="CORPUS", help="Write the corpus into this new folder.")
@options_of(*SPLIT_OPTIONS)
@placement_options
def split(inputs: tuple[Path, ...], out: Path, placement: Placement, overwrite: bool, **options: Any) -> None:
    """Turn documents into a corpus to train on.

    It reads the documents, cuts their text into words, and counts the words. Each INPUT is a file, which may be
    compressed, a folder, a pattern in quotes, or - for standard input. The format, the columns and the language are
    detected, so most input needs no options.

    \b
    Examples:
      ldacluster split scopus.csv --out corpus
      ldacluster split scopus.csv --out corpus --overwrite --where 'Year>=2010' --replace terms.csv
      ldacluster split 'baseline/*.xml.gz' --out corpus --phrases
      ldacluster split baseline/ --out corpus --launcher slurm --nodes 30
      ldacluster split ap.dat --vocab vocab.txt --out corpus
    """
    from lda_cluster.cluster.reading import readers_beside
    from lda_cluster.ingest.split import split

    if placement.needs_slurm_job():
        from lda_cluster.cluster.submit import submit_to_slurm
        from lda_cluster.ingest.overwriting import require_usable

        require_usable(out, overwrite=overwrite)  # A mistake should show before the job waits in the queue.
        if any(str(path) == "-" for path in inputs):
            raise InputError("A Slurm job cannot read standard input. Give files or folders.")
        submit_to_slurm(placement, out)
        return
    if not overwrite:
        finish_once_filled(out)
    account = split(inputs, out, overwrite=overwrite, readers=readers_beside(placement, out), **options)
    show({"corpus": str(out)} | asdict(account), _describe(account, out), summary=True)


def _describe(account: Account, out: Path) -> str:
    from lda_cluster.ingest.findings import describe_left_out

    left_out = "".join(f"Left out   {line}\n" for line in describe_left_out(account.left_out))
    dropped = "".join(f"Dropped    {count:,} ({reason})\n" for reason, count in account.dropped.items())
    commonest = ", ".join(map(printable, account.commonest))
    papers = "".join(
        f"Dropped {printable(id_)}, the same paper as {printable(first)}.\n" for id_, first in account.dropped_papers
    )
    if account.same_papers and not papers:
        dropped += f"Same paper {account.same_papers:,} records repeat a paper. To drop them, give --same-paper drop.\n"
    passages = f"Passages   {account.passages:,}\n" if account.passages else ""
    return (
        f"{papers}Files      {account.files:,} read, {sum(map(len, account.left_out.values())):,} left out\n{left_out}"
        f"Read       {account.records:,} records, of which {account.duplicates:,} repeat an id\n{dropped}"
        f"Documents  {account.documents:,}, of which {account.empty:,} empty\n{passages}"
        f"Tokens     {account.tokens:,.0f}\n"
        f"Words      {account.words:,} kept, {account.pruned_words:,} dropped. "
        f"To see why, run: ldacluster vocab {quoted(out)}\n"
        f"Commonest  {commonest}\n"
        f"To train a model, run: ldacluster train {quoted(out)} --out run"
    )
