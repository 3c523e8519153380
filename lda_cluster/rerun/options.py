"""The options that say when a rerun publishes a model, and what it publishes with it."""

from dataclasses import dataclass

from lda_cluster.options import Choice, Flag, Number, Options, Several, WholeNumber, option


@dataclass(frozen=True, kw_only=True)
class PublishingOptions(Options):
    HEADING = "Options for publishing"

    tables: tuple[str, ...] = option(
        (),
        Several(Choice(("csv", "jsonl", "parquet"))),
        "FORMAT",
        "Also publish each document's topic proportions in this format. You can repeat this option.",
        flags=("--table",),
    )
    keep: int = option(7, WholeNumber(2), "N", "Keep this many versions, and delete the older ones.")
    max_worsening: float = option(
        0.02,
        Number(0, 1, excluding=1),
        "SHARE",
        "Refuse a new model if its perplexity on held-out documents has risen by more than this share. The rises of "
        "earlier versions count too.",
    )
    force: bool = option(False, Flag(), None, "Publish the new model even if --max-worsening would refuse it.")
    allow_deletions: bool = option(
        False, Flag(), None, "Go on even if much of the input seems to be lost, cut short or still being written."
    )
