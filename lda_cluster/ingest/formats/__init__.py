"""The formats, and telling which one a file is in.

A format's module has `read(source, options)`, which yields batches. Where each file is one document, it has
`read_document(source)` instead, which returns the text and some columns, or None for a file that holds no text.
To add a format, write such a module in this folder and give it a line in `FORMATS`.
"""

import re
from collections.abc import Callable, Iterator
from functools import cache
from importlib import import_module
from types import ModuleType
from typing import TYPE_CHECKING, NamedTuple

from lda_cluster.errors import InputError

if TYPE_CHECKING:
    from lda_cluster.ingest.batch import Batch, FileText
    from lda_cluster.ingest.options import ReadOptions
    from lda_cluster.ingest.source import Source


class Format(NamedTuple):
    """A format's module, and the evidence that a file is in it, strongest first. No pattern may match prose."""

    module: str
    magic: tuple[bytes, ...] = ()  # its first bytes
    signature: str = ""  # a pattern for the start of its text
    suffixes: str = ""
    opening: str = ""  # a pattern that counts only where the suffix says nothing
    inspects: bool = False  # its module has `recognises(source, options, in_folder)`, which is asked last
    is_document: bool = False


FORMATS = {
    "parquet": Format("parquet", magic=(b"PAR1\x15",), suffixes=".parquet .pq"),
    "excel": Format("excel", inspects=True),
    "npz": Format("npz", suffixes=".npz"),
    "jsonl": Format("json_lines", signature=r'\s*\{[ \t]*".*\}\s*\n\s*\{', suffixes=".jsonl .ndjson"),
    "json": Format(
        "json_document",
        signature=r'\s*\[(\s*\{\s*"[^"\n]*"\s*:|[ \t]*\n\s*")|window\.YTD\.',
        suffixes=".json",
        opening=r'\s*\{\s*"[^"\n]*"\s*:',
    ),
    "pubmed": Format("pubmed", signature=r"\s*(?=<)(?s:.{0,2000}?)<Pubmed(Book)?Article(Set)?[ >]"),
    "xml": Format("xml_records", suffixes=".xml .nxml .atom .rss", opening=r"\s*<\?xml(?!(?s:.{0,300})<html)"),
    "medline": Format("medline", signature=r"\s*PMID- ", suffixes=".nbib .medline"),
    "ris": Format("ris", signature=r"(?s:.{0,2000}?)(?m:^)TY\s\s?[-\u2013]\s[A-Z]", suffixes=".ris"),
    "wos": Format("wos", signature=r"\s*(FN .*\s*\nVR |PT [A-Z] *\n[A-Z]{2} )", suffixes=".isi .ciw"),
    "endnote": Format("endnote", signature=r"\s*(%T .*\n)?%0 [A-Z].*\n%\S ", suffixes=".enw"),
    "bibtex": Format(
        "bibtex", suffixes=".bib .bibtex", opening=r"(?:Scopus\n.*\n|\s|%.*\n)*+@[A-Za-z]+ ?\{[^,\n]*,\s*[\w-]+\s*="
    ),
    "mbox": Format(
        "mbox", suffixes=".mbox .mbx", opening=r"From \S{1,200} .{0,80}\d\d:\d\d.{0,20} \d{4}.{0,20}\n[\w-]+: "
    ),
    "mm": Format("matrix_market", signature=r"\s*(?i:%%MatrixMarket)", suffixes=".mm .mtx"),
    "uci": Format("uci", suffixes=".uci", opening=r"(\s*\d+ *\n){3}\s*\d+[ \t]+\d+[ \t]+[\d.]+ *\n"),
    "lda-c": Format("ldac", suffixes=".ldac .lda-c .blei", inspects=True),
    "svmlight": Format("svmlight", suffixes=".svmlight .svm .libsvm", inspects=True),
    "svmlight-0": Format("svmlight_zero"),
    "mallet": Format("mallet", suffixes=".mallet", inspects=True),
    "csv": Format("delimited", inspects=True),
    "pdf": Format("pdf", magic=(b"%PDF-",), suffixes=".pdf", is_document=True),
    "word": Format("word", suffixes=".docx .docm .odt", is_document=True),
    "html": Format(
        "web_page",
        suffixes=".html .htm .xhtml",
        opening=r"\s*(<\?xml.*?>\s*)?(?i:<!DOCTYPE html|<html[\s>])",
        is_document=True,
    ),
    "mail": Format("mail", suffixes=".eml", is_document=True),
    "lines": Format("lines"),
    "files": Format("plain_file", is_document=True),
}
NAMES = list(FORMATS)
DOCUMENTS = {name for name, each in FORMATS.items() if each.is_document}
BY_MAGIC = {magic: name for name, each in FORMATS.items() for magic in each.magic}
BY_SUFFIX = {suffix: name for name, each in FORMATS.items() for suffix in each.suffixes.split()}
MAGIC = tuple(BY_MAGIC)
# A start that spares a folder's many documents the search for a format.
PROSE = re.compile(rb"[A-Z][^\s:]{2,40}( [^\s:]{1,40}){7}")

# Formats that would be misread as text, by the suffix of a binary file or by their first bytes.
UNREADABLE = (
    ((".rtf",), b"{\\rtf", "this is an RTF document. Save it as .docx or plain text"),
    ((".doc",), None, "this is an old Word document. Save it as .docx"),
    ((".msg", ".pst", ".ost"), None, "this is Outlook's own format. Export the mail as .eml or mbox"),
    ((".pptx", ".ppt", ".epub"), None, "this format cannot be read. Save it as PDF"),
    ((), b"\xac\xed\0\5", "this is MALLET's binary format. Give the text that was imported into it"),
    ((".rds", ".rdata", ".sav", ".dta", ".pkl"), None, "this format cannot be read. Save it as CSV or Parquet"),
)


@cache
def _module(name: str) -> ModuleType:
    if name not in FORMATS:
        raise InputError(f"Unknown format {name!r}. The formats are: {', '.join(NAMES)}.")
    return import_module(f"{__name__}.{FORMATS[name].module}")


@cache
def _patterns(evidence: str) -> list[tuple[str, re.Pattern[str]]]:
    return [(name, re.compile(pattern)) for name, each in FORMATS.items() if (pattern := getattr(each, evidence))]


def _matching(evidence: str, source: Source) -> str | None:
    return next((name for name, pattern in _patterns(evidence) if pattern.match(source.head)), None)


def recognise(source: Source, options: ReadOptions, *, in_folder: bool) -> str:
    if in_folder and source.suffix in (".txt", ".md") and PROSE.match(source.start):
        return "files"
    if source.start.startswith(MAGIC):
        return next(name for magic, name in BY_MAGIC.items() if source.start.startswith(magic))
    for suffixes, magic, problem in UNREADABLE:
        if (source.suffix in suffixes and b"\0" in source.start) or (magic and source.start.startswith(magic)):
            raise source.error(None, problem)
    if source.suffix in (".sgm", ".sgml"):
        raise source.error(None, "this is SGML. Convert it to XML, for instance with osx, and give --records")
    by_suffix = BY_SUFFIX.get(source.suffix)
    if by_suffix in DOCUMENTS:
        return str(by_suffix)
    name = _matching("signature", source) or by_suffix or _matching("opening", source)
    # A named text file may have a web page on each line.
    if name and (name != "html" or in_folder or source.suffix != ".txt"):
        return name
    inspecting = (name for name, each in FORMATS.items() if each.inspects)
    plain = "files" if in_folder else "lines"
    return next((name for name in inspecting if _module(name).recognises(source, options, in_folder)), plain)


def reader(name: str) -> Callable[[Source, ReadOptions], Iterator[Batch]]:
    return _module(name).read


def document_reader(name: str) -> Callable[[Source], FileText | None]:
    return _module(name).read_document
