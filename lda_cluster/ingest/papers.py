"""One paper in several records, as when two databases were searched."""

import re
import string
import unicodedata
from collections.abc import Iterable
from urllib.parse import unquote

import numpy as np
from xxhash import xxh3_64_intdigest

from lda_cluster.ingest.batch import BATCH_DOCUMENTS
from lda_cluster.ingest.selection import cells_of, names_of
from lda_cluster.ingest.spool import Spool
from lda_cluster.ingest.tokens import without_markup

DOI = re.compile(r"10\.\d+(?:\.\d+)*/\S+")
YEAR = re.compile(r"\d{4}")
NO_LETTERS = re.compile(r"[\W_]+")
LOWER_CASE = bytes.maketrans(string.ascii_uppercase.encode(), string.ascii_lowercase.encode())
MARKS = bytes(code for code in range(128) if not chr(code).isalnum())
# Many papers a year are called "Editorial" or "Letter to the Editor". So where the title has fewer letters than this,
# the start of the text must agree too.
TELLING_TITLE, TELLING_START = 20, 100


def _letters(text: str) -> bytes:
    """Databases differ in capitals, accents, punctuation and markup."""
    if "<" in text or "&" in text:
        text = without_markup(text)
    if text.isascii():
        return text.encode().translate(LOWER_CASE, MARKS)
    return NO_LETTERS.sub("", unicodedata.normalize("NFKD", text).casefold()).encode()


def _hashes(keys: Iterable[bytes]) -> np.ndarray:
    return np.array([xxh3_64_intdigest(key) if key else 0 for key in keys], np.uint64)


def _doi_hashes(spool: Spool, records: np.ndarray) -> np.ndarray:
    cells = cells_of("doi", spool.columns(records, names_of("doi", spool.column_names)), len(records))
    found = (DOI.search(unquote(cell) if "%" in cell else cell) for cell in cells)
    return _hashes(doi[0].lower().rstrip(".,;").encode() if doi else b"" for doi in found)


def _title_hashes(spool: Spool, records: np.ndarray) -> np.ndarray:
    columns = spool.columns(records, names_of("title", spool.column_names) + names_of("year", spool.column_names))
    titles, dates = (
        list(map(_letters, cells_of("title", columns, len(records)))),
        cells_of("year", columns, len(records)),
    )
    short = [index for index, title in enumerate(titles) if 0 < len(title) < TELLING_TITLE]
    for index, excerpt in zip(short, spool.excerpts(spool.first_rows(records[short])).tolist(), strict=True):
        titles[index] += _letters(excerpt)[:TELLING_START]
    years = {date: int(year[0]) if (year := YEAR.search(date)) else 0 for date in set(dates)}
    hashes, numbers = _hashes(titles), np.fromiter(map(years.__getitem__, dates), np.uint64, len(dates))
    return (hashes + numbers) * ((hashes > 0) & (numbers > 0))


def can_tell_papers(names: list[str]) -> bool:
    """Whether these columns show that two records are of one paper."""
    return bool(names_of("doi", names) or (names_of("title", names) and names_of("year", names)))


def paper_hashes(spool: Spool) -> np.ndarray:
    """Records × 2: a hash of the DOI, and one of the title and year. Each is 0 where the record lacks that."""
    has = {name: names_of(name, spool.column_names) for name in ("doi", "title", "year")}
    hashes = np.zeros((spool.length, 2), np.uint64)
    for start in range(0, spool.length, BATCH_DOCUMENTS):
        records = np.arange(start, min(start + BATCH_DOCUMENTS, spool.length))
        if has["doi"]:
            hashes[records, 0] = _doi_hashes(spool, records)
        if has["title"] and has["year"]:
            hashes[records, 1] = _title_hashes(spool, records)
    return hashes


def same_papers(hashes: np.ndarray, records: np.ndarray) -> dict[int, int]:
    """For each of these records that repeats a paper, the first record of that. Two DOIs are two papers."""
    shared = np.zeros(len(records), bool)
    for column in hashes.T:
        values = column[records]
        ranked = np.sort(values[values > 0])
        shared |= np.isin(values, ranked[1:][ranked[1:] == ranked[:-1]])
    firsts: dict[int, int] = {}
    by_doi: dict[int, int] = {}
    by_title: dict[int, int] = {}
    with_doi: set[int] = set()
    for record, doi, title in zip(records[shared].tolist(), *hashes[records[shared]].T.tolist(), strict=True):
        first = by_doi.get(doi)
        if first is None:
            first = by_title.get(title, record)
            first = record if doi and first in with_doi else first
        if first != record:
            firsts[record] = first
        if doi:
            by_doi[doi] = first
            with_doi.add(first)
        if title:
            by_title.setdefault(title, first)
    return firsts
