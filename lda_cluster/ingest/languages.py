"""Stop lists and stemmers by language, and telling which language a text is in."""

import math
import re
from collections import defaultdict
from collections.abc import Callable
from functools import cache

import gcld3
import Stemmer  # type: ignore[import-not-found]
import stop_words

from lda_cluster.errors import InputError
from lda_cluster.ingest import function_words
from lda_cluster.ingest.tokens import normalise
from lda_cluster.ingest.tuning import (
    LEAST_DIFFERENT_STOP_WORDS,
    LEAST_DIFFERENT_WORDS,
    LEAST_LANGUAGE_SHARE,
    LEAST_LEADING_STOP_WORDS,
    MOST_PARTS,
    PART_WORDS,
)

# ISO 639-1 codes. The detector still uses Hebrew's former code, iw.
CODES = {**stop_words.LANGUAGE_MAPPING, "no": "norwegian", "iw": "hebrew"}
LISTED = sorted(set(CODES.values()))
STEMMED = Stemmer.algorithms()
# These languages have a stemmer and no stop list.
CODES |= {"hy": "armenian", "eu": "basque", "eo": "esperanto", "et": "estonian", "ga": "irish", "lt": "lithuanian"}
CODES |= {"ne": "nepali", "sr": "serbian", "st": "sesotho", "ta": "tamil", "yi": "yiddish"}
# Runs of characters without digits or ASCII punctuation. Unlike \w, this keeps the vowel signs of Indian scripts.
WORD = re.compile(r"[^\s\0-@\[-`{-\xbf\ud800-\udfff]+")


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
    """The text's language, if that is clear and has a stop list or a stemmer."""
    words = WORD.findall(text)
    detector = gcld3.NNetLanguageIdentifier(min_num_bytes=0, max_num_bytes=1000)
    shares: defaultdict[str, float] = defaultdict(float)
    starts = range(0, len(words), max(PART_WORDS, math.ceil(len(words) / MOST_PARTS)))
    for start in starts:
        (found,) = detector.FindTopNMostFreqLangs(" ".join(words[start : start + PART_WORDS]), num_langs=1)
        if found.is_reliable:
            shares[found.language] += found.proportion / len(starts)
    code = max(shares, key=shares.__getitem__, default="")
    language = language_named(code)
    if language is None or shares[code] < LEAST_LANGUAGE_SHARE:
        return None
    different = set(map(str.lower, words))
    if len(different) >= LEAST_DIFFERENT_WORDS:
        return language
    return language if len(stop_list(language) & set(map(normalise, different))) >= LEAST_DIFFERENT_STOP_WORDS else None


def leading_stop_words(commonest: list[str]) -> tuple[str, list[str]] | None:
    """The language whose stop words fill a good part of these words, and those stop words."""
    found = {language: [word for word in commonest if word in stop_list(language)] for language in ("english", *LISTED)}
    best = max(found, key=lambda language: len(found[language]))
    return (best, found[best]) if len(found[best]) >= LEAST_LEADING_STOP_WORDS else None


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
