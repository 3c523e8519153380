"""One paper in several records, as when two databases were searched."""

import re
import string
import unicodedata

import numpy as np

from lda_cluster.core.texts import Texts
from lda_cluster.ingest.selection import cells_of, names_of
from lda_cluster.ingest.spool import Spool
from lda_cluster.ingest.tokens import without_markup
from lda_cluster.ingest.tuning import BATCH_DOCUMENTS
from lda_cluster.kernels import spans

DOI = re.compile(r"10\.\d+(?:\.\d+)*/\S+")
DOI_START = b"10."
CELL_END = 0xFF  # a byte that UTF-8 never has
YEAR = re.compile(r"\d{4}")
NO_LETTERS = re.compile(r"[\W_]+")
LOWER_CASE = bytes.maketrans(string.ascii_uppercase.encode(), string.ascii_lowercase.encode())
MARKS = bytes(code for code in range(128) if not chr(code).isalnum())
# Many papers a year are called "Editorial" or "Letter to the Editor". So where the title has fewer letters than this,
# the start of the text must agree too.
SHORT_TITLE_LETTERS, COMPARED_TEXT_LETTERS = 20, 100


def _letters(text: str) -> str:
    """Databases differ in capitals, accents, punctuation and markup."""
    return NO_LETTERS.sub("", unicodedata.normalize("NFKD", without_markup(text)).casefold())


def doi_in(cell: str) -> str:
    """The cell's DOI in lower case, or an empty string."""
    from urllib.parse import unquote

    return doi[0].lower().rstrip(".,;") if (doi := DOI.search(unquote(cell))) else ""


def _hashes(keys: Texts) -> np.ndarray:
    return spans.hashes(keys.offsets, keys.utf8) * (np.diff(keys.offsets) > 0)


def _lower_case(cells: Texts, removed: bytes = b"") -> Texts:
    """Lower the ASCII letters of all cells at once, because a call for each record would slow `split`."""
    marked = np.insert(cells.utf8, cells.offsets[1:], CELL_END).tobytes().translate(LOWER_CASE, removed)
    ends = np.flatnonzero(np.frombuffer(marked, np.uint8) == CELL_END)
    return Texts(
        np.append(0, ends - np.arange(len(ends))), np.frombuffer(marked.replace(bytes([CELL_END]), b""), np.uint8)
    )


def _holding(cells: Texts, marks: bytes) -> np.ndarray:
    """Whether each cell has one of these bytes, or any character outside ASCII."""
    found, rows = cells.utf8 >= 0x80, np.zeros(len(cells), bool)
    for mark in marks:
        found |= cells.utf8 == mark
    rows[np.searchsorted(cells.offsets, np.flatnonzero(found), "right") - 1] = True
    return rows


def _column(spool: Spool, records: np.ndarray, name: str) -> Texts:
    columns = spool.columns(records, names_of(name, spool.column_names))
    return columns.popitem()[1] if len(columns) == 1 else Texts.of(cells_of(name, columns, len(records)))


def _doi_hashes(spool: Spool, records: np.ndarray) -> np.ndarray:
    cells = _column(spool, records, "doi")
    hashes, filled = _hashes(_lower_case(cells)), np.flatnonzero(np.diff(cells.offsets))
    starts = cells.utf8.take(cells.offsets[filled, None] + np.arange(len(DOI_START)), mode="clip")
    is_bare = (starts == list(DOI_START)).all(axis=1) & (cells.utf8[cells.offsets[filled + 1] - 1] != ord("."))
    others = filled[~is_bare | _holding(cells, b"%,; \t\r\n")[filled]]
    hashes[others] = _hashes(Texts.of(map(doi_in, cells.take(others).tolist())))
    return hashes


def _title_hashes(spool: Spool, records: np.ndarray) -> np.ndarray:
    cells = _column(spool, records, "title")
    plain = _lower_case(cells, MARKS)
    hashes, lengths = _hashes(plain), np.diff(plain.offsets)
    others = np.flatnonzero(_holding(cells, b"<&") | ((lengths > 0) & (lengths < SHORT_TITLE_LETTERS)))
    titles, excerpts = map(_letters, cells.take(others).tolist()), spool.excerpts(spool.first_rows(records[others]))
    hashes[others] = _hashes(
        Texts.of(
            title + _letters(excerpt)[:COMPARED_TEXT_LETTERS] if 0 < len(title) < SHORT_TITLE_LETTERS else title
            for title, excerpt in zip(titles, excerpts.tolist(), strict=True)
        )
    )
    dates = _column(spool, records, "year").tolist()
    years = {date: int(year[0]) if (year := YEAR.search(date)) else 0 for date in set(dates)}
    numbers = np.fromiter(map(years.__getitem__, dates), np.uint64, len(dates))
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
    """For each of these records that repeats a paper, that paper's first record. Different DOIs never match."""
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
