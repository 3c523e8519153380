"""The columns that a corpus keeps beside its text."""

from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import groupby

import numpy as np

from lda_cluster.analysis.matched import Piece
from lda_cluster.core.texts import Texts
from lda_cluster.ingest.cells import first_filled
from lda_cluster.ingest.column_names import names_of
from lda_cluster.ingest.conditions import Condition, no_such_column, nothing_left
from lda_cluster.store.corpus import Corpus

type ShardRows = Sequence[tuple[int, np.ndarray]]  # shards, each with some of its rows


def rows_of(work: Iterable[Piece]) -> ShardRows:
    by_shard = groupby(work, lambda piece: piece.shard)
    return [(index, np.concatenate([piece.rows for piece in same])) for index, same in by_shard]


def cells_at(columns: Iterable[Texts | None], rows: np.ndarray) -> Texts:
    """For each row, the first of the columns' cells that is filled. None is a column that a shard or batch lacks."""
    found = [column.take(rows) for column in columns if column is not None]
    if len(found) == 1:
        return found[0]
    return Texts.of(first_filled([column.tolist() for column in found] or [[""] * len(rows)]))


@dataclass(frozen=True, eq=False)
class Column:
    """Each distinct cell is held once, so that it is parsed once."""

    name: str
    cells: list[str]
    codes: np.ndarray  # by document: its cell

    @classmethod
    def of(cls, name: str, cells: list[str]) -> Column:
        code_of = {cell: code for code, cell in enumerate(dict.fromkeys(cells))}
        return cls(name, list(code_of), np.fromiter(map(code_of.__getitem__, cells), np.int64, len(cells)))

    def select(self, documents: np.ndarray) -> Column:
        used, codes = np.unique(self.codes[documents], return_inverse=True)
        return Column(self.name, [self.cells[code] for code in used.tolist()], codes)

    def tolist(self) -> list[str]:
        """Each document's cell."""
        return [self.cells[code] for code in self.codes.tolist()]

    @cached_property
    def uses(self) -> np.ndarray:
        """The documents that have each cell."""
        return np.bincount(self.codes, minlength=len(self.cells))


class Columns:
    """Those of some rows of a corpus, in that order."""

    def __init__(self, corpus: Corpus, rows: ShardRows) -> None:
        self.corpus, self.rows = corpus, rows
        self.names = column_names(corpus)

    def own_name(self, name: str) -> str:
        """As the corpus spells it."""
        if not (same := names_of(name, self.names)):
            raise no_such_column(name, self.names)
        return same[0]

    def equivalent_names(self, name: str) -> list[str]:
        """One file's `Year` and another's `year` are one column. Two that disagree on a document are not."""
        own = self.own_name(name)
        same = [own]
        for other in names_of(own, self.names)[1:]:
            pairs = zip(map(str.strip, self._cells(same)), map(str.strip, self._cells([other])), strict=True)
            if not any(ours and theirs and ours != theirs for ours, theirs in pairs):
                same.append(other)
        return same

    def __getitem__(self, name: str) -> Column:
        return Column.of(self.own_name(name), self._cells(self.equivalent_names(name)))

    def _cells(self, names: list[str]) -> list[str]:
        cells: list[str] = []
        for index, rows in self.rows:
            cells += cells_at(map(self.corpus.shard(index).column, names), rows).tolist()
        return cells

    def meeting(self, conditions: Iterable[str]) -> np.ndarray:
        """Whether each row meets all of them."""
        met = np.ones(sum(len(rows) for _, rows in self.rows), bool)
        for condition in map(Condition.parse, conditions):
            column = self[condition.column]
            met &= np.array(list(map(condition.holds, column.cells)), bool)[column.codes]
            if not met.any():
                raise nothing_left(condition, Counter(dict(zip(column.cells, column.uses.tolist(), strict=True))))
        return met


def column_names(corpus: Corpus) -> list[str]:
    return list(dict.fromkeys(name for index, _ in corpus.locate() for name in corpus.shard(index).column_names))


def beside(column: str, own_names: Sequence[str]) -> str:
    """Its name in a table that has columns of its own."""
    return f"column_{column}" if column in own_names else column
