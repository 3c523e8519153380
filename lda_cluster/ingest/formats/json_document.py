"""JSON: a list of documents, or an object that holds them. A file that is too large to hold is streamed."""

import json
import re
from collections.abc import Callable, Iterable, Iterator
from functools import lru_cache
from itertools import chain
from typing import Any

from lda_cluster.ingest.batch import Batch
from lda_cluster.ingest.columns import object_batches
from lda_cluster.ingest.formats.json_layouts import documents_in
from lda_cluster.ingest.formats.objects import (
    DECODER,
    NESTING_LIMIT,
    TOO_DEEP,
    TOO_MANY_VALUES,
    as_record,
    has_too_many_values,
    in_groups,
    records_at,
    steps_of,
)
from lda_cluster.ingest.limits import RECORD_BRACKET_LIMIT, RECORD_COMMA_LIMIT, RECORD_LIMIT, TOO_LONG
from lda_cluster.ingest.options import ReadOptions
from lda_cluster.ingest.source import Source
from lda_cluster.ingest.tuning import JSON_FEED_BYTES

BLANK = re.compile(r"[\s\ufeff]*")
PREAMBLE = re.compile(rb"(\xef\xbb\xbf)?(window\.YTD\.[\w.]+ = )?")  # the second is in Twitter's archives
DEPTH_CHANGES = {"start_map": 1, "start_array": 1, "end_map": -1, "end_array": -1}
RECORD = "record"
ADVICE = "If it holds a list of records, name that with --records"

type Event = tuple[str, str, Any]  # ijson's: the path, the kind and the value


def read(source: Source, options: ReadOptions) -> Iterator[Batch]:
    return object_batches(source, in_groups(source, _records(source, options)), options)


def _records(source: Source, options: ReadOptions) -> Iterator[dict[str, Any]]:
    chunks, start = source.utf8(), bytearray()
    for chunk in chunks:
        start += chunk
        if len(start) > RECORD_LIMIT:
            break
    is_large = len(start) > RECORD_LIMIT
    del start[: PREAMBLE.match(start).end()]  # type: ignore[union-attr]
    if is_large or has_too_many_values(start.decode("latin-1")):
        is_list = start.lstrip().startswith(b"[")
        return _streamed(source, chain([bytes(start)], chunks), options, is_list=is_list)
    try:
        return _whole(source, start.decode(), options)
    except UnicodeDecodeError as error:
        raise source.undecodable(1, error, "UTF-8") from error


def _whole(source: Source, text: str, options: ReadOptions) -> Iterator[dict[str, Any]]:
    """Python's parser also takes NaN, and names the line of a fault. Joined files hold several values."""
    at = 0
    while (at := BLANK.match(text, at).end()) < len(text):  # type: ignore[union-attr]
        try:
            value, at = DECODER.raw_decode(text, at)
        except RecursionError as error:
            raise source.error(text.count("\n", 0, at) + 1, TOO_DEEP) from error
        except json.JSONDecodeError as error:
            cut_short = error.msg.startswith("Unterminated") or not text[error.pos :].strip()
            question = ". Is the file cut short?" if cut_short else ""
            raise source.error(error.lineno, f"this is not JSON ({error.msg}){question}") from error
        path = options.records
        for item in records_at(source, None, value, path) if path else documents_in(source, value, options):
            yield as_record(source, None, item)


def _streamed(
    source: Source, chunks: Iterable[bytes], options: ReadOptions, *, is_list: bool
) -> Iterator[dict[str, Any]]:
    import ijson

    # ijson writes "item" in a path for each list on the way.
    steps = [rf"(item\.)?{re.escape(step)}\." for step in steps_of(options.records)] if options.records else []
    is_record = lru_cache(1000)(re.compile("".join(steps) + ("item" if steps or is_list else "")).fullmatch)
    count = record_bytes = 0

    def limited_chunks() -> Iterator[bytes]:
        nonlocal record_bytes
        for chunk in chunks:
            for start in range(0, len(chunk), JSON_FEED_BYTES):
                if (
                    record_bytes := record_bytes + min(JSON_FEED_BYTES, len(chunk) - start)
                ) > RECORD_LIMIT + JSON_FEED_BYTES:
                    raise source.error(None, f"after {count:,} records, {TOO_LONG}. {ADVICE}")
                yield chunk[start : start + JSON_FEED_BYTES]

    try:
        # Paths are added last, because each is as long as its value is deep.
        events = ijson.basic_parse(ijson.from_iter(limited_chunks()), JSON_FEED_BYTES, multiple_values=True)
        for value in ijson.items(_limited(source, ijson.parse(_shallow(source, events)), is_record), RECORD):
            for item in [value] if options.records else documents_in(source, [value] if is_list else value, options):
                yield as_record(source, None, item)
            count, record_bytes = count + 1, 0
    except (ijson.JSONError, UnicodeDecodeError, ArithmeticError) as error:
        cause = str(error).partition("\n")[0].rstrip(".")
        raise source.error(None, f"after {count:,} records, this is cut short or not strict JSON ({cause})") from error
    if options.records and not count:
        raise source.error(None, f"there is no list {options.records!r}. Check --records")


def _shallow(source: Source, events: Iterable[tuple[str, Any]]) -> Iterator[tuple[str, Any]]:
    depth = 0
    for event in events:
        depth += DEPTH_CHANGES.get(event[0], 0)
        if depth > NESTING_LIMIT:
            raise source.error(None, TOO_DEEP)
        yield event


def _limited(source: Source, events: Iterable[Event], is_record: Callable[[str], object]) -> Iterator[Event]:
    """Check each record's size, and give every record the path RECORD."""
    values = brackets = 0
    for path, kind, value in events:
        at_record = is_record(path)
        if at_record and kind != "map_key":
            values = brackets = 0
        values, brackets = (
            values + (kind != "map_key" and DEPTH_CHANGES.get(kind) != -1),
            brackets + kind.startswith("start"),
        )
        if values > RECORD_COMMA_LIMIT or brackets > RECORD_BRACKET_LIMIT:
            raise source.error(None, f"{TOO_MANY_VALUES}. {ADVICE}")
        yield RECORD if at_record else "", kind, value
