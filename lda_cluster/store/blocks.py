"""A block's file in a checkpoint."""

import os
from pathlib import Path

from lda_cluster.core.blocks import Block
from lda_cluster.store.arrays import arrays_of_rows, rows_in
from lda_cluster.store.bundle import Bundle, write_bundle

KIND, VERSION = "block", 1


def write_block(folder: Path, step: int, block: Block) -> str:
    """Returns the file's name, which is never used twice and sorts by word within a step."""
    name = f"{KIND}-{step}-{block.first:010}-{os.urandom(4).hex()}.bin"
    summed = {} if block.summed is None else arrays_of_rows(block.summed, "summed")
    arrays = arrays_of_rows(block.counts, "model.rows") | summed
    write_bundle(folder / name, KIND, VERSION, {"first": block.first}, arrays)
    return name


def read_block(path: Path) -> Block:
    """A checkpoint of format 1 holds all the rows itself, under the same names."""
    bundle = Bundle(path, path.name.partition("-")[0], VERSION)
    summed = rows_in(bundle, "summed") if bundle.names("summed") else None
    return Block(bundle.meta.get("first", 0), rows_in(bundle, "model.rows"), summed)
