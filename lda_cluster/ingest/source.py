"""One input file, decompressed and decoded. Errors name its line."""

import codecs
import errno
import os
import re
import stat
import sys
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass
from functools import cached_property, lru_cache
from itertools import chain
from pathlib import Path
from typing import IO

import chardet
import numpy as np
from xopen import xopen

from lda_cluster.errors import InputError
from lda_cluster.ingest.batch import BATCH_BYTES
from lda_cluster.ingest.limits import BLANK_LIMIT, RECORD_LIMIT, RECORD_LINE_LIMIT, TOO_LONG, TOO_MANY_LINES
from lda_cluster.progress import log

COMPRESSED = (".gz", ".bz2", ".xz", ".zst")
ENCODINGS = ["utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "utf-32", "cp1252"]
LATIN_PAGES = ["cp1252", "cp1250", "cp1254", "cp1257"]  # Western, Central European, Turkish and Baltic
# One sentence in another page scores 0.1 or more, and 0.07 above Windows-1252. Western text leaves gaps of 0.01.
CLEAR_LEAD = 0.05
HEAD_BYTES = 1 << 16
SHORT_LINE = 8  # bytes. To spare other files the time, blank lines are counted only among lines this short


def count_lines(data: bytes) -> int:
    if len(data) < HEAD_BYTES:
        return data.count(b"\n")
    return int(np.count_nonzero(np.frombuffer(data, np.uint8) == ord("\n")))


@dataclass(frozen=True)
class Block:
    """Whole lines in UTF-8, each ending with a line feed."""

    first_line: int
    lines: int
    data: bytes


class Origin:
    """Where documents come from, as messages name it."""

    def __init__(self, name: str, said: set[str] | None = None) -> None:
        self.name = name
        self.said = set() if said is None else said  # shared by the files of one input

    def note(self, message: str) -> None:
        """Tell of a choice, once however many files it is made for."""
        if message not in self.said:
            self.said.add(message)
            log.info("%s: %s.", self.name, message)

    def error(self, line: int | None, problem: str) -> InputError:
        place = f"{self.name}, line {line:,}" if line else self.name
        return InputError(f"{place}: {problem}{'' if problem.endswith(('.', '?')) else '.'}")

    def failure(self, cause: Exception, line: int | None, problem: str) -> Exception:
        """For a library's exception: the file has the problem, unless it is the machine that failed."""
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
        said: set[str] | None = None,
        *,
        stored_bytes: int | None = None,
        stored_file: IO[bytes] | None = None,
    ) -> None:
        super().__init__(name, said)
        self.stored_bytes = stored_bytes  # before decompression; unknown for a pipe
        self.stored_file = stored_file  # unless it is a pipe or in an archive
        self.is_plain_file = stream is stored_file
        self.plain_name = name.rpartition(".")[0] if name.lower().endswith(COMPRESSED) else name
        self.suffix = os.path.splitext(self.plain_name)[1].lower()  # noqa: PTH122 (Path is slow, for a folder's many files)
        self.encoding = encoding
        self._stream = stream
        self._line = 1
        self._surplus_blanks = 0  # blank lines less the others
        self.start = self._read(HEAD_BYTES)

    def _read(self, size: int) -> bytes:
        try:
            data = self._stream.read(size)
            # Half of a character would not tell its encoding.
            return data if data[-1:].isascii() else data + self._stream.read(4)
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

    @cached_property
    def head(self) -> str:
        """The start of the text, to tell its format by."""
        text = self.start.decode(self.encoding or _detect(self.start) or "utf-8", "replace")
        return text.lstrip("\ufeff").replace("\r\n", "\n").replace("\r", "\n")

    def utf8(self) -> Iterator[bytes]:
        """The text in UTF-8, in pieces that may end anywhere."""
        decoder, encoding = None, self.encoding
        for chunk in chain(self._chunks(), [b""]):
            # Until a byte outside ASCII comes, nothing tells the encodings apart.
            if encoding is None and (not chunk.isascii() or b"\0" in chunk):
                encoding = _detect(chunk) or "utf-8"
                if encoding == "cp1252":
                    self._accept_western(chunk)
            if encoding not in (None, "utf-8"):
                decoder = decoder or codecs.getincrementaldecoder(str(encoding))()
                try:
                    chunk = decoder.decode(chunk, not chunk).encode()
                except UnicodeError as error:
                    raise self.undecodable(self._line, error, str(encoding)) from error
            yield chunk

    def _accept_western(self, chunk: bytes) -> None:
        # Western languages put accents on single letters. Whole words of them are another script, misread.
        if len(re.findall(rb"[\x80-\xff]{4}", chunk)) > 2 + len(chunk) // 1000:
            raise self.error(None, "this is not UTF-8, UTF-16 or Windows-1252. Give its --encoding, such as cp1251")
        if page := _other_latin_page(chunk):
            raise self.error(None, f"this seems to be in {page}, not Windows-1252. Give --encoding {page}, or cp1252")
        self.note("read as Windows-1252. If it is not, give --encoding")

    def undecodable(self, first_line: int, error: UnicodeError, encoding: str) -> InputError:
        before = error.object[: error.start].count(b"\n") if isinstance(error, UnicodeDecodeError) else 0
        return self.error(first_line + before, f"this is not {encoding} text. Give its --encoding, such as cp1252")

    def blocks(self) -> Iterator[Block]:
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

    def _block(self, data: bytes) -> Block:
        if self._line == 1:
            data = data.removeprefix(codecs.BOM_UTF8)
        if b"\r" in data:
            data = data.replace(b"\r\n", b"\n").replace(b"\r", b"\n")
        if b"\0" in data:
            line = self._line + data.count(b"\n", 0, data.index(b"\0"))
            raise self.error(line, "this is binary data, not text. See `ldacluster split --help` for the formats")
        block = Block(self._line, count_lines(data), data)
        self._count_blanks(block)
        self._line += block.lines
        return block

    def _count_blanks(self, block: Block) -> None:
        filled = block.lines
        if block.data.isspace():
            filled = 0
        elif len(block.data) < SHORT_LINE * block.lines:
            filled = len(block.data.translate(None, b" \t").split())
        self._surplus_blanks += block.lines - 2 * filled
        if self._surplus_blanks > BLANK_LIMIT:
            raise self.error(None, f"blank lines outnumber the others by over the limit of {BLANK_LIMIT:,}")

    def decode(self, block: Block) -> list[str]:
        """The block's lines, without their ends."""
        try:
            return block.data.decode().split("\n")[:-1]
        except UnicodeDecodeError as error:
            raise self.undecodable(block.first_line, error, "UTF-8") from error

    def lines(self) -> Iterator[str]:
        return chain.from_iterable(map(self.decode, self.blocks()))

    def record_lines(self, record_start: Callable[[], int]) -> Iterator[str]:
        """For records of many lines. `record_start` gives the first line of the one that is being read."""

        def limited() -> Iterator[list[str]]:
            size = 0  # of the blocks that lie wholly in that record
            for block in self.blocks():
                yield self.decode(block)
                start = record_start()
                size = size + len(block.data) if start <= block.first_line else 0
                if size > RECORD_LIMIT or self._line - start > RECORD_LINE_LIMIT:
                    raise self.error(start, TOO_MANY_LINES)

        return chain.from_iterable(limited())


def _detect(data: bytes) -> str | None:
    """By the first bytes outside ASCII alone, so that one damaged byte further on is an error, not an encoding."""
    wide = b"\0" in data[:1000]
    if data.isascii() and not wide:
        return None
    first = 0 if wide else int((np.frombuffer(data, np.uint8) > 127).argmax())
    return _encoding_of(data[first : first + 200])


def _other_latin_page(data: bytes) -> str | None:
    """The code page that fits these bytes clearly better than Windows-1252 does, and gives other letters."""
    sample = b"\n".join(line for line in data.splitlines() if not line.isascii())[:HEAD_BYTES]
    if not sample:
        return None
    found = chardet.detect_all(sample, include_encodings=LATIN_PAGES, ignore_threshold=True)
    scores = {codecs.lookup(each["encoding"] or "cp1252").name: each["confidence"] for each in found}
    best = max(scores, key=scores.__getitem__)
    differs = sample.decode(best, "replace") != sample.decode("cp1252", "replace")
    return best if differs and scores[best] >= scores.get("cp1252", 0) + CLEAR_LEAD else None


@lru_cache(1)  # a file is asked about twice: for its head, and for its text
def _encoding_of(sample: bytes) -> str | None:
    found = chardet.detect(sample, include_encodings=ENCODINGS)["encoding"]
    return found and codecs.lookup(found).name


@contextmanager
def open_source(path: str | Path, encoding: str | None = None, said: set[str] | None = None) -> Iterator[Source]:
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
            yield Source("standard input", stream, encoding, said)
        elif stat.S_ISREG((status := os.fstat(file.fileno())).st_mode):
            yield Source(str(path), stream, encoding, said, stored_bytes=status.st_size, stored_file=file)
        else:
            yield Source(str(path), stream, encoding, said)


def read_lines(path: str | Path, encoding: str | None = None) -> list[str]:
    with open_source(path, encoding) as source:
        return [line.strip() for line in source.lines()]
