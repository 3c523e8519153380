"""JSON Lines: an object, a string or a list of tokens on each line."""

import io
import json
from collections.abc import Iterator
from typing import Any

import orjson

from lda_cluster.ingest.batch import Batch
from lda_cluster.ingest.columns import object_batches
from lda_cluster.ingest.formats.json_layouts import records_of_item
from lda_cluster.ingest.formats.objects import (
    DECODER,
    INVERTED_ABSTRACT,
    TOO_DEEP,
    TOO_MANY_VALUES,
    as_record,
    has_too_many_values,
    records_at,
)
from lda_cluster.ingest.formats.posts import SLACK_TIME, with_whole_text
from lda_cluster.ingest.options import ReadOptions
from lda_cluster.ingest.source import LineBlock, Source


def read(source: Source, options: ReadOptions) -> Iterator[Batch]:
    return object_batches(source, (_objects(source, block, options) for block in source.blocks()), options)


def _objects(source: Source, block: LineBlock, options: ReadOptions) -> list[dict[str, Any]]:
    """orjson is several times faster, so it parses blocks of flat objects without fractions. `json` does the rest."""
    # Only the first line of a block can be longer than one read.
    if has_too_many_values(block.data[: block.data.index(b"\n")].decode("latin-1")):
        raise source.error(block.first_line, TOO_MANY_VALUES)
    try:
        objects = list(map(orjson.loads, io.BytesIO(block.data)))
        is_flat = {type(value) for item in objects for value in item.values()} <= {str, int, bool, type(None)}
        names = set().union(*objects)
        if is_flat and not options.records and INVERTED_ABSTRACT not in names:
            return list(map(with_whole_text, objects)) if SLACK_TIME in names else objects
    except orjson.JSONDecodeError, AttributeError:
        pass
    numbered = enumerate(source.decode(block), block.first_line)
    return [item for number, line in numbered if line.strip() for item in _records(source, number, line, options)]


def _records(source: Source, number: int, line: str, options: ReadOptions) -> list[dict[str, Any]]:
    """A line may be a page of results."""
    try:
        value = DECODER.decode(line.lstrip("\ufeff"))
    except json.JSONDecodeError as error:
        raise source.error(number, f"this is not JSON ({error.msg}: column {error.colno})") from error
    except RecursionError as error:
        raise source.error(number, TOO_DEEP) from error
    if options.records:
        values = records_at(source, number, value, options.records)
    else:
        values = records_of_item(source, number, value, options)
    return [as_record(source, number, each) for each in values]
