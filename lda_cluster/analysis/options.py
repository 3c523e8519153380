"""The options of the commands that use a trained model."""
# ruff: noqa: RUF009

from dataclasses import dataclass
from pathlib import Path

from lda_cluster.analysis import tuning
from lda_cluster.cluster.placement import Placement
from lda_cluster.errors import InputError
from lda_cluster.ingest.options import Words
from lda_cluster.methods.settings import LIMITS, MAX_ITERATIONS
from lda_cluster.options import (
    Choice,
    File,
    Flag,
    Number,
    Options,
    Several,
    Text,
    TextOrNumber,
    WholeNumber,
    WordsOrFile,
    option,
)

REPEATABLE = "You can repeat this option."


@dataclass(frozen=True)
class TopicOptions(Options):
    """Which topics are listed, and with which words."""

    words: int | None = option(
        None,
        WholeNumber(1),
        "N",
        f"Show this many words for each topic. The default is {tuning.TOP_WORDS}, or {tuning.BRIEF_TOP_WORDS} with "
        "--overview.",
    )
    relevance: float = option(
        1.0,
        Number(0, 1),
        "WEIGHT",
        "With 1, rank a topic's words by their probability. A lower value, such as 0.6, favours the words that are "
        "rare in other topics.",
    )
    sort: str | None = option("id", Choice(("id", "size")), "id|size", "List the topics by id, or largest first.")
    overview: bool = option(False, Flag(), None, "Show only five large, five medium and five small topics.")
    topic: tuple[int, ...] = option((), Several(WholeNumber()), "ID", f"Use only this topic. {REPEATABLE}")
    documents: int | None = option(
        None, WholeNumber(0), "N", "Show the N documents with the largest share of each topic."
    )


@dataclass(frozen=True)
class DocumentOptions(Options):
    """Which documents are searched for."""

    topic: int | None = option(None, WholeNumber(), "ID", "Find the documents with the largest share of this topic.")
    like: str | None = option(
        None, TextOrNumber(), "DOCUMENT_ID", "Find the documents whose topics are most like this document's."
    )
    text: str | None = option(None, Text(), "TEXT", "Find the documents whose topics are most like those of this text.")
    min: float | None = option(
        None, Number(0, 1), "SHARE", "List only documents that score at least this, such as 0.3."
    )
    count: int | None = option(
        None,
        WholeNumber(1),
        "N",
        f"List at most this many. The default is {tuning.LISTED_DOCUMENTS}, or all with --min.",
    )
    full: bool = option(
        False, Flag(), None, "Read each whole text from the input, and quote the passage that fits best."
    )
    threads: int | None = Placement.copy_of("threads")

    def __post_init__(self) -> None:
        super().__post_init__()
        if sum(wanted is not None for wanted in (self.topic, self.like, self.text)) != 1:
            raise InputError("Give one of --topic, --like and --text.")


@dataclass(frozen=True)
class InferenceOptions(Options):
    """How the proportions of documents are found."""

    passages: bool = option(False, Flag(), None, "Give a row for each passage of a corpus that was split with --chunk.")
    inner_iterations: int | None = option(
        None,
        WholeNumber(1, MAX_ITERATIONS),
        "N",
        f"Update a document's proportions at most this many times, {tuning.MOST_INFER_ITERATIONS} by default.",
    )
    inner_tolerance: float | None = option(
        None,
        Number(0),
        "CHANGE",
        "Stop updating a document when its topic weights (γ) change by less than this on average. The default is "
        f"{tuning.INFER_TOLERANCE}, or {tuning.INFER_TOTAL_TOLERANCE} divided by the number of topics if that is less.",
    )


@dataclass(frozen=True)
class TableOptions(Options):
    """Which columns the table of proportions has."""

    keep: tuple[str, ...] = option((), Several(Text()), "COLUMN", f"Copy this column into the table. {REPEATABLE}")
    top: int | None = option(
        None, WholeNumber(1), "N", "Write only each document's N largest topics, with their shares."
    )
    labels: bool = option(False, Flag(), None, "Name each topic by its label or, if it has none, by its first words.")


@dataclass(frozen=True)
class EffectOptions(Options):
    by: str | None = option(None, Text(), "COLUMN", "Compare the groups of documents that this column defines.")
    reference: str | None = option(
        None,
        TextOrNumber(),
        "VALUE",
        "Compare the other groups with this one. The default is the first in sorted order.",
    )
    over: str | None = option(
        None, Text(), "COLUMN", "Follow the topics' shares over the dates or numbers in this column."
    )
    period: str | None = option(
        None,
        TextOrNumber(),
        "WIDTH",
        "With --over, use periods of this width, such as 10 for decades, or month or day. The default suits the dates.",
    )
    control: tuple[str, ...] = option((), Several(Text()), "COLUMN", f"Adjust for this column. {REPEATABLE}")
    cluster: str | None = option(
        None,
        Text(),
        "COLUMN",
        "Documents with the same value in this column, such as an author, may be alike. Adjust the intervals for that.",
    )
    weight: str = option(
        "documents",
        Choice(("documents", "tokens")),
        "documents|tokens",
        "Give every document the same weight, or every token, so that long documents count for more.",
    )
    where: tuple[str, ...] = option(
        (),
        Several(Text()),
        "COLUMN=VALUE",
        f"Use only documents that meet this condition, which may also use !=, <= or >=. {REPEATABLE}",
    )
    topic: tuple[int, ...] = TopicOptions.copy_of("topic")
    threads: int | None = Placement.copy_of("threads")

    def __post_init__(self) -> None:
        super().__post_init__()
        if not (self.by or self.over):
            raise InputError("Name a column of groups with --by, or one of dates with --over, or both.")
        if (self.reference is not None and (self.over or not self.by)) or (self.period is not None and not self.over):
            raise InputError("--reference goes with --by alone, and --period with --over.")

    @property
    def columns(self) -> list[str]:
        return [name for name in (self.by, self.over, *self.control, self.cluster) if name]


@dataclass(frozen=True)
class EvaluationOptions(Options):
    words: int = option(
        tuning.TOP_WORDS, WholeNumber(2, tuning.MOST_TOP_WORDS), "N", "Score each topic by this many of its top words."
    )
    threads: int | None = Placement.copy_of("threads")


@dataclass(frozen=True)
class SweepOptions(Options):
    seeds: int = option(
        tuning.SWEEP_SEEDS,
        WholeNumber(1, tuning.MOST_SEEDS),
        "N",
        "Train this many runs for each number, with seeds that count up from --seed.",
    )


@dataclass(frozen=True)
class ReportOptions(Options):
    title: str | None = option(
        None, Text(), "TEXT", "Give the page this heading. The default is the name of the corpus's folder."
    )
    by: tuple[str, ...] = option(
        (),
        Several(Text()),
        "COLUMN|none",
        f"Chart the topics' shares by the dates or groups in this column. {REPEATABLE} By default, only the "
        "documents' own date is charted.",
    )
    documents: int = option(
        tuning.BEST_DOCUMENTS,
        WholeNumber(0, tuning.MOST_BEST_DOCUMENTS),
        "N",
        "Quote this many of each topic's best documents. With 0, the page holds no text of any document.",
    )
    keep: tuple[str, ...] = option(
        (),
        Several(Text()),
        "COLUMN|none",
        f"Show this column with each quoted document. {REPEATABLE} By default, the title, date, journal and DOI are "
        "shown.",
    )
    sample: int = option(
        tuning.REPORT_SAMPLE,
        WholeNumber(1),
        "N",
        "If the corpus has more documents than this, base the page on a sample of about this size.",
    )
    threads: int | None = Placement.copy_of("threads")


@dataclass(frozen=True)
class ImportOptions(Options):
    vocab: Words | None = option(
        None,
        WordsOrFile(),
        "FILE|none",
        "Take the words of an lda-c or NumPy model from this file, which has one on each line. By default, a "
        "vocabulary file beside the model is used.",
    )
    corpus: Path | None = option(
        None,
        File(),
        "CORPUS",
        "Link the run to this corpus of the model's documents. Commands such as documents and effects need one.",
    )
    alpha: float | None = option(
        None, Number(*LIMITS["alpha"]), "A", "Set α, the prior on each topic in a document. The default is the model's."
    )
    stem: str | None = option(
        None,
        Text(),
        "LANGUAGE",
        "If the model's words are stems, name the stemmer that made them: a language for Snowball, or porter.",
    )
    encoding: str | None = option(
        None, Text(), "NAME", "Read the files in this encoding, such as cp1250. By default, it is detected."
    )

    def __post_init__(self) -> None:
        super().__post_init__()
        if self.corpus and self.stem:
            raise InputError("With --corpus, text is treated as the corpus was. Give --stem to `ldacluster split`.")
