"""What MEDLINE, RIS, EndNote and Web of Science exports share: records of lines that start with a tag."""

import re
from collections.abc import Iterator
from dataclasses import dataclass

from lda_cluster.ingest.batch import TITLE, Batch, Record, batches_of
from lda_cluster.ingest.cells import MISSING, is_placeholder, join_parts, without_notice, year_in
from lda_cluster.ingest.options import ReadOptions
from lda_cluster.ingest.source import Source

Fields = dict[str, list[str]]


@dataclass(frozen=True)
class Style:
    name: str
    tag: re.Pattern[str]  # a line's start, `width` characters long, with the tag as its first group
    width: int
    indents: bool  # a line that continues a field must be indented
    first: str
    last: str | None  # without one, a record runs up to the next
    between: re.Pattern[str]  # the lines that may stand between records
    # Of each of these lists, the first tag that a record contains is used.
    ids: tuple[str, ...]
    titles: tuple[str, ...]
    abstracts: tuple[str, ...]
    columns: dict[str, tuple[str, ...]]
    revises: bool = False

    def read(self, source: Source, options: ReadOptions) -> Iterator[Batch]:
        """--text-column and --id-column name tags."""
        texts: list[tuple[str, ...]] = [(tag.upper(),) for tag in options.text_column] or [self.titles, self.abstracts]
        ids = (options.id_column.upper(),) if options.id_column else self.ids
        named = {tag.upper() for tag in (*options.text_column, options.id_column or "none")} - {"NONE"}

        def record(fields: Fields) -> Record:
            def value(tags: tuple[str, ...]) -> str:
                for tag in tags:
                    if tag in fields and (text := " ".join(map(str.strip, fields[tag])).strip()):
                        return text
                return ""

            named.difference_update(fields)
            columns = {name: value(tags) for name, tags in self.columns.items()}
            columns["year"], columns[TITLE] = year_in(columns["year"]), value(self.titles)
            parts = [without_notice(text) for tags in texts if (text := value(tags)) and not is_placeholder(text)]
            return "" if (id_ := value(ids)) in MISSING else id_, join_parts(parts), columns

        source.note(f"this {self.name} export gets its text from {' and '.join(tags[0] for tags in texts)}")
        wanted = {tag for tags in (*texts, ids, self.titles, *self.columns.values()) for tag in tags}
        yield from batches_of(map(record, _records(source, self, wanted)), revises=self.revises and ids == self.ids)
        if named:
            raise source.error(None, f"no record has the tag {min(named)}")


def _records(source: Source, style: Style, wanted: set[str]) -> Iterator[Fields]:
    tags: dict[str, str] = {}  # by the start of a line: a look-up is much faster than a match
    fields: Fields | None = None
    field: list[str] | None = None
    start, width = 1, style.width
    lines = source.record_lines(lambda: start)
    for number, line in enumerate(lines, 1):
        if line < "!" and fields is not None:  # blank or indented, as most lines are
            if field is not None:
                field.append(line)
            continue
        tag = tags.get(line[:width])
        if tag is None:
            line = line.lstrip("\ufeff")  # as where files were joined
            if match := style.tag.fullmatch(line[:width].ljust(width)):
                # Where the proper form is in use, a line such as "HR - 1.4" is wrapped text.
                proper = any(seen[2:4] == "  " for seen in tags)
                if not (match.lastgroup == "loose" and proper) or match[1] in (*wanted, style.first, style.last):
                    tag = tags[line[:width]] = match[1]
        if tag == style.first:
            if fields is not None:
                if style.last:
                    raise source.error(start, f"this record has no {style.last} line before the next")
                yield fields
            fields, start = {}, number
        if fields is None:
            if not style.between.match(line):
                raise source.error(number, f"each {style.name} record should start with {style.first}")
            continue
        if tag is None:
            if style.indents and line.strip():
                raise source.error(number, f"this line should start with a {style.name} tag, or be indented")
        elif tag == style.last:
            yield fields
            fields = field = None
        else:
            field = fields.setdefault(tag, []) if tag in wanted else None
        if field is not None:
            field.append(line if tag is None else line[width:])
    if style.first not in tags.values() and source.head.strip():
        raise source.error(None, f"this holds no {style.name} record. If it is in another format, give --format")
    if fields is not None:
        if style.last:
            raise source.error(start, f"this record has no {style.last} line. Is the file cut short?")
        yield fields
