"""The user's choices, each named as its command-line option. None leaves the choice to the input."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path

Words = str | Path | Sequence[str]  # a file with a word on each line, or the words themselves
Table = str | Path | Mapping[str, str]  # a file of two columns, or its rows


@dataclass(frozen=True)
class ReadOptions:
    """How files become documents."""

    format: str | None = None
    vocab: Words | None = None
    text_column: Sequence[str] = ()
    id_column: str | None = None
    encoding: str | None = None
    sheet: str | None = None
    records: str | None = None  # the path to the list of records in JSON or XML


@dataclass(frozen=True)
class TextOptions:
    """How text becomes words."""

    language: str | None = None
    stem: str | None = None
    stopwords: Words | None = None  # or a language
    extra_stopwords: Words | None = None
    phrases: bool = False
    tokenised: bool = False
    strip: str | None = None
    drop_pattern: Sequence[str] = ()
    keep_words: Words | None = None
    replace: Table | None = None
