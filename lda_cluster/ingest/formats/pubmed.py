"""PubMed XML: exports, and the baseline and update files with their books and deletions."""

import re
from collections.abc import Iterator
from itertools import groupby
from typing import Any

from lda_cluster.ingest.batch import TITLE, Batch, Record, batches_of
from lda_cluster.ingest.cells import join_parts, without_notice, year_in
from lda_cluster.ingest.formats.xml_stream import elements
from lda_cluster.ingest.options import ReadOptions
from lda_cluster.ingest.source import Source, count_lines

RECORDS = ("PubmedArticle", "PubmedBookArticle", "DeleteCitation", "DeleteDocument")
ARTICLE_START = b"<PubmedArticle"
USUAL_START = re.compile(rb">\s*<MedlineCitation[^<]*<PMID")
TITLE_AFTER_JOURNAL = re.compile(rb"</Journal>\s*<ArticleTitle")


def read(source: Source, options: ReadOptions) -> Iterator[Batch]:
    found = elements(source, RECORDS, map(_shortened, source.chunks()))
    for deletes, run in groupby(found, lambda element: element.tag.startswith("Delete")):
        if deletes:
            yield Batch([], deleted=[_id(pmid) for element in run for pmid in element.iter("PMID")], revises=True)
        else:
            yield from batches_of((_record(source, element) for element in run), revises=True)


def _shortened(chunk: bytes) -> bytes:
    """Without what follows each article's text: authors and references, which are nine tenths of the parser's work.

    Their line breaks stay, so that errors name the right line. Any record that is not laid out as usual stays whole.
    """
    parts = chunk.split(ARTICLE_START)
    for index, part in enumerate(parts[1:], 1):
        last = b"</Abstract>" if b"Abstract>" in part else b"</ArticleTitle>"
        stop, end = part.find(last) + len(last), part.rfind(b"</PubmedArticle>")
        kept = part[:stop]
        if stop <= end and USUAL_START.match(kept) and TITLE_AFTER_JOURNAL.search(kept) and b"<!" not in kept:
            lines = b"\n" * count_lines(part[stop:end])
            parts[index] = b"".join((kept, b"</Article></MedlineCitation>", lines, part[end:]))
    return ARTICLE_START.join(parts)


def _text(element: Any) -> str:
    """The element's text, including what is inside inline markup."""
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
    columns = {"year": year_in(_text(date)), "journal": _text(venue), TITLE: title}
    return pmid, join_parts([title, without_notice(join_parts(sections))]), columns
