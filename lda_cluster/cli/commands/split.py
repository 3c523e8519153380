from dataclasses import asdict
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from lda_cluster.cli.common import PATH, command, finish_once_filled, quoted, show
from lda_cluster.cli.config import WordOrPath
from lda_cluster.cli.placement import placement_options
from lda_cluster.cli.reading import reading_options
from lda_cluster.cli.topic_table import printable
from lda_cluster.errors import InputError

if TYPE_CHECKING:
    from lda_cluster.cluster.placement import Placement
    from lda_cluster.ingest.split import Account

COUNT = click.IntRange(min=1)


@command
@click.argument("inputs", nargs=-1, required=True, type=PATH, metavar="INPUT...")
@click.option("--out", default="corpus", type=PATH, metavar="CORPUS", help="The folder to make.")
@click.option("--overwrite", is_flag=True, help="Replace the corpus in that folder. Other files there stay.")
@reading_options
@click.option(
    "--where",
    multiple=True,
    metavar="COLUMN=VALUE",
    help="Take only the records that meet this. It also takes !=, <= and >=, and may be repeated.",
)
@click.option(
    "--min-tokens", type=click.IntRange(min=0), metavar="N", help="Drop documents with fewer, not counting stop words."
)
@click.option(
    "--same-paper",
    type=click.Choice(["keep", "drop"]),
    default="keep",
    help="With drop, only the first stays of the records that share a DOI, or a title and year.",
)
@click.option("--chunk", type=COUNT, metavar="WORDS", help="Cut documents into passages of about this length.")
@click.option("--strip", type=click.Choice(["mail"]), help="Remove the headers, quotations and signatures of mail.")
@click.option(
    "--drop-pattern", multiple=True, metavar="REGEX", help="Remove the text that matches this. May be repeated."
)
@click.option(
    "--replace", type=PATH, metavar="FILE", help="A table of phrases and synonyms, each with the word to put for it."
)
@click.option(
    "--language", metavar="LANG|none", help="Sets the stop list and the dictionary.  [default: told from the text]"
)
@click.option(
    "--stem",
    metavar="lemma|snowball|LANG|none",
    help="Join only inflections, or all words with one Snowball stem.  [default: lemma, if the language has it]",
)
@click.option(
    "--stopwords", type=WordOrPath(), metavar="LANG|FILE|none", help="The stop list.  [default: the language's]"
)
@click.option(
    "--extra-stopwords",
    type=WordOrPath(),
    metavar="FILE|WORD,LANG",
    help="Drop these words too, in any inflection, or another language's stop words.",
)
@click.option("--keep-words", type=PATH, metavar="FILE", help="Words that no stop list or pruning may drop.")
@click.option("--phrases", is_flag=True, help="Learn pairs such as blood_pressure, and count each as one word.")
@click.option("--tokenised", "--tokenized", is_flag=True, help="Take the tokens between spaces as they are.")
@click.option(
    "--min-df",
    type=click.IntRange(min=0),
    metavar="N",
    help="Drop words in fewer documents.  [default: 1, 2 or 5 by the amount of text; 0 for counts]",
)
@click.option(
    "--max-df",
    type=click.FloatRange(min=0, min_open=True),
    metavar="SHARE|N",
    help="Drop words in more than this share (up to 1) or number of the documents.",
)
@click.option(
    "--max-words", type=COUNT, metavar="N", help="Keep the N most widespread words.  [default: 100000 for text]"
)
@click.option(
    "--duplicates",
    type=click.Choice(["last", "first", "keep"]),
    help="Which records stay when an id repeats.  [default: drop copies, and let later files revise earlier ones]",
)
@click.option("--shards", type=COUNT, metavar="N", help="The number of files.  [default: about 8 MB of counts in each]")
@click.option(
    "--partition",
    type=click.Choice(["balanced", "similarity"]),
    default="balanced",
    help="With similarity, documents that share words go together, so that each node reads less of the model.",
)
@placement_options
def split(inputs: tuple[Path, ...], out: Path, placement: Placement, overwrite: bool, **options: Any) -> None:
    """Turn documents into a corpus to train on.

    Each INPUT is a file, compressed or not, a folder, a quoted pattern, or - for standard input.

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

        require_usable(out, overwrite=overwrite)  # before the job waits in the queue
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
    papers = "".join(f"Same paper {printable(id_)} as {printable(first)}\n" for id_, first in account.dropped_papers)
    if account.same_papers and not papers:
        dropped += f"Same paper {account.same_papers:,} kept, which --same-paper drop would list and drop\n"
    passages = f"Passages   {account.passages:,}\n" if account.passages else ""
    return (
        f"{papers}Files      {account.files:,} read, {sum(map(len, account.left_out.values())):,} left out\n{left_out}"
        f"Read       {account.records:,} records: {account.duplicates:,} with a repeated id\n{dropped}"
        f"Documents  {account.documents:,}, of which {account.empty:,} empty\n{passages}"
        f"Tokens     {account.tokens:,.0f}\n"
        f"Words      {account.words:,} kept, {account.pruned_words:,} dropped: see ldacluster vocab {quoted(out)}\n"
        f"Commonest  {commonest}\n"
        f"Next       ldacluster train {quoted(out)} --out run"
    )
