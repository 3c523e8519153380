"""Where the documents are in a JSON object."""

from collections.abc import Iterator
from typing import Any

from lda_cluster.ingest.columns import BODIES, IDS, is_usual_text, names_text, plain_name
from lda_cluster.ingest.formats.objects import INVERTED_ABSTRACT
from lda_cluster.ingest.formats.posts import tweets_of_page
from lda_cluster.ingest.options import ReadOptions
from lda_cluster.ingest.source import Source
from lda_cluster.ingest.tables import is_sentence
from lda_cluster.ingest.tuning import (
    COLUMN_VALUES_SHOWN,
    FEWEST_JSON_DOCUMENTS_BY_ID,
    JSON_WRAPPER_LEVELS,
    LONGEST_JSON_LABEL,
)

PAGE_KEYS = {"results", "data", "includes", "items", "hits", "message", "records", "response"}


def _holds_text(value: Any, options: ReadOptions) -> bool:
    """Whether it is a record, by having a text or title of its own."""
    if not isinstance(value, dict):
        return False
    for name, part in value.items():
        if names_text([name], options) if options.text_column else is_usual_text(name):
            if isinstance(part, str) or (isinstance(part, list) and part and isinstance(part[0], str)):
                return True
        elif name == INVERTED_ABSTRACT:
            return True
    return False


def _record_lists(value: Any, path: tuple[str, ...], options: ReadOptions) -> Iterator[tuple[tuple[str, ...], Any]]:
    if isinstance(value, list) and value and isinstance(value[0], dict):
        if any(_holds_text(each, options) for each in (value[0], value[-1], *value[0].values())):
            yield path, value
    elif isinstance(value, dict) and len(path) < JSON_WRAPPER_LEVELS and not _holds_text(value, options):
        for name, part in value.items():
            yield from _record_lists(part, (*path, name), options)


def records_of_item(source: Source, line: int | None, item: Any, options: ReadOptions) -> list[Any]:
    """An item of a list, or a line, is one record, unless it is clearly a page of results that holds several."""
    if isinstance(item, dict) and not PAGE_KEYS.isdisjoint(item):
        own = {name: part for name, part in item.items() if not isinstance(part, dict | list)}
        if not any(plain_name(name) in IDS or is_usual_text(name) or is_sentence(str(own[name])) for name in own):
            page = {name: part for name, part in item.items() if name in PAGE_KEYS}
            return _nested_records(source, line, page, options) or [item]
    return [item]


def _nested_records(source: Source, line: int | None, value: Any, options: ReadOptions) -> list[Any] | None:
    """The list of records in a wrapper, such as a page of search results. A list further out comes first."""
    if isinstance(value, dict) and (tweets := tweets_of_page(value)):
        return tweets
    if not isinstance(value, dict) or not (found := dict(_record_lists(value, (), options))):
        return None
    if any(isinstance(part, str) and len(part) > LONGEST_JSON_LABEL and is_sentence(part) for part in value.values()):
        return None
    paths = [path for path in found if len(path) == min(map(len, found))]
    if len(paths) > 1:
        choices = ", ".join(".".join(path) for path in paths[:COLUMN_VALUES_SHOWN])
        raise source.error(line, f"this holds several lists of records. Choose one with --records: {choices}")
    source.note(f"the documents are read from the list {'.'.join(paths[0])!r}. For another, give --records")
    return found[paths[0]]


def documents_in(source: Source, value: Any, options: ReadOptions) -> list[Any]:
    """The records in a whole file's value: a list's items, or an object's columns, list, values by id, or itself."""
    if isinstance(value, list):
        return [record for item in value for record in records_of_item(source, None, item, options)]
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
    if nested := _nested_records(source, None, value, options):
        return nested
    if all(isinstance(part, dict) for part in parts):
        return [{"id": id_} | part for id_, part in value.items()]
    lists = [
        name for name, part in value.items() if isinstance(part, list) and part and isinstance(part[0], dict | str)
    ]
    texts = {name: part for name, part in value.items() if isinstance(part, str)}
    # Beside a text, a list of short strings holds its tags or authors.
    if len(lists) == 1 and isinstance(value[lists[0]][0], str) and not any(map(is_sentence, map(str, value[lists[0]]))):
        lists = [] if any(map(is_sentence, texts.values())) or BODIES[1] & set(map(plain_name, texts)) else lists
    is_record = INVERTED_ABSTRACT in value or any(len(text) > LONGEST_JSON_LABEL for text in texts.values())
    if len(lists) == 1 and not is_record:
        source.note(f"the documents are read from the list {lists[0]!r}. For another, give --records")
        return list(value[lists[0]])
    if len(value) >= FEWEST_JSON_DOCUMENTS_BY_ID and all(isinstance(part, str) for part in parts):
        return [{"id": id_, "text": text} for id_, text in value.items()]
    return [value]
