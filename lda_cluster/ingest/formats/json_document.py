"""JSON: a list of documents, read as a stream, or an object that holds them."""

import codecs
import json
import re
from collections.abc import Iterator
from typing import Any

from lda_cluster.ingest.batch import Batch
from lda_cluster.ingest.columns import BODIES, names_text, object_batches, plain_name
from lda_cluster.ingest.formats.json_lines import DECODER, TOO_DEEP, as_object, check_values
from lda_cluster.ingest.limits import RECORD_LIMIT, TOO_LONG
from lda_cluster.ingest.options import ReadOptions
from lda_cluster.ingest.source import Source
from lda_cluster.ingest.tables import is_sentence

BLANK = re.compile(r"[\s\ufeff]*")
BATCH_OBJECTS = 1000


def recognises(source: Source, options: ReadOptions) -> bool:
    return source.suffix == ".json" or bool(re.match(r'\s*(\[\s*)?\{\s*"[^"\n]*"\s*:', source.head))


class _Values:
    """JSON values, one after another."""

    def __init__(self, source: Source) -> None:
        self._source, self._pieces = source, codecs.iterdecode(source.utf8(), "utf-8")
        self._text, self._at, self._line = "", 0, 1
        self.characters_read = 0

    def line(self) -> int:
        return self._line + self._text.count("\n", 0, self._at)

    def _read_more(self) -> bool:
        """Doubles what waits, so that a long value is not parsed many times."""
        self._line, pieces = self.line(), [self._text[self._at :]]
        try:
            for piece in self._pieces:
                pieces.append(piece)
                self.characters_read += len(piece)
                if sum(map(len, pieces)) > 2 * len(pieces[0]):
                    break
        except UnicodeDecodeError as error:
            line = self._line + "".join(pieces).count("\n")
            raise self._source.undecodable(line, error, "UTF-8") from error
        self._text, self._at = "".join(pieces), 0
        return len(pieces) > 1

    def peek(self) -> str:
        """The next character that is not blank, or "" at the end."""
        while True:
            self._at = BLANK.match(self._text, self._at).end()  # type: ignore[union-attr]
            if self._at < len(self._text) or not self._read_more():
                return self._text[self._at : self._at + 1]

    def skip(self, character: str) -> bool:
        found = self.peek() == character
        self._at += found
        return found

    def take(self) -> Any:
        self.peek()
        while True:
            try:
                value, self._at = DECODER.raw_decode(self._text, self._at)
                return value
            except RecursionError as error:
                raise self._source.error(self.line(), TOO_DEEP) from error
            except json.JSONDecodeError as error:
                line = self._line + error.lineno - 1
                cut_short = error.msg.startswith("Unterminated") or error.pos > len(self._text) - 20
                if cut_short and len(self._text) - self._at > RECORD_LIMIT:
                    raise self._source.error(self.line(), f"{TOO_LONG}. Save a list, or JSON Lines") from error
                if cut_short:
                    check_values(self._source, self.line(), self._text[self._at :])
                if not (cut_short and self._read_more()):
                    raise self._source.error(line, f"this is not JSON ({error.msg})") from error


def read(source: Source, options: ReadOptions) -> Iterator[Batch]:
    values = _Values(source)
    return object_batches(source, _groups(values, _objects(source, values, options)), options)


def _groups(values: _Values, objects: Iterator[dict[str, Any]]) -> Iterator[list[dict[str, Any]]]:
    group, start = [], 0
    for item in objects:
        group.append(item)
        if len(group) == BATCH_OBJECTS or values.characters_read - start > RECORD_LIMIT:
            yield group
            group, start = [], values.characters_read
    yield group


def _objects(source: Source, values: _Values, options: ReadOptions) -> Iterator[dict[str, Any]]:
    def flat(value: Any) -> dict[str, Any]:
        try:
            return as_object(value)
        except RecursionError as error:
            raise source.error(values.line(), TOO_DEEP) from error

    while values.peek():
        if not values.skip("["):
            yield from map(flat, _unwrap(source, values.take(), options))
            continue
        while not values.skip("]"):
            yield flat(values.take())
            if not values.skip(",") and values.peek() != "]":
                raise source.error(values.line(), "expected a comma or the end of the list. Is the file cut short?")


def _unwrap(source: Source, value: Any, options: ReadOptions) -> list[Any]:
    """The documents in an object: itself, its columns, the one list in it, or its values by id."""
    if not isinstance(value, dict) or not value:
        return [value]
    parts = list(value.values())
    if names_text(value, options):
        if all(isinstance(part, dict) and part.keys() == parts[0].keys() for part in parts):  # as pandas writes
            return [{name: column[row] for name, column in value.items()} for row in parts[0]]
        if all(isinstance(part, list) and len(part) == len(parts[0]) for part in parts):
            return [dict(zip(value, row, strict=True)) for row in zip(*parts, strict=True)]
        if any(isinstance(value[name], str) for name in value if names_text([name], options)):
            return [value]
    if all(isinstance(part, dict) for part in parts):
        return [{"id": id_} | part for id_, part in value.items()]
    lists = [
        name for name, part in value.items() if isinstance(part, list) and part and isinstance(part[0], dict | str)
    ]
    texts = {name: part for name, part in value.items() if isinstance(part, str)}
    # Beside a text, a list of short strings holds its tags or authors.
    if len(lists) == 1 and isinstance(value[lists[0]][0], str) and not any(map(is_sentence, map(str, value[lists[0]]))):
        lists = [] if any(map(is_sentence, texts.values())) or BODIES[1] & set(map(plain_name, texts)) else lists
    if len(lists) == 1 and not any(len(text) > 200 for text in texts.values()):
        source.note(f"documents from the list {lists[0]!r}")
        return list(value[lists[0]])
    if len(value) > 20 and all(isinstance(part, str) for part in parts):
        return [{"id": id_, "text": text} for id_, text in value.items()]
    return [value]
