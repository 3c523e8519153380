"""One input file, decompressed and decoded. Errors name its line."""

import codecs
import errno
import logging
import os
import re
import stat
import sys
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass
from functools import cached_property
from itertools import chain
from pathlib import Path
from typing import IO

import numpy as np
from xopen import xopen

from lda_cluster.errors import InputError
from lda_cluster.ingest.files import uncompressed_name
from lda_cluster.ingest.findings import Findings, Roles
from lda_cluster.ingest.limits import BLANK_LIMIT, RECORD_LIMIT, RECORD_LINE_LIMIT, TOO_LONG, TOO_MANY_LINES
from lda_cluster.ingest.tuning import (
    BATCH_BYTES,
    BYTES_PER_NUL,
    HEAD_BYTES,
    LEAST_ENCODING_CONFIDENCE,
    NUMPY_COUNT_BYTES,
    SHORT_LINE_BYTES,
)

USUAL_ENCODINGS = ("utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "utf-32", "cp1252")
ENCODINGS = (
    *USUAL_ENCODINGS,
    *("cp1250", "cp1251", "cp1253", "cp1254", "cp1255", "cp1256", "cp1257", "iso8859-2", "iso8859-5", "iso8859-7"),
    *("koi8-r", "cp932", "euc-jp", "cp949", "gb18030", "big5"),
)
CARRIAGE_RETURN = re.compile(rb"\r\n?")

type Span = tuple[int, int | None]  # of a file's bytes; None for its end


def count_lines(data: bytes) -> int:
    if len(data) < NUMPY_COUNT_BYTES:
        return data.count(b"\n")
    return int(np.count_nonzero(np.frombuffer(data, np.uint8) == ord("\n")))


@dataclass(frozen=True)
class LineBlock:
    """Whole lines in UTF-8, each ending with a line feed."""

    first_line: int
    lines: int
    data: bytes


class Origin:
    """Where documents come from, as messages name it."""

    def __init__(self, name: str, findings: Findings | None = None) -> None:
        self.name = name
        self.findings = findings or Findings()
        self.roles: Roles | None = None  # of its columns, once they are chosen

    def note(self, message: str, level: int = logging.INFO) -> None:
        self.findings.note(message, self.name, level)

    def error(self, line: int | None, problem: str) -> InputError:
        place = f"{self.name}, line {line:,}" if line else self.name
        return InputError(f"{place}: {problem}{'' if problem.endswith(('.', '?')) else '.'}")

    def failure(self, cause: Exception, line: int | None, problem: str) -> Exception:
        """The error to raise for a library's exception. It blames the file, unless memory or the disk failed."""
        if isinstance(cause, MemoryError):
            return MemoryError()
        # Damaged data gives no number, or EINVAL where it leads to a seek before the start.
        if isinstance(cause, OSError) and cause.errno not in (None, errno.EINVAL):
            return OSError(cause.errno, cause.strerror, self.name)
        return self.error(line, problem)


class Source(Origin):
    """Its content can be read once, so that pipes work; `head` looks at the start without using it up."""

    def __init__(
        self,
        name: str,
        stream: IO[bytes],
        encoding: str | None = None,
        findings: Findings | None = None,
        *,
        stored_bytes: int | None = None,
        stored_file: IO[bytes] | None = None,
        span: Span | None = None,
    ) -> None:
        """A `span` is of whole lines of a plain file."""
        super().__init__(name, findings)
        self.stored_bytes = stored_bytes  # before decompression; unknown for a pipe
        self.stored_file = stored_file  # unless it is a pipe or in an archive
        self.is_plain_file = stream is stored_file
        self.plain_name = uncompressed_name(name)
        self.suffix = os.path.splitext(self.plain_name)[1].lower()  # noqa: PTH122 (Path is slow, for a folder's many files)
        self.given_encoding = encoding
        self._stream = stream
        self.offset, stop = span or (0, None)
        self._length, self.bytes_read = (sys.maxsize if stop is None else stop) - self.offset, 0
        if self.offset:
            stream.seek(self.offset)
        self._line = 1
        self._surplus_blanks = 0  # blank lines less the others
        self.start = self._read(HEAD_BYTES)

    def error(self, line: int | None, problem: str) -> InputError:
        if line and self.offset:
            self._stream.seek(0)
            sizes = (min(BATCH_BYTES, self.offset - start) for start in range(0, self.offset, BATCH_BYTES))
            line += sum(count_lines(self._stream.read(size)) for size in sizes)
        return super().error(line, problem)

    def _read(self, size: int) -> bytes:
        try:
            data = self._stream.read(min(size, self._length - self.bytes_read))
            if not data[-1:].isascii():  # half of a character would not tell its encoding
                data += self._stream.read(min(4, self._length - self.bytes_read - len(data)))
            self.bytes_read += len(data)
            return data
        except Exception as error:  # each decompressor has error classes of its own
            problem = f"the file is damaged or cut short at or after this line ({error}). Copy or download it again"
            raise self.failure(error, self._line, problem) from error

    def _chunks(self) -> Iterator[bytes]:
        if len(self.start) < HEAD_BYTES:
            return iter([self.start])
        return chain([self.start], iter(lambda: self._read(BATCH_BYTES), b""))

    def chunks(self) -> Iterator[bytes]:
        """The bytes, for a format that has its own rules of encoding."""
        for chunk in self._chunks():
            yield chunk
            self._line += count_lines(chunk)

    def whole(self, limit: int) -> bytes:
        """The bytes of a file that is one record."""
        chunks = []
        for chunk in self.chunks():
            if max(self.bytes_read, self.stored_bytes or 0) > limit:
                raise self.error(None, f"this file is over the limit of {limit >> 20:,} MB")
            chunks.append(chunk)
        return b"".join(chunks)

    @cached_property
    def _guess(self) -> tuple[str, float] | None:
        return _detect(self.start)

    @property
    def encoding(self) -> str | None:
        """The encoding, as far as the start of the file shows it."""
        return self.given_encoding or (self._guess[0] if self._guess else None)

    @cached_property
    def head(self) -> str:
        """The start of the text, to tell its format by."""
        text = self.start.decode(self.encoding or "utf-8", "replace")
        return text.lstrip("\ufeff").replace("\r\n", "\n").replace("\r", "\n")

    def utf8(self) -> Iterator[bytes]:
        """The text in UTF-8, in pieces that may end anywhere."""
        decoder, encoding = None, self.given_encoding
        for chunk in chain(self._chunks(), [b""]):
            if encoding is None and (guess := self._guess if chunk is self.start else _detect(chunk)):
                encoding = self._accepted(*guess, chunk)
            if encoding == "cp1252" and not self.given_encoding:
                self._refuse_utf8(chunk)
            if encoding not in (None, "utf-8"):
                decoder = decoder or codecs.getincrementaldecoder(str(encoding))()
                try:
                    chunk = decoder.decode(chunk, not chunk).encode()
                except UnicodeError as error:
                    raise self.undecodable(self._line, error, str(encoding)) from error
            yield chunk

    def _accepted(self, encoding: str, confidence: float, chunk: bytes) -> str:
        if not encoding.startswith("utf"):
            self._refuse_utf8(chunk)
            if confidence < LEAST_ENCODING_CONFIDENCE and chunk.decode(encoding, "replace") == chunk.decode(
                "cp1252", "replace"
            ):
                encoding = "cp1252"  # as good a reading, and far the commoner
            if encoding not in USUAL_ENCODINGS and confidence < LEAST_ENCODING_CONFIDENCE:
                raise self.error(
                    None, f"this may be in {encoding}. Give --encoding {encoding}, or cp1252 if it is Western"
                )
            self.note(f"this file is read as {encoding}. If that is wrong, give --encoding")
        return encoding

    def _refuse_utf8(self, chunk: bytes) -> None:
        """A stray byte makes UTF-8 look like a code page, in which its other characters would be garbled."""
        text = chunk.decode(errors="replace")
        stray = text.count("\ufffd")
        if len(text) - len(text.encode("ascii", "ignore")) - stray >= max(1, stray):
            line = self._line + text.count("\n", 0, max(0, text.find("\ufffd")))
            raise self.error(line, "this file mixes UTF-8 with another encoding. Correct this line, or give --encoding")

    def undecodable(self, first_line: int, error: UnicodeError, encoding: str) -> InputError:
        before = error.object[: error.start].count(b"\n") if isinstance(error, UnicodeDecodeError) else 0
        return self.error(first_line + before, f"this is not {encoding} text. Give its --encoding, such as cp1252")

    def blocks(self) -> Iterator[LineBlock]:
        rest = b""
        for chunk in self.utf8():
            end = max(chunk.rfind(b"\n"), chunk.rfind(b"\r", 0, -1)) + 1
            if len(rest) + (chunk.find(b"\n") if end else len(chunk)) > RECORD_LIMIT:
                raise self.error(self._line, TOO_LONG)
            if end:
                yield self._block(b"".join((rest, memoryview(chunk)[:end])))
                rest = chunk[end:]
            else:
                rest += chunk
        if rest.removeprefix(codecs.BOM_UTF8):
            yield self._block(rest + b"\n")

    def _block(self, data: bytes) -> LineBlock:
        if self._line == 1:
            data = data.removeprefix(codecs.BOM_UTF8)
        if b"\r" in data:
            data = CARRIAGE_RETURN.sub(b"\n", data)
        if b"\0" in data:
            if b"\0\0" in data or BYTES_PER_NUL * (data.count(b"\0") - 1) > len(data):
                line = self._line + data.count(b"\n", 0, data.index(b"\0"))
                raise self.error(line, "this is binary data, not text. See `ldacluster split --help` for the formats")
            data = data.replace(b"\0", b" ")
        block = LineBlock(self._line, count_lines(data), data)
        self._count_blanks(block)
        self._line += block.lines
        return block

    def _count_blanks(self, block: LineBlock) -> None:
        filled = block.lines
        if block.data.isspace():
            filled = 0
        elif len(block.data) < SHORT_LINE_BYTES * block.lines:
            filled = len(block.data.translate(None, b" \t").split())
        self._surplus_blanks += block.lines - 2 * filled
        if self._surplus_blanks > BLANK_LIMIT:
            raise self.error(None, f"blank lines outnumber the others by over the limit of {BLANK_LIMIT:,}")

    def decode(self, block: LineBlock) -> list[str]:
        """The block's lines, without their ends."""
        try:
            return block.data.decode().split("\n")[:-1]
        except UnicodeDecodeError as error:
            raise self.undecodable(block.first_line, error, "UTF-8") from error

    def lines(self) -> Iterator[str]:
        return chain.from_iterable(map(self.decode, self.blocks()))

    def text(self, advice: str = "") -> str:
        """The whole of a file that is one record."""
        lines: list[str] = []
        size = 0
        for block in self.blocks():
            size += len(block.data)
            if size > RECORD_LIMIT or len(lines) > RECORD_LINE_LIMIT:
                raise self.error(None, TOO_MANY_LINES + advice)
            lines += self.decode(block)
        return "\n".join(lines)

    def record_lines(self, record_start: Callable[[], int]) -> Iterator[str]:
        """The lines of a format with many lines in a record. `record_start` gives the current record's first line."""

        def limited() -> Iterator[list[str]]:
            size = 0  # of the blocks that lie wholly in that record
            for block in self.blocks():
                yield self.decode(block)
                start = record_start()
                size = size + len(block.data) if start <= block.first_line else 0
                if size > RECORD_LIMIT or self._line - start > RECORD_LINE_LIMIT:
                    raise self.error(start, TOO_MANY_LINES)

        return chain.from_iterable(limited())


def _detect(data: bytes) -> tuple[str, float] | None:
    """An encoding and the confidence in it, or None for ASCII, which does not tell the encodings apart."""
    if data.isascii() and b"\0" not in data:
        return None
    import chardet

    found = chardet.detect(data, max_bytes=len(data), include_encodings=ENCODINGS, no_match_encoding=None)
    return codecs.lookup(found["encoding"] or "utf-8").name, found["confidence"]


@contextmanager
def open_source(
    path: str | Path, encoding: str | None = None, findings: Findings | None = None, span: Span | None = None
) -> Iterator[Source]:
    """`-` is standard input."""
    try:
        "a".encode(encoding or "utf-8")  # refuses codecs such as hex, too
        encoding = encoding and codecs.lookup(encoding).name
    except LookupError as error:
        raise InputError(f"Unknown --encoding {encoding!r}. Examples: utf-8, utf-16, cp1252, gb18030.") from error
    with ExitStack() as stack:
        try:
            file = sys.stdin.buffer if str(path) == "-" else stack.enter_context(open(path, "rb"))  # noqa: PTH123
            stream = stack.enter_context(xopen(file, "rb", threads=0))
        except OSError as error:
            raise InputError(f"Cannot read {path}: {error.strerror or error}.") from error
        if str(path) == "-":
            yield Source("standard input", stream, encoding, findings)
        elif stat.S_ISREG((status := os.fstat(file.fileno())).st_mode):
            yield Source(
                str(path), stream, encoding, findings, stored_bytes=status.st_size, stored_file=file, span=span
            )
        else:
            yield Source(str(path), stream, encoding, findings)


def read_lines(path: str | Path, encoding: str | None = None) -> list[str]:
    with open_source(path, encoding) as source:
        return [line.strip() for line in source.lines()]
