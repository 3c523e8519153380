"""What `--strip mail` and `--drop-pattern` take out of a text. Stored corpora depend on every rule here."""

import re
import warnings
from collections.abc import Sequence

from lda_cluster.errors import InputError

STRIPS = ("mail",)
HEADER_BLOCK = re.compile(r"\s*+(?:From \S.*\n)?(?:[A-Za-z][^\s:]*+:(?:[ \t].*)?(?:\n[ \t]+\S.*)*+(?:\n|\Z))++")
USUAL_HEADER = re.compile(r"(?im)^(?:from|to|cc|subject|date|sent|newsgroups|message-id|received|organization|lines):")
FEWEST_HEADERS = 2  # prose may start with one, as in "Subject: taxes"
SUBJECT = re.compile(r"(?im)^subject:[ \t]*(.*(?:\n[ \t].*)*)")
REPLY_MARKS = re.compile(r"(?i)\A(?:(?:re|fwd?|aw)(?:\^?\d+)?:[ \t]*)+")
# Outlook puts the earlier message below the reply, and does not mark its lines.
EARLIER_MESSAGE = re.compile(r"\n[ \t]*(?:-{2,} ?Original Message ?-{2,}|From: .*\nSent: )", re.IGNORECASE)
SIGNATURE_MARK = re.compile(r"\n-- ?(?=\n)")
SIGNATURE_LINES = 12  # four are customary. More lines below two hyphens are likely to be the message
QUOTED_LINE = re.compile(r"(?m)^[ \t]*+(?:[|:#}]*+ ?[A-Z]{0,3}>|[|:] ).*\n?")
ATTRIBUTION = re.compile(  # the line before a quotation. The bounds keep the time linear in a long line
    r"(?m)^(?:In article <.{0,200}(?:\n.{0,200}writes:[ \t]*)?|On .{0,200}(?:\n.{0,100})?wrote:[ \t]*"
    r"|(?=.{0,200}@).{0,300}(?:writes|wrote):[ \t]*|.{0,100}(?:writes|wrote):[ \t]*(?=\n\s*>))$"
)
ADDRESS = re.compile(r"(?<![\w.+%!-])[\w.+%!-]++@[\w-]++(?:\.[\w-]++)++")
# A full line of an attachment in uuencode or base64.
ENCODED_LINE = re.compile(r"(?m)^(?:M[ -`]{60}|[A-Za-z0-9+/]{60,76}={0,2})$\n?")


def check_patterns(patterns: Sequence[str]) -> None:
    for pattern in patterns:
        try:
            # Python only warns of `[[:alpha:]]`, and then matches something else.
            with warnings.catch_warnings(action="error"):
                re.compile(pattern)
        except (re.PatternError, OverflowError, RecursionError, Warning) as error:
            raise InputError(
                f"--drop-pattern '{pattern}' is not a valid regular expression: {error}. "
                "To match a mark such as ( [ * + or ? itself, put a backslash before it."
            ) from error


def cleaned(texts: list[str], strip: str, patterns: Sequence[str]) -> list[str]:
    if strip or patterns:
        texts = [text.replace("\r\n", "\n") for text in texts]
    if strip:
        texts = list(map(strip_mail, texts))
    for pattern in patterns:
        compiled = re.compile(pattern, re.MULTILINE)
        # An empty match, as of `\d*`, must not cut a word.
        texts = [compiled.sub(lambda found: found[0] and " ", text) for text in texts]
    return texts


def strip_mail(text: str) -> str:
    """The subject, and what the sender wrote."""
    if (block := HEADER_BLOCK.match(text)) and len(USUAL_HEADER.findall(block[0])) >= FEWEST_HEADERS:
        subject = SUBJECT.search(block[0])
        text = f"{subject[1] if subject else ''}\n{text[block.end() :]}"
    if earlier := EARLIER_MESSAGE.search(text):
        text = text[: earlier.start()]
    text = ENCODED_LINE.sub("", QUOTED_LINE.sub("", _without_attributions(REPLY_MARKS.sub("", text)))).rstrip()
    above_last_lines = text.rsplit("\n", SIGNATURE_LINES + 1)[0]
    if mark := SIGNATURE_MARK.search(text, len(above_last_lines)):
        text = text[: mark.start()]
    return "\n".join(ADDRESS.sub(" ", line) if "@" in line else line for line in text.split("\n")).strip()


def _without_attributions(text: str) -> str:
    return ATTRIBUTION.sub("", text) if "writes:" in text or "wrote:" in text or "In article <" in text else text
