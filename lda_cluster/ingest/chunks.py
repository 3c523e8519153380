"""Cutting a long text into passages of about so many words."""

import re
from functools import cache

IDEOGRAPHS = "\u3400-\u9fff"
# Chinese has no spaces, and most of its words have two characters.
WORD = rf"(?>[{IDEOGRAPHS}]{{1,2}}[^\w\s]*|[^\s{IDEOGRAPHS}]+)\s*+"
CLOSING = "[\"'\u201d\u2019\u00bb)\\]]*+"
PARAGRAPH_END = re.compile(rf"[.!?\u3002]{CLOSING}[ \t\r]*+\n\s*+|\n[ \t\r]*+\n\s*+")
# Not the stop of an initial, of `e.g.` or of a title.
SENTENCE_END = re.compile(
    rf"[.!?](?<!\b[^\W\d]\.)(?<!\b(?:Mr|Ms|Dr|St|No|vs|al)\.)(?<!\bMrs\.){CLOSING}\s++|[\u3002\uff01\uff1f]{CLOSING}\s*+"
)
LINE_END = re.compile(r"\n\s*+")


@cache
def _run_of(words: int) -> re.Pattern[str]:
    return re.compile(rf"\s*+(?:{WORD}){{{words}}}+")


def cut_passages(text: str, words: int) -> list[str]:
    """They make up the whole text. An empty text is one passage."""
    passages, start = [], 0
    while stop := _next_cut(text, start, words):
        passages.append(text[start:stop])
        start = stop
    return [*passages, text[start:]]


def _next_cut(text: str, start: int, words: int) -> int | None:
    """None if under one and a half passages are left."""
    marks, half = [start], (words + 1) // 2
    for length in (half, words - half, half, half):
        if not (run := _run_of(length).match(text, marks[-1])):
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
        cuts = [end.end() for end in ends.finditer(text, start, last) if first <= end.end() < len(text)]
        if cuts:
            return min(cuts, key=lambda cut: abs(cut - ideal))
    return ideal
