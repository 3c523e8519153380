"""Limits that keep a small file from using up memory, disk or time. Each is well above real use."""

# One record

# The bytes of a record, which is held in memory whole. A long book has a few million.
RECORD_LIMIT = 64 << 20
# A line, an XML tag or a JSON value takes 60 to 300 bytes in memory, however short it is in the file. So their numbers
# are limited too.
RECORD_LINE_LIMIT = 4_000_000
RECORD_COMMA_LIMIT = 8_000_000  # In JSON, 64 MB of tokens in lists has 7 million commas.
RECORD_BRACKET_LIMIT = 2_000_000  # In JSON, 64 MB of tweets as objects has half a million opening brackets.
RECORD_NODE_LIMIT = 1_000_000  # In XML, a PubMed record with 5,000 authors has about 100,000 tags and attributes.
MAIL_PART_LIMIT = 10_000  # A mailing list's digest has a few hundred parts.

# Files that a helper process reads

# A PDF is held whole, with its pictures. The text of a thousand pages takes a few seconds and about 100 MB.
PDF_BYTES, PDF_MEMORY, PDF_SECONDS = 1 << 30, 1 << 30, 30
WORKBOOK_SECONDS = 600  # Excel's largest sheet loads in about a minute.

# Input without content

# By how many the blank lines may outnumber the others. They compress to almost nothing, and still take time to read.
BLANK_LIMIT = 1_000_000
# The same for empty documents. It is higher, because a large table may start with years of records without abstracts.
EMPTY_LIMIT = 10_000_000

# Word counts

# The columns of a matrix of counts. Each takes memory as a word, even if no document has it.
WORD_LIMIT = 1 << 24
# Without a vocabulary, every id up to the highest becomes a word. Hashing vectorisers use 2^20 by default.
UNNAMED_WORD_LIMIT = 1 << 21

# Compressed files

# These limit what is held whole or copied. Text, XML and tables unpack to between 3 and 30 times their size.
UNPACKED_BYTES, UNPACKED_RATIO = 256 << 20, 100

TOO_LONG = f"this record is over the limit of {RECORD_LIMIT >> 20} MB"
TOO_MANY_LINES = f"{TOO_LONG} or {RECORD_LINE_LIMIT:,} lines"
TOO_PACKED = f"this unpacks to over the limit of {UNPACKED_BYTES >> 20} MB plus {UNPACKED_RATIO} times its size"


def unpacked_limit(packed_bytes: int) -> int:
    return UNPACKED_BYTES + UNPACKED_RATIO * packed_bytes
