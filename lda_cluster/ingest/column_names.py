"""Columns that mean the same in two files become one, under the name that came first."""

from collections.abc import Iterable
from operator import add

from lda_cluster.ingest.columns import plain_name

# As Scopus, Web of Science, Dimensions, PubMed and Zotero name them. Two capitals are a Web of Science tag.
SAME_COLUMNS = (
    ("year", "publicationyear", "pubyear", "PY"),
    ("journal", "sourcetitle", "journalbook", "publicationtitle", "SO"),
    ("doi", "DI"),
    ("pmid", "pubmedid", "PM"),
    ("authors", "AU"),
    ("authorkeywords", "DE"),
    ("documenttype", "DT"),
    ("language", "languageoforiginaldocument", "LA"),
    ("publisher", "PU"),
    ("issn", "SN"),
    ("volume", "VL"),
    ("issue", "IS"),
    ("pagestart", "startpage", "BP"),
    ("pageend", "endpage", "EP"),
    ("artno", "articlenumber", "AR"),
)
MEANINGS = {name: names[0] for names in SAME_COLUMNS for name in names}

Columns = dict[str, list[str]]


def meaning_of(name: str) -> str:
    """Equal for two names of one column. A tag counts only in capitals: `dt` and `de` mean other things."""
    return MEANINGS.get(name) or MEANINGS.get(plain_name(name)) or name.casefold()


class ColumnMerger:
    def __init__(self, known: Iterable[str] = ()) -> None:
        self._first_names = {meaning_of(name): name for name in reversed(list(known))}
        self._apart: set[str] = set()

    def merged(self, columns: Columns) -> Columns:
        """Two columns that are both filled in one record stay apart, so that no value is lost."""
        merged = dict(columns)
        for name, values in columns.items():
            first = self._first_names.setdefault(meaning_of(name), name)
            if first == name or name in self._apart:
                continue
            if first not in merged:
                merged[first] = merged.pop(name)
            elif any(map(all, zip(merged[first], values, strict=True))):
                self._apart.add(name)
            else:
                merged[first] = list(map(add, merged[first], merged.pop(name), strict=True))
        return merged
