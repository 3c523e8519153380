"""The user's words to keep, phrases and synonyms, as a corpus records them."""

from collections.abc import Iterable
from pathlib import Path

from lda_cluster.errors import InputError
from lda_cluster.ingest.options import TextOptions
from lda_cluster.ingest.replacement_table import EXAMPLE, QUOTES, read_replacements
from lda_cluster.ingest.replacing import typed_tokens
from lda_cluster.ingest.scanning import ScanRules
from lda_cluster.ingest.stop_entries import listed_entries
from lda_cluster.ingest.tokens import normalise_keeping_case
from lda_cluster.kernels.tokens import LONGEST_TOKEN
from lda_cluster.progress import log


def read_user_words(options: TextOptions, rules: ScanRules) -> tuple[list[str], dict[str, str]]:
    """The words to keep, and the word that replaces each phrase. A phrase to keep becomes one word too."""
    replacements = _checked(read_replacements(options.replace), rules) if options.replace else {}
    if replacements:
        log.info(
            "Read %s replacements. The first replaces %r with %r.",
            f"{len(replacements):,}",
            *next(iter(replacements.items())),
        )
    given = options.keep_words or ()
    entries = [entry.strip(QUOTES) for entry in listed_entries(given, "Word to keep") if entry.strip(QUOTES)]
    if rules.tokenised:
        return sorted({entry.replace(" ", "_") for entry in entries}), replacements
    if len(entries) > 1 and "".join(entries).isupper():
        entries = [entry.lower() for entry in entries]
    words, place = set(), str(given) if isinstance(given, str | Path) else "--keep-words"
    for entry, tokens in zip(entries, typed_tokens(entries, rules), strict=True):
        word = _one_word(place, normalise_keeping_case(entry))
        if len(tokens) != 1:
            replacements = _checked([(place, entry.lower(), word)], rules) | replacements
        # As in a stop list, only an acronym keeps its capitals.
        words.add(word if word.isupper() and len(word) > 1 else word.lower())
    return sorted(words), replacements


def _one_word(place: str, text: str) -> str:
    word = "_".join(text.split())
    if not any(map(str.isalpha, word)) or len(word.encode()) > LONGEST_TOKEN:
        raise InputError(
            f"{place}: {text[:40]!r} cannot be a word. A word has a letter, and at most {LONGEST_TOKEN} bytes."
        )
    return word


def _checked(entries: Iterable[tuple[str, str, str]], rules: ScanRules) -> dict[str, str]:
    entries, replacements, seen = list(entries), {}, dict[tuple[str, ...], str]()
    token_lists = typed_tokens([phrase for _, phrase, _ in entries], rules)
    for (place, phrase, given), tokens in zip(entries, token_lists, strict=True):
        if not phrase or (not given and (len(tokens) == 1 or (" " in phrase and "_" in phrase))):
            raise InputError(f"{place}: {phrase or given!r} stands alone. {EXAMPLE}")
        if not tokens or not all(tokens):
            raise InputError(
                f"{place}: {phrase!r} cannot be matched, as it holds a long number, an address or a symbol."
            )
        word = replacements[phrase] = _one_word(place, given or phrase)
        if (earlier := seen.setdefault(tuple(tokens), word)) != word:
            raise InputError(f"{place}: {phrase!r} is replaced by both {earlier!r} and {word!r}. Remove one.")
    return replacements
