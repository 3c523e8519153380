"""The model's rows in blocks of words. Each block has one owner: the process that holds and updates it."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import pairwise

from lda_cluster.core.rows import Rows
from lda_cluster.core.tuning import MOST_FIRST_BLOCKS

TABLES = ("counts", "summed", "drawn")


@dataclass(frozen=True, eq=False)
class Block:
    """The rows of the words from `first` on. Their width may be that of an earlier step."""

    first: int
    counts: Rows
    summed: Rows | None = None  # the samples' counts, added up for their average
    drawn: Rows | None = None  # Φ, drawn for the next sweep
    mapped: Rows | None = None  # during an update: the counts of the map before it

    @property
    def stop(self) -> int:
        return self.first + len(self.counts)

    @classmethod
    def between(cls, blocks: Sequence[Block], first: int, stop: int) -> Block:
        """These words, out of consecutive blocks that cover them."""
        start = blocks[0].first
        tables = {
            name: Rows.between([getattr(block, name) for block in blocks], first - start, stop - start)
            for name in TABLES
            if getattr(blocks[0], name) is not None
        }
        return cls(first, **tables)


def blocks_of(rows: Rows) -> list[Block]:
    return [Block(first, Rows.between([rows], first, stop)) for first, stop in pairwise(rows.edges(MOST_FIRST_BLOCKS))]
