"""PubMed XML: exports, and the baseline and update files with their books and deletions."""

import re
from collections.abc import Iterator
from typing import Any

from lda_cluster.ingest.batch import Batch, Record, batch_of
from lda_cluster.ingest.columns import join_passages, year_in
from lda_cluster.ingest.limits import RECORD_LIMIT, RECORD_NODE_LIMIT, TOO_LONG
from lda_cluster.ingest.options import ReadOptions
from lda_cluster.ingest.source import Source

RECORDS = ("PubmedArticle", "PubmedBookArticle", "DeleteCitation", "DeleteDocument")


def recognises(source: Source, options: ReadOptions) -> bool:
    return bool(re.match(r"\s*<", source.head) and re.search(r"<Pubmed(Book)?Article(Set)?[ >]", source.head))


def read(source: Source, options: ReadOptions) -> Iterator[Batch]:
    from lxml import etree

    parser = etree.XMLPullParser(tag=RECORDS, resolve_entities="internal", load_dtd=False, no_network=True)
    waiting, nodes, line = 0, 0, 1  # bytes, and tags and attributes, since the last record; and its line
    try:
        for chunk in source.chunks():
            parser.feed(chunk)
            waiting += len(chunk)
            records: list[Record] = []
            for _, element in parser.read_events():
                if element.tag.startswith("Delete"):
                    batch, records = batch_of(records, revises=True), []
                    batch.deleted = list(map(_id, element.iter("PMID")))
                    yield batch
                else:
                    records.append(_record(source, element))
                waiting, nodes, line = 0, 0, element.sourceline
                element.clear()
                while element.getprevious() is not None:
                    del element.getparent()[0]
            if waiting:
                nodes += chunk.count(b"<") + chunk.count(b"=")
            if waiting > RECORD_LIMIT or nodes > RECORD_NODE_LIMIT:
                raise source.error(line, f"{TOO_LONG} or {RECORD_NODE_LIMIT:,} tags and attributes")
            yield batch_of(records, revises=True)
        parser.close()
    except etree.XMLSyntaxError as error:
        raise source.error(error.lineno, f"this XML is malformed or cut short ({error.msg})") from error


def _text(element: Any) -> str:
    """With whatever is inside inline markup."""
    if element is None:
        return ""
    return ("".join(element.itertext()) if len(element) else element.text or "").strip()


def _id(pmid: Any) -> str:
    """Each version of an article is a record of its own, which is revised and deleted apart from the others."""
    version = "1" if pmid is None else pmid.get("Version", "1")
    return _text(pmid) if version == "1" else f"{_text(pmid)}.{version}"


def _child(element: Any, *path: str) -> Any:
    """As `element.find`, at a fraction of its cost."""
    for tag in path:
        element = None if element is None else next(element.iterchildren(tag), None)
    return element


def _record(source: Source, element: Any) -> Record:
    if element.tag == "PubmedArticle":
        citation = _child(element, "MedlineCitation")
        work = _child(citation, "Article")
        venue, date = _child(work, "Journal", "Title"), _child(work, "Journal", "JournalIssue", "PubDate")
    else:
        citation = work = _child(element, "BookDocument")
        venue, date = _child(work, "Book", "BookTitle"), _child(work, "Book", "PubDate")
    if not (pmid := _id(_child(citation, "PMID"))):
        raise source.error(element.sourceline, "this record has no PMID")
    title = _text(_child(work, "ArticleTitle")) or (_text(venue) if citation is work else "")
    abstract = _child(work, "Abstract")
    if abstract is None:
        abstract = _child(citation, "OtherAbstract")
    sections = [] if abstract is None else map(_text, abstract.iterchildren("AbstractText"))
    return pmid, join_passages([title, *sections]), {"year": year_in(_text(date)), "journal": _text(venue)}
