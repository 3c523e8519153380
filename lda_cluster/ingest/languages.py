"""Stop lists and stemmers by language, and telling which language a text is in."""

import re
from collections.abc import Callable, Mapping
from functools import cache

import Stemmer  # type: ignore[import-not-found]
import stop_words

from lda_cluster.errors import InputError
from lda_cluster.ingest import function_words
from lda_cluster.ingest.tokens import normalise

CODES = {**stop_words.LANGUAGE_MAPPING, "no": "norwegian"}
LISTED = sorted(set(CODES.values()))
STEMMED = Stemmer.algorithms()
# Stop words are a third or more of running text, and fewer in titles and manuals.
CERTAIN_SHARE, PLAIN_SHARE = 0.3, 0.08
PLAIN_WORDS = 5


def language_named(name: str) -> str | None:
    """From a name or an ISO 639-1 code."""
    name = CODES.get(name.lower(), name.lower())
    return name if name in (*LISTED, *STEMMED, "none") else None


def require_language(name: str, option: str, known: list[str]) -> str:
    language = language_named(name)
    if language is None or language not in (*known, "none"):
        raise InputError(f"{option} {name} is not available. Choose none, or one of: {', '.join(known)}.")
    return language


@cache
def stop_list(language: str) -> frozenset[str]:
    if language == "english":
        return frozenset(function_words.ENGLISH.split())
    if language == "chinese":
        return frozenset([*stop_words.get_stop_words(language), *function_words.CHINESE.split()])
    return frozenset(map(normalise, stop_words.get_stop_words(language)) if language in LISTED else ())


def plain_language(frequencies: Mapping[str, float], total: float) -> str | None:
    """The language whose stop words make up most of the `total` tokens, if they make up a good part."""

    def share(language: str) -> float:
        found = [word for word in stop_list(language) & frequencies.keys() if len(word) > 1]
        return sum(frequencies[word] for word in found) / total if len(found) >= PLAIN_WORDS else 0

    best = "english" if share("english") > CERTAIN_SHARE else max(["english", *LISTED], key=share)
    return best if share(best) >= PLAIN_SHARE else None


def leading_stop_words(commonest: list[str]) -> tuple[str, list[str]] | None:
    """The language whose stop words fill a good part of these words, and those stop words."""
    found = {language: [word for word in commonest if word in stop_list(language)] for language in ("english", *LISTED)}
    best = max(found, key=lambda language: len(found[language]))
    return (best, found[best]) if len(found[best]) >= PLAIN_WORDS else None


def unspaced_language(text: str) -> str | None:
    """The language, if most of the text is in a script without spaces between its words."""
    if text.isascii():
        return None
    runs = re.findall("[\u0e00-\u0eff\u1000-\u109f\u1780-\u17ff\u3040-\u30ff\u3400-\u9fff]+", text)
    letters = "".join(runs)
    if 3 * len(letters) < len(text):
        return None
    if sum(letter >= "\u3400" for letter in letters) > 0.9 * len(letters):
        return "chinese"
    return "japanese" if max(letters) >= "\u3040" else "thai, lao, khmer or burmese"


def chinese_segmenter() -> Callable[[str], list[str]]:
    try:
        import rjieba
    except ImportError as error:
        raise InputError(
            "Chinese text must be cut into words. Install the segmenter with: pip install rjieba. "
            "If the words already have spaces between them, give --tokenised."
        ) from error
    return rjieba.cut
