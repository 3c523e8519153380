"""Columns that mean the same in two files become one, under the name that came first."""

from collections.abc import Iterable
from operator import add

import numpy as np

from lda_cluster.core.texts import Texts
from lda_cluster.ingest.columns import plain_name

# As Scopus, Web of Science, Dimensions, PubMed and Zotero name them. Two capitals are a Web of Science tag.
SAME_COLUMNS = (
    ("title", "articletitle", "documenttitle", "titlestitle", "TI"),
    ("year", "publicationyear", "pubyear", "datesyear", "PY"),
    ("journal", "sourcetitle", "journalbook", "publicationtitle", "containertitle", "SO"),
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

Columns = dict[str, Texts]


def meaning_of(name: str) -> str:
    """A key that is equal for two names of one column. A tag counts only in capitals: `dt` means something else."""
    return MEANINGS.get(name) or MEANINGS.get(plain_name(name)) or name.casefold()


def names_of(wanted: str, names: Iterable[str]) -> list[str]:
    """The names that mean the same column as `wanted`: the exact one, those in another case, and then the others."""
    same = (name for name in names if meaning_of(name) == meaning_of(wanted) or name.casefold() == wanted.casefold())
    return sorted(same, key=lambda name: (name != wanted, name.casefold() != wanted.casefold(), name))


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
            elif np.logical_and(np.diff(merged[first].offsets), np.diff(values.offsets)).any():
                self._apart.add(name)
            else:
                merged[first] = Texts.of(map(add, merged[first].tolist(), merged.pop(name).tolist(), strict=True))
        return merged
