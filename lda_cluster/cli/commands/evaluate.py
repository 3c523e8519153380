from dataclasses import asdict
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from lda_cluster.cli.common import PATH, command, show
from lda_cluster.cli.reading import reading_options
from lda_cluster.cli.table import table
from lda_cluster.cli.topic_table import figure, named, printable

if TYPE_CHECKING:
    from lda_cluster.analysis.evaluate import Evaluation

SHOWN_WORDS = 6


@command
@click.argument("run", type=PATH, default="run")
@click.argument("inputs", nargs=-1, type=PATH, metavar="[INPUT...|CORPUS]")
@reading_options
@click.option("--words", type=int, default=10, metavar="N", help="How many of a topic's top words are scored.")
@click.option("--threads", type=click.IntRange(1, 4096), metavar="T", help="[default: all]")
def evaluate(run: Path, inputs: tuple[Path, ...], **options: Any) -> None:
    """Score a model and each of its topics.

    Perplexity is of the input or, with none, of the documents that `train --holdout` kept back.

    \b
    Examples:
      ldacluster evaluate run
      ldacluster evaluate run test.jsonl --json
    """
    from lda_cluster import api

    result = api.load(run).evaluate(inputs or None, **options)
    show(asdict(result), _describe(result))


def _describe(result: Evaluation) -> str:
    rows = [
        (
            topic.id,
            f"{topic.share:.1%}",
            figure(topic.npmi, ".3f"),
            figure(topic.linked, ".2f"),
            figure(topic.exclusivity, ".2f"),
            topic.similarity and f"{topic.nearest} ({topic.similarity:.2f})",
            ",".join(topic.flags),
            named(topic.label, topic.words[:SHOWN_WORDS]),
        )
        for topic in result.topics
    ]
    flagged = sum(bool(topic.flags) for topic in result.topics)
    lines = [
        table(["Topic", "Share", "NPMI", "Linked", "Exclusivity", "Nearest", "Flags", "Words"], rows),
        "",
        f"Perplexity  {figure(result.perplexity, ',.1f')}  (lower is better; {result.documents:,} {result.scored_on} "
        f"documents, passing over {result.unknown_tokens:,.0f} unknown tokens)",
        f"NPMI        {figure(result.npmi, '.3f')}  (coherence, from -1 to 1)",
        f"Diversity   {result.diversity:.2f}  (the share of top words that are distinct)",
        f"Flagged     {flagged:,} of {len(rows):,} topics",
    ]
    if result.absent_words:
        examples = printable(", ".join(result.absent_words[:10]))
        lines.append(f"Absent      {len(result.absent_words):,} top words are in no document: {examples}")
    return "\n".join(lines)
