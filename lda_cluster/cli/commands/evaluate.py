from dataclasses import asdict
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from lda_cluster.analysis.options import EvaluationOptions
from lda_cluster.cli.common import PATH, command, show
from lda_cluster.cli.declared import options_of
from lda_cluster.cli.table import table
from lda_cluster.cli.topic_table import figure, named, printable
from lda_cluster.cli.tuning import SCORED_TOPIC_WORDS, SHOWN_EXAMPLES
from lda_cluster.ingest.options import ReadOptions

if TYPE_CHECKING:
    from lda_cluster.analysis.evaluate import Evaluation
    from lda_cluster.analysis.stability import Match, Stability


@command
@click.argument("run", type=PATH, default="run")
@click.argument("inputs", nargs=-1, type=PATH, metavar="[INPUT...|CORPUS]")
@click.option(
    "--against",
    multiple=True,
    type=PATH,
    metavar="RUN...",
    help="Do not score the model, but show which of its topics these other runs have found too.",
)
@options_of(EvaluationOptions, ReadOptions)
def evaluate(run: Path, inputs: tuple[Path, ...], against: tuple[Path, ...], **options: Any) -> None:
    """Score a model and its topics, or compare runs.

    Perplexity measures how well the model predicts the documents in INPUT or CORPUS. If you give none, it uses the
    documents that `train --holdout` kept out of training, or failing those the training documents.
    RUN is the folder that train wrote, and is `run` by default.

    \b
    Examples:
      ldacluster evaluate run
      ldacluster evaluate run test.jsonl --json
      ldacluster evaluate run --against seed1 seed2
    """
    if against:
        from lda_cluster.analysis.stability import compare
        from lda_cluster.store.run import Run

        # An option takes one value, so the other runs of `--against a b c` arrive as inputs.
        stability = compare(Run(run), against + inputs)
        show(asdict(stability), _describe_stability(stability))
        return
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
            named(topic.label, topic.words[:SCORED_TOPIC_WORDS]),
        )
        for topic in result.topics
    ]
    flagged = sum(bool(topic.flags) for topic in result.topics)
    scored = f"Lower is better. It was measured on {result.documents:,} {result.scored_on} documents."
    if result.scored_on == "none":
        scored = "It was not measured, as no documents were given."
    elif result.unknown_tokens:
        scored += f" The model lacks the words of {result.unknown_tokens:,.0f} tokens, which were ignored."
    lines = [
        table(["Topic", "Share", "NPMI", "Linked", "Exclusivity", "Nearest", "Flags", "Words"], rows),
        "",
        f"Perplexity  {figure(result.perplexity, ',.1f')}  {scored}",
        f"NPMI        {figure(result.npmi, '.3f')}  This is how well the top words go together, from -1 to 1.",
        f"Diversity   {result.diversity:.2f}  This is the share of the top words that are distinct.",
        f"Flagged     {flagged:,} of {len(rows):,} topics have a flag.",
    ]
    if result.absent_words:
        examples = printable(", ".join(result.absent_words[:SHOWN_EXAMPLES]))
        lines.append(f"Absent      {len(result.absent_words):,} top words are in no document: {examples}")
    return "\n".join(lines)


def _verdict(match: Match) -> str:
    parts = "+".join(map(str, match.parts))
    topics = {"split": parts, "merged": f"{parts} into {match.topic}"}.get(match.verdict, match.topic)
    return (
        match.verdict
        if topics is None
        else f"{match.verdict} {topics} ({match.joint_similarity or match.similarity:.2f})"
    )


def _describe_stability(result: Stability) -> str:
    rows = [
        (
            topic.id,
            f"{topic.share:.1%}",
            f"{topic.comes_back}/{len(result.against)}",
            *map(_verdict, topic.matches),
            named(topic.label, topic.words[:SCORED_TOPIC_WORDS]),
        )
        for topic in result.topics
    ]
    heading = ["Topic", "Share", "Found", *(printable(other.run) for other in result.against), "Words"]
    key = "Found counts the other runs that have the topic. Each run's column gives its topics, and their similarity."
    return f"{table(heading, rows)}\n\n{key}\n{result.summary}"
