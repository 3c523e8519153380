"""JSON Lines: an object, a string or a list of tokens on each line."""

import io
import json
import re
from collections.abc import Iterator
from typing import Any

import orjson

from lda_cluster.ingest.batch import Batch
from lda_cluster.ingest.columns import object_batches
from lda_cluster.ingest.limits import RECORD_BRACKET_LIMIT, RECORD_COMMA_LIMIT
from lda_cluster.ingest.options import ReadOptions
from lda_cluster.ingest.source import Block, Source

NESTING_LIMIT = 100
TOO_DEEP = f"this record is nested deeper than the limit of {NESTING_LIMIT} levels"
# Numbers stay as they are written: 1e5 may be an id. NaN is how Python writes a missing value.
DECODER = json.JSONDecoder(parse_float=str, parse_int=str, parse_constant=lambda _: None, strict=False)


def recognises(source: Source, options: ReadOptions) -> bool:
    return source.suffix in (".jsonl", ".ndjson") or bool(re.match(r'\s*\{[ \t]*".*\}\s*\n\s*\{', source.head))


def read(source: Source, options: ReadOptions) -> Iterator[Batch]:
    return object_batches(source, (_objects(source, block) for block in source.blocks()), options)


def _objects(source: Source, block: Block) -> list[dict[str, Any]]:
    """orjson is several times faster, and enough for flat objects without fractions. Others take the careful way."""
    # Only the first line of a block can be longer than one read.
    check_values(source, block.first_line, block.data[: block.data.index(b"\n")].decode("latin-1"))
    try:
        objects = list(map(orjson.loads, io.BytesIO(block.data)))
        if {type(value) for item in objects for value in item.values()} <= {str, int, bool, type(None)}:
            return objects
    except orjson.JSONDecodeError, AttributeError:
        pass
    numbered = enumerate(source.decode(block), block.first_line)
    return [_object(source, number, line.lstrip("\ufeff")) for number, line in numbered if line.strip()]


def _object(source: Source, number: int, line: str) -> dict[str, Any]:
    try:
        return as_object(DECODER.decode(line))
    except json.JSONDecodeError as error:
        raise source.error(number, f"this is not JSON ({error.msg}: column {error.colno})") from error
    except RecursionError as error:
        raise source.error(number, TOO_DEEP) from error


def check_values(source: Source, line: int, record: str) -> None:
    """Before it is parsed. The count is of what can start a value, even inside a string."""
    if record.count(",") > RECORD_COMMA_LIMIT or record.count("[") + record.count("{") > RECORD_BRACKET_LIMIT:
        limits = f"{RECORD_COMMA_LIMIT:,} commas or {RECORD_BRACKET_LIMIT:,} opening brackets"
        raise source.error(line, f"this record is over the limit of {limits}")


def as_object(value: Any) -> dict[str, Any]:
    """A flat object: `{"a": {"b": 1}}` has the column `a.b`. Raises RecursionError past the nesting limit."""
    return _flattened(value if isinstance(value, dict) else {"text": value}, 1)


def _flattened(value: Any, depth: int) -> Any:
    if not isinstance(value, list | dict):
        return value
    if depth > NESTING_LIMIT:
        raise RecursionError
    if isinstance(value, list):
        return [item if type(item) is str else _flattened(item, depth + 1) for item in value]
    flat: dict[str, Any] = {}
    for key, item in value.items():
        name = key if key.isascii() else key.encode(errors="replace").decode()
        inner = item if type(item) is str else _flattened(item, depth + 1)
        if isinstance(inner, dict):
            flat |= {f"{name}.{below}": inner[below] for below in inner}
        else:
            flat[name] = inner
    return flat
