"""What the readers of nested records share: their limits, and the way from a JSON value to a flat record."""

import json
from collections.abc import Iterable, Iterator
from typing import Any

from lda_cluster.ingest.formats.posts import with_whole_text
from lda_cluster.ingest.limits import RECORD_BRACKET_LIMIT, RECORD_COMMA_LIMIT, RECORD_LIMIT
from lda_cluster.ingest.source import Source
from lda_cluster.ingest.tuning import BATCH_NESTED_RECORDS

NESTING_LIMIT = 100
TOO_DEEP = f"this record is nested deeper than the limit of {NESTING_LIMIT} levels"
TOO_MANY_VALUES = (
    f"this record is over the limit of {RECORD_COMMA_LIMIT:,} commas or {RECORD_BRACKET_LIMIT:,} opening brackets"
)
# Numbers stay as they are written: 1e5 may be an id. NaN is how Python writes a missing value.
DECODER = json.JSONDecoder(parse_float=str, parse_int=str, parse_constant=lambda _: None, strict=False)
INVERTED_ABSTRACT = "abstract_inverted_index"  # OpenAlex: each word, with its positions


def has_too_many_values(text: str) -> bool:
    """Checked before parsing, so it counts commas and brackets even inside strings."""
    return text.count(",") > RECORD_COMMA_LIMIT or text.count("[") + text.count("{") > RECORD_BRACKET_LIMIT


def in_groups(source: Source, records: Iterable[dict[str, Any]]) -> Iterator[list[dict[str, Any]]]:
    """Group the records into batches, which are shorter where the records are long."""
    group, start = [], 0
    for record in records:
        group.append(record)
        if len(group) == BATCH_NESTED_RECORDS or source.bytes_read - start > RECORD_LIMIT:
            yield group
            group, start = [], source.bytes_read
    yield group


def steps_of(path: str) -> list[str]:
    """The keys in the path that --records gives."""
    return path.replace("/", ".").strip(".").split(".")


def records_at(source: Source, line: int | None, value: Any, path: str) -> list[Any]:
    """A list on the way stands for each of its items, so `threads.posts` gives the posts of every thread."""
    values = _spread([value])
    for step in steps_of(path):
        objects = [each for each in values if isinstance(each, dict)]
        if values and not any(step in each for each in objects):
            keys = ", ".join(dict.fromkeys(key for each in objects[:1] for key in each))
            raise source.error(line, f"there is no key {step!r} for --records. The keys there are: {keys or 'none'}")
        values = _spread([each[step] for each in objects if each.get(step) is not None])
    return values


def _spread(values: list[Any]) -> list[Any]:
    return [item for value in values for item in (value if isinstance(value, list) else [value])]


def as_record(source: Source, line: int | None, value: Any) -> dict[str, Any]:
    """A flat object: `{"a": {"b": 1}}` has the column `a.b`."""
    try:
        return _flattened(with_whole_text(value) if isinstance(value, dict) else {"text": value}, 1)
    except RecursionError as error:
        raise source.error(line, TOO_DEEP) from error
    except (TypeError, ValueError) as error:
        raise source.error(line, f"{INVERTED_ABSTRACT} must give each word a list of positions") from error


def _flattened(value: Any, depth: int) -> Any:
    if not isinstance(value, list | dict):
        return value
    if depth > NESTING_LIMIT:
        raise RecursionError
    if isinstance(value, list):
        return [item if type(item) is str else _flattened(item, depth + 1) for item in value]
    flat: dict[str, Any] = {}
    for key, item in value.items():
        if key == INVERTED_ABSTRACT:
            flat["abstract"] = _abstract(item) or value.get("abstract")
            continue
        name = key if key.isascii() else key.encode(errors="replace").decode()
        inner = item if type(item) is str else _flattened(item, depth + 1)
        if isinstance(inner, dict):
            flat |= {f"{name}.{below}": inner[below] for below in inner}
        elif inner is not None or name not in flat:
            flat[name] = inner
    return flat


def _abstract(index: Any) -> str:
    index = json.loads(index or "{}") if isinstance(index, str) else index
    placed = sorted((int(position), word) for word, positions in dict(index or {}).items() for position in positions)
    return " ".join(word for _, word in placed)
