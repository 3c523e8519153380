"""Which columns of a table, or keys of an object, hold the text and the id."""

import re
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from itertools import chain
from typing import Any

from lda_cluster.ingest.batch import Batch
from lda_cluster.ingest.options import ReadOptions
from lda_cluster.ingest.source import Origin
from lda_cluster.progress import log

COLUMN_LIMIT = 1000
# Names without case, spaces or punctuation. An earlier group of bodies, or an earlier title or id, wins.
BODIES = (
    {"text", "fulltext", "body", "content", "contents", "abstract", "abstracttext", "abstractnote", "ab"},
    {"message", "tweet", "review", "reviewtext", "comment", "description", "summary", "speech", "tokens"},
)
TITLES = ("title", "articletitle", "documenttitle", "ti", "headline")
IDS = ("id", "docid", "documentid", "eid", "utuniquewosid", "utuniqueid", "ut", "pmid", "pubmedid", "paperid", "uid")
PROSE_WORDS = 3  # a column whose cells average this many words may be the text

Table = Mapping[str, Sequence[Any]]


def plain_name(name: str) -> str:
    return re.sub(r"[\W_]+", "", name).casefold()


def names_text(names: Iterable[str], options: ReadOptions) -> bool:
    """Whether one of these is the name of a text column."""
    wanted = set(map(plain_name, options.text_column)) or BODIES[0]
    return any(len(name) < 1000 and plain_name(name) in wanted for name in names)


def cell_text(value: Any) -> str:
    if isinstance(value, str):
        return value
    if value is None or value != value:
        return ""
    if isinstance(value, float) and value.is_integer():  # as spreadsheets and data frames hold whole numbers
        return str(int(value))
    if isinstance(value, list | tuple):
        return "; ".join(map(cell_text, value))
    if isinstance(value, dict):
        return "; ".join(map(cell_text, value.values()))
    return value.decode(errors="replace") if isinstance(value, bytes) else str(value)


def _cells(values: Sequence[Any]) -> list[str]:
    return [value if type(value) is str else cell_text(value) for value in values]


def _passages(values: Sequence[Any]) -> list[str]:
    """A list in a text column holds tokens or sentences."""
    return _cells([" ".join(_cells(value)) if type(value) is list else value for value in values])


@dataclass(frozen=True)
class Roles:
    texts: tuple[str, ...]
    id: str | None

    def batch(self, table: Table, length: int) -> Batch:
        blank = [""] * length
        parts = [_passages(table.get(name, blank)) for name in self.texts]
        texts = parts[0] if len(parts) == 1 else [join_passages(row) for row in zip(*parts, strict=True)]
        ids = [id_.strip() for id_ in _cells(table[self.id])] if self.id and self.id in table else blank
        others = {name: _cells(values) for name, values in table.items() if name != self.id and name not in self.texts}
        return Batch(ids, texts, others)


def join_passages(passages: Iterable[str]) -> str:
    # Scopus writes this in place of a missing abstract.
    return "\n".join(passage for passage in passages if passage and passage != "[No abstract available]")


def year_in(date: str) -> str:
    year = re.search(r"\d{4}", date)
    return year[0] if year else ""


def _find(source: Origin, wanted: str, table: Table) -> str:
    matches = [wanted] if wanted in table else [name for name in table if plain_name(name) == plain_name(wanted)]
    if len(matches) != 1:
        raise source.error(None, f"there is no column {wanted!r}. Its columns are: {', '.join(table)}.")
    return matches[0]


def _is_prose(values: Sequence[Any]) -> bool:
    filled = [text for text in _passages(values[:200]) if text]
    return bool(filled) and sum(len(text.split(None, 50)) for text in filled) >= PROSE_WORDS * len(filled)


def _first_named(names: Sequence[str], table: Table) -> list[str]:
    return [column for name in names for column in table if plain_name(column) == name][:1]


def _guess_texts(source: Origin, table: Table) -> list[str]:
    title = _first_named(TITLES, table)
    bodies = next(filter(None, ([name for name in table if plain_name(name) in group] for group in BODIES)), [])
    if not bodies:
        bodies = [name for name in table if name not in title and (len(table) == 1 or _is_prose(table[name]))]
        if title and bodies:  # perhaps the text, perhaps the authors
            bodies += title
    if len(bodies) > 1 or not bodies + title:
        doubt = f"could be in {' or '.join(map(repr, bodies))}" if bodies else "is in no column with a usual name"
        raise source.error(
            None, f"the text {doubt}. Choose with --text-column, once for each. The columns are: {', '.join(table)}."
        )
    return title + bodies


def check_width(source: Origin, columns: int) -> None:
    if columns > COLUMN_LIMIT:
        raise source.error(None, f"there are over {COLUMN_LIMIT:,} columns, which is the limit.")


def choose_roles(source: Origin, table: Table, options: ReadOptions) -> Roles:
    """`table` holds the first rows."""
    check_width(source, len(table))
    texts = [_find(source, name, table) for name in options.text_column] or _guess_texts(source, table)
    if options.id_column is None:
        ids = _first_named(IDS, table)
    else:
        ids = [] if options.id_column == "none" else [_find(source, options.id_column, table)]
    roles = Roles(tuple(texts), ids[0] if ids else None)
    origin = f"ids from {roles.id!r}" if ids else "documents numbered in order"
    source.note(f"text from {' and '.join(map(repr, texts))}; {origin}")
    return roles


def object_batches(source: Origin, groups: Iterable[Sequence[Any]], options: ReadOptions) -> Iterator[Batch]:
    """From lists of dicts, whose keys may differ."""
    roles, without_text = None, 0
    for objects in filter(None, groups):
        names = dict.fromkeys(chain.from_iterable(objects))
        check_width(source, len(names))
        table = {str(name): [item.get(name) for item in objects] for name in names}
        roles = roles or choose_roles(source, table, options)
        batch = roles.batch(table, len(objects))
        if not all(batch.texts):
            without_text += sum(item.keys().isdisjoint(roles.texts) for item in objects)
        yield batch
    if roles and without_text:
        log.warning("%s: %s records have no %r, and are empty.", source.name, f"{without_text:,}", roles.texts[-1])
