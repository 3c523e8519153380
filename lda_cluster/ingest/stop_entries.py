"""The user's own stop list: its entries, as words and as phrases."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from pathlib import Path

from lda_cluster.errors import InputError
from lda_cluster.ingest.options import Words
from lda_cluster.ingest.source import read_lines
from lda_cluster.ingest.tokens import token_lists
from lda_cluster.progress import log

SEPARATOR = re.compile(r"\t|(?<=\S)[,;](?!\d)")  # a lone comma, or one in `1,000`, may be part of a token
NUMBER_AT_AN_END = re.compile(r"^\d+[ _]|[ _]\d+$")
# Names such as "United States of America" are this long. More words between spaces are as likely to be a list.
LONGEST_SPACED_PHRASE = 4


@dataclass(frozen=True)
class StopEntries:
    words: set[str] = field(default_factory=set)
    phrases: set[tuple[str, ...]] = field(default_factory=set)  # "" stands for punctuation or a number


def read_stop_entries(given: Words, *, tokenised: bool) -> StopEntries:
    entries, found = list(_entries(given)), StopEntries()
    if spaced := [entry for entry in entries if " " in entry]:
        log.info("Stop entries such as %r are phrases. To drop each word everywhere, put commas between.", spaced[0])
    if tokenised:
        for entry in entries:
            found.words.update([entry, entry.replace(" ", "_")])
            if len(parts := re.split("[ _]", entry)) > 1 and all(parts):
                found.phrases.add(tuple(parts))
        return found
    for entry, tokens in zip(entries, token_lists([entry.replace("_", " ") for entry in entries]), strict=True):
        if tokens and NUMBER_AT_AN_END.search(entry):
            raise InputError(f"The stop phrase {entry!r} cannot be matched, as numbers are not words. Remove it.")
        if len(tokens) > 1:
            found.phrases.add(tuple(tokens))
        else:
            found.words.update(tokens)
    return found


def _entries(given: Words) -> Iterator[str]:
    lines, name = (read_lines(given), f"{given}, line") if isinstance(given, str | Path) else (given, "Stop entry")
    for number, line in enumerate(lines, 1):
        for entry in SEPARATOR.split(f" {line}".partition(" # ")[0]):
            words = entry.split()
            if len(words) > LONGEST_SPACED_PHRASE:
                start = " ".join(words[:LONGEST_SPACED_PHRASE])
                raise InputError(
                    f"{name} {number:,}: '{start} ...' may be one phrase or a list of words. "
                    "Join a phrase with underscores, and put commas or line ends between words."
                )
            if words:
                yield " ".join(words)
