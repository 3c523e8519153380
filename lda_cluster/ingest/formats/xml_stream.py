"""The records of an XML file, one at a time. Outside entities and DTDs are never loaded."""

from collections.abc import Iterable, Iterator, Sequence
from typing import Any

from lda_cluster.ingest.limits import RECORD_LIMIT, RECORD_NODE_LIMIT, TOO_LONG
from lda_cluster.ingest.source import Source

PARSING = {"resolve_entities": "internal", "load_dtd": False, "no_network": True}


def elements(source: Source, tags: Sequence[str], chunks: Iterable[bytes]) -> Iterator[Any]:
    """The outermost elements that have these tags. Each is cleared once the next is asked for."""
    from lxml import etree

    parser = etree.XMLPullParser(tag=tags, remove_comments=True, remove_pis=True, **PARSING)
    waiting, nodes, line = 0, 0, 1  # bytes, and tags and attributes, since the last record; and its line
    try:
        for chunk in chunks:
            parser.feed(chunk)
            waiting += len(chunk)
            for _, element in parser.read_events():
                if next(element.iterancestors(*tags), None) is None:
                    yield element
                    waiting, nodes, line = 0, 0, element.sourceline
                    element.clear()
                    while element.getprevious() is not None:
                        del element.getparent()[0]
            if waiting:
                nodes += chunk.count(b"<") + chunk.count(b"=")
            if waiting > RECORD_LIMIT or nodes > RECORD_NODE_LIMIT:
                raise source.error(line, f"{TOO_LONG} or {RECORD_NODE_LIMIT:,} tags and attributes")
        parser.close()
    except etree.XMLSyntaxError as error:
        raise source.error(error.lineno, f"this XML is malformed or cut short ({error.msg})") from error
