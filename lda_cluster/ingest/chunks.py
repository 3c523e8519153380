"""Cutting a long text into passages of about so many words."""

import re
from functools import cache

IDEOGRAPHS = "\u3400-\u9fff"
IDEOGRAPH = re.compile(f"[{IDEOGRAPHS}]")
SPACED_WORD = r"\S++\s*+"
# Chinese has no spaces, and most of its words have two characters.
CHINESE_WORD = rf"(?>[{IDEOGRAPHS}]{{1,2}}[^\w\s]*|[^\s{IDEOGRAPHS}]+)\s*+"
CLOSING = "[\"'\u201d\u2019\u00bb)\\]]*+"
# Each of these starts with one set of characters, which is searched for far faster than alternatives are.
PARAGRAPH_END = re.compile(rf"[.!?\u3002\n]{CLOSING}[ \t\r]*+\n\s*+")
NO_ABBREVIATION = r"(?<!\b[^\W\d]\.)(?<!\b(?:Mr|Ms|Dr|St|No|vs|al)\.)(?<!\bMrs\.)"  # nor an initial
CHINESE_STOPS = "\u3002\uff01\uff1f"
SENTENCE_END = re.compile(rf"[.!?{CHINESE_STOPS}](?:{NO_ABBREVIATION}{CLOSING}\s|(?<=[{CHINESE_STOPS}]){CLOSING})\s*+")
LINE_END = re.compile(r"\n\s*+")
LONGEST_END = 40  # characters of punctuation and indentation, by which an end starts before its cut


@cache
def _run_of(words: int, word: str) -> re.Pattern[str]:
    return re.compile(rf"\s*+(?:{word}){{{words}}}+")


def cut_passages(text: str, words: int) -> list[str]:
    """The passages together make up the whole text. An empty text is one passage."""
    passages, start = [], 0
    word = CHINESE_WORD if not text.isascii() and IDEOGRAPH.search(text) else SPACED_WORD
    while stop := _next_cut(text, start, words, word):
        passages.append(text[start:stop])
        start = stop
    return [*passages, text[start:]]


def _next_cut(text: str, start: int, words: int, word: str) -> int | None:
    """Where the passage that begins at `start` ends, or None if under one and a half passages are left."""
    marks, half = [start], (words + 1) // 2
    for length in (half, words - half, half, half):
        if not (run := _run_of(length, word).match(text, marks[-1])):
            break
        marks.append(run.end())
    if len(marks) < 4:
        return None
    _, earliest, ideal, *later = marks
    # Half a passage must be left for the last one.
    latest = later[0] if len(later) > 1 else ideal
    for ends, first, last in [
        (PARAGRAPH_END, earliest, latest),
        (SENTENCE_END, earliest, latest),
        (SENTENCE_END, start, marks[-1]),
        (LINE_END, earliest, latest),
    ]:
        found = ends.finditer(text, max(start, first - LONGEST_END), last)
        cuts = [end.end() for end in found if first <= end.end() < len(text)]
        if cuts:
            return min(cuts, key=lambda cut: abs(cut - ideal))
    return ideal
