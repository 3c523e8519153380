"""Stop lists and stemmers by language, and telling which language a text is in."""

import re
from collections.abc import Callable
from functools import cache

import pycld2
import Stemmer  # type: ignore[import-not-found]
import stop_words

from lda_cluster.errors import InputError
from lda_cluster.ingest import function_words
from lda_cluster.ingest.tokens import normalise

CODES = {**stop_words.LANGUAGE_MAPPING, "no": "norwegian"}
LISTED = sorted(set(CODES.values()))
STEMMED = Stemmer.algorithms()
LEAST_PERCENT = 40  # of the text; in a mixture of two languages, the commoner one has more
WORD = re.compile(r"[^\s\0-\x1f\x7f-\x9f\ud800-\udfff\ufdd0-\ufdef\ufffe-\U0010ffff]+")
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
    listed = stop_words.get_stop_words(language) if language in LISTED else []
    words = frozenset(map(normalise, [*listed, *function_words.MISSING.get(language, "").split()]))
    return words.difference(function_words.WRONGLY_LISTED.get(language, "").split())


def language_of(text: str) -> str | None:
    """If it is clear, and has a stop list or a stemmer."""
    # The library refuses control characters. It gives no share to a language that it is unsure of.
    _, _, ((name, code, percent, _), *_) = pycld2.detect(" ".join(WORD.findall(text)), isPlainText=True)
    return (language_named(name) or language_named(code)) if percent >= LEAST_PERCENT else None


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
