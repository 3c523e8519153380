"""HTML: a page's title and visible text."""

import re
from collections.abc import Mapping

from lda_cluster.ingest.batch import TITLE, FileText
from lda_cluster.ingest.formats.markup import TextCollector
from lda_cluster.ingest.limits import RECORD_NODE_LIMIT
from lda_cluster.ingest.source import Source

HIDDEN = {"script", "style", "noscript", "template", "svg", "iframe", "select", "xml", "annotation"}
INLINE = set("a abbr b big cite code del em font i ins mark q s small span strong sub sup tt u wbr".split())  # noqa: SIM905
NOT_DISPLAYED = re.compile(r"display\s*:\s*none")


def read_document(source: Source) -> FileText:
    if source.suffix == ".xls":
        raise source.error(None, "this is a web page under a workbook's name. Open it, and save it as .xlsx or CSV")
    text, title = visible_text(source, source.text())
    return text, {TITLE: title} if title else {}


def _is_hidden(tag: str, attributes: Mapping[str, str]) -> bool:
    # A page may hide its whole body until a script has run.
    by_attribute = "hidden" in attributes or NOT_DISPLAYED.search(attributes.get("style", ""))
    return tag in HIDDEN or (bool(by_attribute) and tag not in ("html", "body"))


def visible_text(source: Source, page: str) -> tuple[str, str]:
    """The text, which starts with the title, and the title."""
    from lxml import etree

    if page.count("<") > 2 * RECORD_NODE_LIMIT:
        raise source.error(None, f"this page is over the limit of {RECORD_NODE_LIMIT:,} elements")
    collector = TextCollector(_is_hidden, lambda tag: "" if tag in INLINE else "\n")
    parser = etree.HTMLParser(target=collector, encoding="utf-8", huge_tree=True)
    parser.feed(page.encode(errors="replace") or b" ")
    text = parser.close()
    if fatal := parser.feed_error_log.filter_from_fatals():
        raise source.error(fatal[0].line, f"cannot read this page ({fatal[0].message})")
    return text, " ".join(collector.title.split())
