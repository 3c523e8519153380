"""XML that holds a list of records: Atom as arXiv gives it, RSS, OAI-PMH, EndNote, JATS, or what --records names."""

import re
from collections import Counter
from collections.abc import Iterable, Iterator
from html.entities import html5
from typing import Any

from lda_cluster.ingest.batch import Batch
from lda_cluster.ingest.columns import is_usual_text, object_batches
from lda_cluster.ingest.formats.objects import in_groups
from lda_cluster.ingest.formats.xml_stream import elements
from lda_cluster.ingest.options import ReadOptions
from lda_cluster.ingest.source import Source

RECORD_TAGS = {
    "feed": "entry",
    "rss": "item",
    "RDF": "item",
    "OAI-PMH": "record",
    "xml": "record",  # EndNote
    "pmc-articleset": "article",
    "article": "article",
}
START_TAG = re.compile(r"<(?:[\w.-]+:)?([\w.-]+)")
NAMED_ENTITY, LONGEST_ENTITY = re.compile(rb"&(?!amp;|lt;|gt;|quot;|apos;)(\w{1,32};)"), 34
# Tags that may stand inside a word. Any other tag separates the words around it.
INLINE = {"style", "sub", "sup", "inf", "i", "b", "u", "em", "strong", "italic", "bold", "underline", "sc", "span"}
NOT_TEXT = {"tex-math", "annotation", "script"}
TEXT_NAMES = ("title", "article-title", "abstract", "summary", "text", "content", "description", "body")


def read(source: Source, options: ReadOptions) -> Iterator[Batch]:
    tags = START_TAG.findall(re.sub(r"(?s)<!--.*?(-->|\Z)", "", source.head))
    path = options.records or RECORD_TAGS.get(tags[0] if tags else "")
    if not path:
        repeated = [tag for tag, uses in Counter(tags).items() if uses > 1] or tags
        example = f", such as --records {repeated[0]}" if repeated else ""
        raise source.error(None, f"this XML is of no known kind. Name the tag of its records{example}")
    return object_batches(source, in_groups(source, _records(source, path, named=bool(options.records))), options)


def _name(tag: str) -> str:
    """Without its namespace, except that a picture's `media:content` is not the item's content."""
    namespace, _, name = tag.rpartition("}")
    return f"media-{name}" if "/mrss" in namespace else name


def _with_known_entities(chunks: Iterable[bytes]) -> Iterator[bytes]:
    """Such as `&eacute;`, which a DTD defines that is never loaded."""

    def by_number(entity: re.Match[bytes]) -> bytes:
        return b"".join(b"&#%d;" % ord(each) for each in html5.get(entity[1].decode(), "")) or entity[0]

    rest = b""
    for chunk in chunks:
        data = rest + chunk
        end = cut if (cut := data.rfind(b"&", -LONGEST_ENTITY)) >= 0 else len(data)
        yield NAMED_ENTITY.sub(by_number, data[:end])
        rest = data[end:]
    yield NAMED_ENTITY.sub(by_number, rest)


def _records(source: Source, path: str, *, named: bool) -> Iterator[dict[str, Any]]:
    *parents, tag = (step.rpartition(":")[2] for step in path.strip("/").split("/"))
    found = False
    for element in elements(source, [f"{{*}}{tag}"], _with_known_entities(source.chunks())):
        if not parents or [_name(each.tag) for each in element.iterancestors()][: len(parents)] == parents[::-1]:
            found, fields = True, dict[str, list[str]]()
            _add_fields(element, "", fields)
            yield {name: values[0] if len(values) == 1 else _joined(name, values) for name, values in fields.items()}
    if named and not found:
        raise source.error(None, f"there is no element {path!r}. Check --records")


def _joined(name: str, values: list[str]) -> str:
    return ("\n" if is_usual_text(name.rpartition(".")[2]) else "; ").join(values)


def _add_fields(element: Any, name: str, fields: dict[str, list[str]]) -> None:
    """`<a x="1"><b>2</b></a>` has the fields `a.x` and `a.b`. An element with text of its own is one field."""
    prefix = name and f"{name}."
    for key, value in element.items():
        fields.setdefault(prefix + _name(key), []).append(value)
    is_mixed = (element.text or "").strip() or any((child.tail or "").strip() for child in element)
    is_text = name and (_name(element.tag) in TEXT_NAMES or all(_name(child.tag) in INLINE for child in element))
    if is_mixed or is_text:
        fields.setdefault(name or "text", []).append("".join(_text_of(element)).strip())
    if not (name and is_mixed) and not is_text:
        for child in element:
            _add_fields(child, prefix + _name(child.tag), fields)


def _text_of(element: Any) -> Iterator[str]:
    yield element.text or ""
    for child in element:
        if (tag := _name(child.tag)) not in NOT_TEXT:
            separator = "" if tag in INLINE else " "
            yield from (separator, *_text_of(child), separator)
        yield child.tail or ""
