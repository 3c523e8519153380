"""A mail message: its subject and decoded text, without attachments."""

import io
import re
from collections.abc import Iterator
from contextlib import suppress
from email import message_from_bytes, policy
from email.message import Message
from email.utils import parsedate_to_datetime
from typing import Any

from lda_cluster.ingest.batch import TITLE, FileText, Record
from lda_cluster.ingest.cells import join_parts
from lda_cluster.ingest.formats.web_page import visible_text
from lda_cluster.ingest.limits import MAIL_PART_LIMIT, RECORD_LIMIT, RECORD_LINE_LIMIT, TOO_MANY_LINES
from lda_cluster.ingest.source import Source, count_lines

# Mail under these names often has characters of the wider charset.
WIDER = {"gb2312": "gb18030", "gbk": "gb18030", "iso-8859-1": "cp1252", "latin-1": "cp1252", "latin1": "cp1252"}
NARROW_CHARSET = re.compile(rf"(?i)(?:^|(?<==\?))(?:{'|'.join(WIDER)})(?=\?|$)", re.ASCII)
TRAILING_BLANKS = re.compile(rb"=[ \t]+(?=\n)")  # in quoted-printable text they are padding
SUBJECT_CHARACTERS = 4000  # more would take the library quadratic time


def read_document(source: Source) -> FileText:
    _, text, columns = read_message(source, None, source.whole(RECORD_LIMIT))
    return text, columns


def read_message(source: Source, line: int | None, data: bytes) -> Record:
    """`line` is where it starts in its file."""
    data = data.replace(b"\r\n", b"\n").replace(b"\r", b"\n")
    if count_lines(data) > RECORD_LINE_LIMIT:
        raise source.error(line, TOO_MANY_LINES)
    if data.lower().count(b"\ncontent-type:") > MAIL_PART_LIMIT:
        raise source.error(line, f"this message is over the limit of {MAIL_PART_LIMIT:,} parts")
    name = f"{source.name}, the message on line {line:,}" if line else source.name
    try:
        message = message_from_bytes(TRAILING_BLANKS.sub(b"=", data.removeprefix(b"\xef\xbb\xbf")))
        parts = list(_text_parts(source, name, message))
    except RecursionError as error:
        raise source.error(line, "this message's parts are nested too deeply") from error
    headers = {key.lower(): value for key, value in message.raw_items()}
    subject = _subject(source, name, headers.get("subject", ""), next(filter(None, message.get_charsets()), None))
    date = ""
    with suppress(ValueError, OverflowError):
        date = parsedate_to_datetime(headers.get("date", "")).isoformat()
    id_ = headers.get("message-id", "").strip().strip("<>")
    return id_, join_parts([subject, *parts]), {TITLE: subject, "date": date}


def _widened(text: str) -> str:
    """Replace each narrow charset's name by the wider one's, in a name or in a header."""
    return NARROW_CHARSET.sub(lambda name: WIDER[name[0].lower()], text)


def _subject(source: Source, name: str, header: str, charset: str | None) -> str:
    """Raw bytes outside ASCII are too few to show their encoding, and mostly have the `charset` of the text."""
    text = _decoded(source, name, header[:SUBJECT_CHARACTERS].encode("ascii", "surrogateescape"), charset)
    if "=?" in text:
        text = str(policy.default.header_fetch_parse("subject", _widened(text)))
    return " ".join(text.split())


def _decoded(source: Source, name: str, data: bytes, charset: str | None) -> str:
    """Decode by the part's own charset, as a mail program does. Without one, detect the encoding."""
    if charset not in (None, "us-ascii"):
        with suppress(LookupError, ValueError):  # such as `unknown-8bit`
            return data.decode(_widened(str(charset)), "replace")
    with suppress(UnicodeDecodeError):  # even where --encoding is given for other messages
        return data.decode()
    return Source(f"{name}, in its text", io.BytesIO(data), source.given_encoding, source.findings).text()


def _text_parts(source: Source, name: str, part: Message) -> Iterator[str]:
    if part.get_content_disposition() == "attachment":
        return
    kind = part.get_content_type()
    payload: Any = part.get_payload() if part.is_multipart() else part.get_payload(decode=True)
    if isinstance(payload, list):
        texts = (join_parts(_text_parts(source, name, each)) for each in payload)
        # Alternatives say the same, the plainest first.
        yield from [next(filter(None, texts), "")] if kind == "multipart/alternative" else texts
    elif isinstance(payload, bytes) and (kind in ("text/plain", "text/html") or kind.startswith("multipart/")):
        text = _decoded(source, name, payload, part.get_content_charset()).replace("\r\n", "\n")
        yield visible_text(source, text)[0] if kind == "text/html" else text.strip()
