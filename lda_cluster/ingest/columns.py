"""Which columns of a table, or keys of an object, hold the text and the id."""

import logging
import re
from collections.abc import Iterable, Iterator, Mapping, Sequence
from functools import lru_cache
from itertools import chain
from typing import Any

from lda_cluster.ingest.batch import Batch
from lda_cluster.ingest.cells import as_cells, as_ids, as_texts, first_filled, iso_time, join_parts, without_notice
from lda_cluster.ingest.exports import EXPORTS, Export
from lda_cluster.ingest.findings import Roles
from lda_cluster.ingest.options import ReadOptions
from lda_cluster.ingest.source import Origin
from lda_cluster.ingest.tuning import (
    DISTINCT_ID_SHARE,
    LONGEST_COLUMN_NAME,
    MOST_COUNTED_WORDS,
    PROSE_WORDS,
    SAMPLE_ROWS,
)

COLUMN_LIMIT = 1000
# Names without case, spaces or punctuation. An earlier group of bodies, or an earlier title or id, wins.
ABSTRACTS = {"abstract", "abstracttext", "abstractnote", "ab"}
BODIES = (
    {"text", "fulltext", "selftext", "body", "content", "contents", *ABSTRACTS},
    {"message", "tweet", "review", "reviewtext", "comment", "description", "summary", "speech", "tokens"},
)
TITLES = ("title", "articletitle", "documenttitle", "ti", "headline")
IDS = (
    *("id", "docid", "documentid", "eid", "utuniquewosid", "utuniqueid", "ut", "publicationid", "articleid"),
    *("recordid", "pmid", "pubmedid", "paperid", "responseid", "commentid", "reviewid", "tweetid", "postid", "uid"),
)

Table = Mapping[str, Sequence[Any]]


@lru_cache(4 * COLUMN_LIMIT)
def plain_name(name: str) -> str:
    return re.sub(r"[\W_]+", "", name).casefold()


def names_text(names: Iterable[str], options: ReadOptions) -> bool:
    """Whether one of these is the name of a text column."""
    wanted = set(map(plain_name, options.text_column)) or BODIES[0]
    return any(len(name) < LONGEST_COLUMN_NAME and plain_name(name) in wanted for name in names)


def is_usual_text(name: str) -> bool:
    return any(plain_name(name) in group for group in (TITLES, *BODIES))


def known_export(names: Iterable[str]) -> Export | None:
    plain = set(map(plain_name, names))
    return next((export for export in EXPORTS if plain.issuperset(map(plain_name, export.marks))), None)


def table_batch(roles: Roles, table: Table, length: int) -> Batch:
    def text_part(names: list[str]) -> list[str]:
        cells = first_filled([as_texts(table[name]) for name in names if name in table] or [[""] * length])
        return list(map(without_notice, cells)) if plain_name(names[0].rpartition(".")[2]) in ABSTRACTS else cells

    parts = list(map(text_part, roles.texts))
    texts = parts[0] if len(parts) == 1 else list(map(join_parts, zip(*parts, strict=True)))
    ids = as_ids(table[roles.id]) if roles.id and roles.id in table else [""] * length
    used = {roles.id, *chain(*roles.texts)} - {roles.title}
    columns = {name: as_cells(values) for name, values in table.items() if name not in used}
    if roles.seconds in columns:
        columns[roles.seconds] = list(map(iso_time, columns[roles.seconds]))
    return Batch(ids, texts, columns, title=roles.title)


def _find(source: Origin, wanted: str, table: Table) -> str:
    matches = [wanted] if wanted in table else [name for name in table if plain_name(name) == plain_name(wanted)]
    if len(matches) != 1:
        raise source.error(None, f"there is no column {wanted!r}. Its columns are: {', '.join(table)}.")
    return matches[0]


def _is_prose(values: Sequence[Any]) -> bool:
    filled = [text for text in as_texts(values[:SAMPLE_ROWS]) if text]
    # Numbers do not count, because a date is no prose.
    words = sum(not word[0].isdigit() for text in filled for word in text.split(None, MOST_COUNTED_WORDS))
    return bool(filled) and words >= PROSE_WORDS * len(filled)


class _Names:
    """A table's columns by their plain names. A record may lie inside a wrapper, as in `data.title` and `data.body`."""

    def __init__(self, table: Table) -> None:
        self.prefix = ""
        if not known_export(table) and not any(map(is_usual_text, table)):
            wrappers = {name.rpartition(".")[0] for name in table if is_usual_text(name.rpartition(".")[2])}
            outermost = [each for each in wrappers if each.count(".") == min(other.count(".") for other in wrappers)]
            self.prefix = f"{outermost[0]}." if len(outermost) == 1 else ""
        self.inner = {name: name.removeprefix(self.prefix) for name in table if name.startswith(self.prefix)}

    def among(self, wanted: Iterable[str]) -> list[str]:
        """The table's columns that have these names, in the order of `wanted`."""
        plain = {name: plain_name(inner) for name, inner in self.inner.items()}
        return [name for each in map(plain_name, wanted) for name in plain if plain[name] == each]


def _guess_texts(source: Origin, table: Table, names: _Names, export: Export | None) -> list[list[str]]:
    title = names.among((export and export.titles) or TITLES)[:1]
    listed = names.among(chain(*export.bodies)) if export else []
    if export and listed and set(names.among(BODIES[0])) <= set(listed):
        # Later records may have keys that the first ones lack.
        parts = [[(names.among([name]) or [names.prefix + name])[0] for name in each] for each in export.bodies]
        title = title or [names.prefix + name for name in export.titles[:1]]
        return [title, *parts] if title else parts
    bodies = next(filter(None, (names.among(sorted(group)) for group in BODIES)), [])
    if not bodies and title and export and export.bibliographic:
        source.note("there are no abstracts, so the documents are only titles", logging.WARNING)
        return [title, [f"{names.prefix}abstract"]]
    if not bodies:
        bodies = [name for name in table if name not in title and (len(table) == 1 or _is_prose(table[name]))]
        if title and bodies:  # perhaps the text, perhaps the authors
            bodies += title
    if len(bodies) > 1 or not bodies + title:
        doubt = f"could be in {' or '.join(map(repr, bodies))}" if bodies else "is in no column with a usual name"
        raise source.error(
            None, f"the text {doubt}. Name each text column with --text-column. The columns are: {', '.join(table)}."
        )
    return [[name] for name in title + bodies]


def _guess_id(source: Origin, table: Table, candidates: list[str], texts: list[list[str]]) -> str | None:
    parts = [as_cells(table[name][:SAMPLE_ROWS]) for name in chain(*texts) if name in table]
    for name in candidates:
        # A copy of a record says nothing against its id.
        records = set(zip(as_ids(table[name][:SAMPLE_ROWS]), *parts, strict=False))
        ids = [id_ for id_, *_ in records if id_]
        if len(ids if source.findings.ids_may_repeat else set(ids)) >= DISTINCT_ID_SHARE * len(records):
            return name
        source.note(f"{name!r} has blank or repeated values, so it is not used as the id. To use it, give --id-column")
    return None


def check_width(source: Origin, columns: int) -> None:
    if columns > COLUMN_LIMIT:
        raise source.error(None, f"there are over {COLUMN_LIMIT:,} columns, which is the limit.")


def _choose_roles(source: Origin, table: Table, options: ReadOptions) -> Roles:
    names = _Names(table)
    export = known_export(names.inner.values())
    texts = [[_find(source, name, table)] for name in options.text_column] or _guess_texts(source, table, names, export)
    if options.id_column is None:
        id_ = _guess_id(source, table, names.among(export.ids if export and export.ids is not None else IDS), texts)
    else:
        id_ = None if options.id_column == "none" else _find(source, options.id_column, table)
    titles = set(names.among((export and export.titles) or TITLES))
    title = next((name for name, *_ in texts if name in titles), None)
    seconds = names.among([export.seconds]) if export and export.seconds else []
    used = " and ".join(repr(found[0]) for each in texts if (found := [name for name in each if name in table]))
    ids = f"its ids from {id_!r}" if id_ else "its documents are numbered in order"
    kind = f"this {export.name} export" if export else "this table"
    source.note(f"{kind} gets its text from {used}, and {ids}")
    return Roles(texts, id_, title, seconds[0] if seconds else None)


def roles_of(source: Origin, table: Table, options: ReadOptions) -> Roles:
    """`table` holds some rows. The first rows of the first file with these columns decide for all such files."""
    check_width(source, len(table))
    if source.roles is None:
        chosen, kind = source.findings.roles, "\n".join(sorted(table))
        source.roles = chosen.get(kind) or _choose_roles(source, table, options)
        if any(table.values()):
            chosen[kind] = source.roles
    return source.roles


def object_batches(source: Origin, groups: Iterable[Sequence[Any]], options: ReadOptions) -> Iterator[Batch]:
    """Make a batch from each list of dicts, whose keys may differ."""
    for objects in filter(None, groups):
        names = dict.fromkeys(chain.from_iterable(objects))
        check_width(source, len(names))
        table = {str(name): [item.get(name) for item in objects] for name in names}
        roles = roles_of(source, table, options)
        batch, keys = table_batch(roles, table, len(objects)), list(chain(*roles.texts))
        if not all(batch.texts) and any(item.keys().isdisjoint(keys) for item in objects):
            source.note(f"some records have no {' or '.join(map(repr, keys))}, and are empty", logging.WARNING)
        yield batch
