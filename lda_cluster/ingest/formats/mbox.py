"""A mailbox: messages, each after a line such as `From sender Mon Jan  1 00:00:00 2024`."""

import re
from collections.abc import Iterator
from itertools import chain

from lda_cluster.ingest.batch import Batch, Record, batches_of
from lda_cluster.ingest.formats.mail import read_message
from lda_cluster.ingest.limits import RECORD_LIMIT, TOO_LONG
from lda_cluster.ingest.options import ReadOptions
from lda_cluster.ingest.source import Source, count_lines

DATE = rb"[A-Z][a-z]{2},? +(?:[A-Z][a-z]{2} +\d\d?|\d\d? [A-Z][a-z]{2} \d{4}) +\d\d?:\d\d"
# A header must follow, because not every program escapes a line of text that starts with "From ".
SEPARATOR = re.compile(
    rb"\nFrom (?:[^\n]{0,300}%s[^\n]{0,50}|(?:\S{1,99}@\S{1,200}|-)?\r?)\n(?=[!-9;-~]{1,100}:)" % DATE
)
LONGEST_SEPARATOR = 500


def read(source: Source, options: ReadOptions) -> Iterator[Batch]:
    source.note("this mailbox gets its text from each message's subject and body")
    return batches_of(_records(source, numbered=options.id_column == "none"))


def _records(source: Source, *, numbered: bool) -> Iterator[Record]:
    for line, data in _messages(source):
        id_, text, columns = read_message(source, line, data)
        yield "" if numbered else id_, text, columns


def _messages(source: Source) -> Iterator[tuple[int, bytes]]:
    """Each message, with the line number of its separator."""
    waiting, line = bytearray(b"\n"), 0  # 0 until the first separator
    old_mac = b"\n" not in source.start
    for chunk in chain(source.chunks(), [b"\nFrom \nEnd:"]):
        chunk = chunk.replace(b"\r", b"\n") if old_mac else chunk
        searched, start = max(0, len(waiting) - LONGEST_SEPARATOR), 0
        waiting += chunk if line else chunk.removeprefix(b"\xef\xbb\xbf")
        for end, following in [found.span() for found in SEPARATOR.finditer(waiting, searched)]:
            data, start = bytes(waiting[start:end]), following
            if line:
                yield line, data
            elif data.strip():
                raise source.error(1, "a mailbox should start with a line such as 'From sender date'")
            line += count_lines(data) + (2 if line else 1)
        del waiting[:start]
        if len(waiting) > RECORD_LIMIT:
            raise source.error(line, TOO_LONG)
