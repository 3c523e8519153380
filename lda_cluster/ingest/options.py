"""The options for reading documents and making a corpus. None leaves a choice to the input.

Corpora record these fields, so their names and defaults must not change.
"""
# ruff: noqa: RUF009

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path

from lda_cluster.ingest.tuning import DEFAULT_MAX_WORDS, DEFAULT_MIN_DF
from lda_cluster.options import (
    Choice,
    FileOrContents,
    Flag,
    Number,
    Options,
    Several,
    Text,
    Values,
    WholeNumber,
    WordsOrFile,
    option,
)

Words = str | Path | Sequence[str]  # This is a file with a word on each line, or the words themselves.
Table = str | Path | Mapping[str, str]  # This is a file of two columns, or its rows.
LONGEST_PASSAGE = 10**9  # A regular expression cannot count many more words than this.


@dataclass(frozen=True)
class ReadOptions(Options):
    """How files become documents."""

    HEADING = "Options for reading files"

    format: str | None = option(
        None,
        Text(),  # The table of formats refuses an unknown name.
        "FORMAT",
        "Read the input in this format. By default, it is detected for each file.",
    )
    vocab: Words | None = option(
        None,
        WordsOrFile(),
        "FILE|none",
        "For input that is word counts, take the words from this file, which has one on each line. By default, a "
        "vocabulary file beside the input is used.",
    )
    text_column: Sequence[str] = option(
        (), Several(Values()), "NAME", "Take the text from this column. Repeat the option to join several columns."
    )
    id_column: str | None = option(None, Values(), "NAME|none", "Take each document's id from this column.")
    encoding: str | None = option(
        None, Text(), "NAME", "Read text in this encoding, such as cp1250. By default, it is detected for each file."
    )
    sheet: str | None = option(None, Text(), "NAME", "Read this sheet of a workbook that has several.")
    records: str | None = option(
        None, Text(), "PATH", "In JSON or XML, read the list of records at this path, such as data.items or shelf/book."
    )


@dataclass(frozen=True)
class TextOptions(Options):
    """How text becomes words."""

    HEADING = "Options for turning text into words"

    language: str | None = option(
        None,
        Text(),
        "LANG|none",
        "Use the stop list and the dictionary of this language. By default, it is detected from the text.",
    )
    stem: str | None = option(
        None,
        Text(),
        "lemma|snowball|LANG|none",
        "Choose which forms count as one word. With lemma, those are the inflections of a word. With snowball or a "
        "language, they are all forms with the same Snowball stem. The default is lemma if the language has a "
        "dictionary, and otherwise snowball.",
    )
    stopwords: Words | None = option(
        None,
        WordsOrFile(),
        "LANG|FILE|none",
        "Use this stop list, which is the list of common words to drop. The default is the language's own.",
    )
    extra_stopwords: Words | None = option(
        None,
        WordsOrFile(),
        "FILE|WORD,LANG",
        "Also drop these words, in all their inflections. Give a file, or a list with commas, in which the name of "
        "a language stands for its stop list.",
    )
    phrases: bool = option(False, Flag(), None, "Find pairs such as blood_pressure, and count each as one word.")
    tokenised: bool = option(
        False,
        Flag(),
        None,
        "Cut the text only at spaces, because it is already tokenised.",
        flags=("--tokenised", "--tokenized"),
    )
    strip: str | None = option(
        None, Choice(("mail",)), "mail", "Remove the headers, quotations and signatures of mail."
    )
    drop_pattern: Sequence[str] = option(
        (),
        Several(Text()),
        "REGEX",
        "Remove any text that matches this regular expression. You can repeat this option.",
    )
    keep_words: Words | None = option(
        None, FileOrContents(), "FILE", "Keep the words in this file, whatever the stop lists and the limits say."
    )
    replace: Table | None = option(
        None,
        FileOrContents(),
        "FILE",
        "Replace phrases and synonyms by this table. Each row has a phrase, and the word to put in its place.",
    )


@dataclass(frozen=True)
class SelectionOptions(Options):
    """Which records become documents."""

    HEADING = "Options for choosing documents"

    where: Sequence[str] = option(
        (),
        Several(Text()),
        "COLUMN=VALUE",
        "Take only the records that meet this condition, which may also use !=, <= or >=. You can repeat this option.",
    )
    min_tokens: int | None = option(
        None, WholeNumber(0), "N", "Drop documents that have fewer tokens than this, not counting stop words."
    )
    same_paper: str = option(
        "keep",
        Choice(("keep", "drop")),
        "keep|drop",
        "Records that share a DOI, or a title and year, are the same paper. With drop, only the first of them stays.",
    )
    chunk: int | None = option(
        None, WholeNumber(1, LONGEST_PASSAGE), "WORDS", "Cut long documents into passages of about this many words."
    )


@dataclass(frozen=True)
class PruningOptions(Options):
    """Which words get a row in the model."""

    HEADING = "Options for limiting the vocabulary"

    min_df: int | None = option(
        None,
        WholeNumber(0),
        "N",
        "Drop words that occur in fewer documents than this. The default rises with the number of documents, from "
        f"{min(DEFAULT_MIN_DF.values())} to {max(DEFAULT_MIN_DF.values())}. For input that is word counts, it is 0.",
    )
    max_df: float | None = option(
        None,
        Number(0, excluding=0),
        "SHARE|N",
        "Drop words that occur in more documents than this. A value up to 1 is a share of the documents.",
    )
    max_words: int | None = option(
        None,
        WholeNumber(1),
        "N",
        f"Keep only the N words that occur in the most documents, {DEFAULT_MAX_WORDS:,} by default for text.",
    )


@dataclass(frozen=True)
class StorageOptions(Options):
    """How the corpus is written."""

    HEADING = "Options for storing the corpus"

    overwrite: bool = option(False, Flag(), None, "Replace the corpus in --out. Other files in that folder stay.")
    duplicates: str | None = option(
        None,
        Choice(("last", "first", "keep")),
        "last|first|keep",
        "When several records have the same id, store the last, the first, or all of them. By default, exact copies "
        "are dropped, and a later file revises the records of an earlier one.",
    )
    shards: int | None = option(
        None, WholeNumber(1), "N", "Store the corpus in this many files. By default, each holds about 8 MB of counts."
    )
    partition: str = option(
        "balanced",
        Choice(("balanced", "similarity")),
        "balanced|similarity",
        "With similarity, documents that share words are stored together, so that each worker reads less of the model.",
    )


# All the options that describe a corpus, in the order of the help.
SPLIT_OPTIONS = (ReadOptions, SelectionOptions, TextOptions, PruningOptions, StorageOptions)
