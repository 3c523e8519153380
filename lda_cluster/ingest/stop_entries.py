"""The user's own stop list: its entries, as words and as phrases."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from itertools import pairwise
from pathlib import Path

import numpy as np

from lda_cluster.core.texts import Texts
from lda_cluster.errors import InputError
from lda_cluster.ingest.context import Context
from lda_cluster.ingest.options import Words
from lda_cluster.ingest.source import read_lines
from lda_cluster.ingest.tokens import KIND_JOINER, scanner
from lda_cluster.ingest.tuning import LONGEST_SPACED_STOP_PHRASE
from lda_cluster.progress import log

SEPARATOR = re.compile(r"\t|(?<=\S)[,;](?!\d)")  # a lone comma, or one in `1,000`, may be part of a token
NUMBER_AT_AN_END = re.compile(r"^\d+[ _]|[ _]\d+$")


@dataclass(frozen=True)
class StopEntries:
    words: set[str] = field(default_factory=set)
    phrases: set[tuple[str, ...]] = field(default_factory=set)  # "" stands for punctuation or a number


def read_stop_entries(given: Words, context: Context | None) -> StopEntries:
    """Without a context, the text is already in tokens."""
    entries, found = list(listed_entries(given, "Stop entry")), StopEntries()
    if spaced := [entry for entry in entries if " " in entry]:
        log.info(
            "Stop entries such as %r are phrases. To drop each word everywhere, put commas between the words.",
            spaced[0],
        )
    if context is None:
        for entry in entries:
            found.words.update([entry, entry.replace(" ", "_")])
            if len(parts := re.split("[ _]", entry)) > 1 and all(parts):
                found.phrases.add(tuple(parts))
        return found
    # A list typed wholly in capitals may be of acronyms or of ordinary words. In lower case, it drops both.
    texts = [entry.lower() for entry in entries] if len(entries) > 1 and "".join(entries).isupper() else entries
    for entry, tokens in zip(entries, _token_lists([text.replace("_", " ") for text in texts], context), strict=True):
        if tokens and _loses_number(entry, tokens):
            raise InputError(f"The stop phrase {entry!r} cannot be matched, as numbers are not words. Remove it.")
        if len(tokens) > 1:
            found.phrases.add(tuple(tokens))
        else:
            found.words.update(token if token.isupper() else token.lower() for token in tokens)
    return found


def _token_lists(texts: list[str], context: Context) -> list[list[str]]:
    """Each text's forms, with "" for each break between them."""
    packed = Texts.of(texts)
    offsets, tokens, forms = context.resolve(*scanner(detailed=True).scan(packed.offsets, packed.utf8, True))
    spelled = ["", *forms]
    return [[spelled[form] for form in np.trim_zeros(tokens[start:stop])] for start, stop in pairwise(offsets)]


def _loses_number(entry: str, tokens: list[str]) -> bool:
    """Whether a number at either end names no kind."""
    first, *_, last = [*tokens[0].split(KIND_JOINER), *tokens[-1].split(KIND_JOINER)]
    return any(match[0].strip(" _") not in (first, last) for match in NUMBER_AT_AN_END.finditer(entry))


def listed_entries(given: Words, kind: str) -> Iterator[str]:
    """`kind` names an entry that is not in a file."""
    lines, name = (read_lines(given), f"{given}, line") if isinstance(given, str | Path) else (given, kind)
    for number, line in enumerate(lines, 1):
        for entry in SEPARATOR.split(f" {line}".partition(" # ")[0]):
            words = entry.split()
            if len(words) > LONGEST_SPACED_STOP_PHRASE:
                start = " ".join(words[:LONGEST_SPACED_STOP_PHRASE])
                raise InputError(
                    f"{name} {number:,}: '{start} ...' may be one phrase or a list of words. "
                    "Join a phrase with underscores, and put commas or line ends between words."
                )
            if words and (number, words) != (1, ["sep="]):  # Excel's hint
                yield " ".join(words)
