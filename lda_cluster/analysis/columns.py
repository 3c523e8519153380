"""The columns that a corpus keeps beside its text."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import groupby

import numpy as np

from lda_cluster.analysis.matched import Piece
from lda_cluster.core.texts import Texts
from lda_cluster.errors import InputError
from lda_cluster.ingest.conditions import Condition, no_such_column
from lda_cluster.store.corpus import Corpus

type ShardRows = Sequence[tuple[int, np.ndarray]]  # shards, each with some of its rows


def rows_of(work: Iterable[Piece]) -> ShardRows:
    by_shard = groupby(work, lambda piece: piece.shard)
    return [(index, np.concatenate([piece.rows for piece in same])) for index, same in by_shard]


def in_any_case(wanted: str, names: Iterable[str]) -> list[str]:
    """The exact name comes first."""
    return sorted((name for name in names if name.casefold() == wanted.casefold()), key=wanted.__ne__)


def cells_in(columns: dict[str, Texts], name: str, rows: np.ndarray) -> Texts:
    """Empty where this shard or batch lacks the column."""
    found = in_any_case(name, columns)
    return columns[found[0]].take(rows) if found else Texts(np.zeros(len(rows) + 1, np.int64), np.empty(0, np.uint8))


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
        if not (spellings := in_any_case(name, self.names)):
            raise no_such_column(name, self.names)
        return spellings[0]

    def __getitem__(self, name: str) -> Column:
        return Column.of(self.own_name(name), _merged(list(map(self._cells, in_any_case(name, self.names)))))

    def _cells(self, name: str) -> list[str]:
        cells: list[str] = []
        for index, rows in self.rows:
            column = self.corpus.shard(index).column(name)
            cells += [""] * len(rows) if column is None else column.take(rows).tolist()
        return cells

    def meeting(self, conditions: Iterable[str]) -> np.ndarray:
        """Whether each row meets all of them."""
        met = np.ones(sum(len(rows) for _, rows in self.rows), bool)
        for condition in map(Condition.parse, conditions):
            column = self[condition.column]
            met &= np.array(list(map(condition.holds, column.cells)), bool)[column.codes]
            if not met.any():
                some = ", ".join(repr(column.cells[code][:40]) for code in np.argsort(-column.uses)[:8].tolist())
                raise InputError(f"No document is left by --where {condition}. The column has values such as {some}.")
        return met


def column_names(corpus: Corpus) -> list[str]:
    return list(dict.fromkeys(name for index, _ in corpus.locate() for name in corpus.shard(index).column_names))


def beside(column: str, own_names: Sequence[str]) -> str:
    """Its name in a table that has columns of its own."""
    return f"column_{column}" if column in own_names else column


def _merged(columns: list[list[str]]) -> list[str]:
    """One file's `Year` and another's `year` are one column. Two that disagree on a document are not."""
    merged, *others = columns
    for other in others:
        pairs = [(ours.strip(), theirs.strip()) for ours, theirs in zip(merged, other, strict=True)]
        if not any(ours and theirs and ours != theirs for ours, theirs in pairs):
            merged = [ours or theirs for ours, theirs in pairs]
    return merged
