"""Limits that keep a small file from using up memory, disk or time. Each is well above real use."""

RECORD_LIMIT = 64 << 20  # bytes
TOO_LONG = f"this record is over the limit of {RECORD_LIMIT >> 20} MB"
# A line, an XML tag or a JSON value takes 60 to 300 bytes in memory, however short it is in the file.
RECORD_LINE_LIMIT = 4_000_000
TOO_MANY_LINES = f"{TOO_LONG} or {RECORD_LINE_LIMIT:,} lines"
RECORD_COMMA_LIMIT = 8_000_000  # JSON; 64 MB of tokens in lists has 7 million
RECORD_BRACKET_LIMIT = 2_000_000  # JSON; 64 MB of tweets as objects has half a million
RECORD_NODE_LIMIT = 1_000_000  # XML; a PubMed record with 5,000 authors has about 100,000

MAIL_PART_LIMIT = 10_000  # a digest has a few hundred

# A PDF is held whole, pictures and all. The text of a thousand pages takes a few seconds and about 100 MB.
PDF_BYTES, PDF_MEMORY, PDF_SECONDS = 1 << 30, 1 << 30, 30
WORKBOOK_SECONDS = 600  # Excel's largest sheet loads in about a minute

# By how many the blank lines, or the empty documents, may outnumber the others.
BLANK_LIMIT = 1_000_000
EMPTY_LIMIT = 10_000_000  # higher, as a large table may start with years of records that have no abstract

WORD_LIMIT = 1 << 24
# Without a vocabulary, every id up to the highest becomes a word. Hashing vectorisers use 2^20 by default.
UNNAMED_WORD_LIMIT = 1 << 21

# For what is held whole or copied. Text, XML and tables unpack to between 3 and 30 times their size.
UNPACKED_BYTES, UNPACKED_RATIO = 256 << 20, 100
TOO_PACKED = f"this unpacks to over the limit of {UNPACKED_BYTES >> 20} MB plus {UNPACKED_RATIO} times its size"


def unpacked_limit(packed_bytes: int) -> int:
    return UNPACKED_BYTES + UNPACKED_RATIO * packed_bytes
