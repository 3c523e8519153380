"""What counts as a token, and its normal form."""

import html
import re
import unicodedata
from functools import cache

from lda_cluster.kernels.tokens import BREAK, DIGIT, HYPHEN, LETTER, SPACE, Scanner

HYPHENS = "-\u2010\u2011\u2012\u2013\u2212\uff0d"
INVISIBLE = "\u00ad\u200d\u2060\ufe0e\ufe0f"  # may stand inside a word, and mean nothing
JOINERS = INVISIBLE + "\u200c"  # the non-joiner is part of Persian spelling
REPLACED = str.maketrans(dict.fromkeys(HYPHENS, "-") | dict.fromkeys(INVISIBLE, "") | {"\u0130": "i"})
INLINE_TAG = re.compile(
    r"</?(?:jats:)?(?:su[bp]|inf|[biu]|em|strong|italic|bold|scp?|span|underline)(?: [^<>]{0,300})?>", re.I
)
OTHER_TAG = re.compile(r"</?[a-z][\w:-]{0,40}(?:\s+[\w:-]+=[^<>]{0,500})? ?/?>", re.I)
BROKEN_WORD = re.compile(r"\b([^\W\d_]{2,}+)[-\u00ad]\n[ \t]*+([^\W\d_]{2,}+)")
COMPOUND = re.compile(r"\b([^\W\d_]{2,}+)-(?=([^\W\d_]{2,}+))")
COLOUR_CODE = re.compile(r"\x1b\[[0-9;]{0,30}m")  # of a terminal
KIND_JOINER = "_"  # in a form such as `hepatitis_b`; no token holds it
ENTITY = re.compile(r"&#?\w{1,30};")


@cache
def _classes(verbatim: bool) -> bytes:
    kinds = {"L": LETTER, "M": LETTER, "N": DIGIT, "Z": SPACE}
    categories = "".join(map(unicodedata.category, map(chr, range(0x10000))))[::2].encode()
    other = LETTER if verbatim else BREAK
    table = bytes(kinds.get(chr(code), other) for code in range(256))
    classes = bytearray(categories.translate(table.replace(bytes([DIGIT]), bytes([LETTER])) if verbatim else table))
    special = {"\t\f\v": SPACE, "\r\n": BREAK} | ({} if verbatim else {HYPHENS: HYPHEN, JOINERS: LETTER})
    for characters, kind in special.items():
        for character in characters:
            classes[ord(character)] = kind
    return bytes(classes)


def scanner(*, verbatim: bool = False, detailed: bool = False) -> Scanner:
    """A verbatim scanner cuts only at white space. A detailed one keeps capitals, punctuation and short numbers."""
    return Scanner(_classes(verbatim), verbatim, detailed)


def normalise_keeping_case(form: str) -> str:
    return unicodedata.normalize("NFKC", form).translate(REPLACED)


def normalise(form: str) -> str:
    return form.lower() if form.isascii() else normalise_keeping_case(form).lower()


def without_markup(text: str) -> str:
    """Exports and web text carry HTML, which must not cut a word such as `CO<sub>2</sub>`."""
    if "\x1b" in text:
        text = COLOUR_CODE.sub("", text)
    if "<" in text and ">" in text and ("</" in text or "<br" in text):
        text = OTHER_TAG.sub("\n", INLINE_TAG.sub("", text))
    return ENTITY.sub(lambda entity: html.unescape(entity[0]), text) if "&" in text else text


def without_line_end_hyphens(text: str) -> str:
    """Typeset text breaks words across lines. A pair that has its hyphen elsewhere in the text keeps it."""
    # One character is found far faster than two, and most texts have one line break at most.
    first = text.find("\n")
    if first < 0 or (text[first - 1] not in "-\u00ad" and first == text.rfind("\n")):
        return text
    if "-\n" not in text and "\u00ad\n" not in text:
        return text
    compounds = set(COMPOUND.findall(text.lower()))

    def joined(match: re.Match[str]) -> str:
        first, second = match.groups()
        is_word = first[-1].islower() and second.islower() and (first.lower(), second) not in compounds
        return first + second if is_word else match[0]

    return BROKEN_WORD.sub(joined, text)
