"""The updates and reports that several methods share."""

from dataclasses import replace
from functools import partial

from lda_cluster.core.blocks import Block
from lda_cluster.core.statistics import Statistics
from lda_cluster.methods.step import block_function


@block_function
def take_mapped(block: Block) -> Block:
    """The map's counts replace the block's."""
    assert block.mapped is not None
    return replace(block, counts=block.mapped, drawn=None)


@block_function
def report_totals(block: Block, table: str = "counts") -> Statistics:
    return Statistics(sums={f"{table}_totals": getattr(block, table).column_sums()})


TAKE_MAPPED, REPORT_TOTALS = partial(take_mapped), partial(report_totals)
