"""A model's rows in blocks, for testing what a stage does with them. Each step travels as it would to a worker."""

from itertools import pairwise

import numpy as np

from lda_cluster.core.blocks import Block
from lda_cluster.core.rows import Rows
from lda_cluster.core.statistics import add_statistics
from lda_cluster.methods.stage import Iteration
from lda_cluster.methods.step import Step
from lda_cluster.store.messages import from_message, to_message


class Blocks:
    def __init__(self, rows, pieces):
        edges = np.unique(np.linspace(0, len(rows), pieces + 1).astype(int)).tolist()
        self.blocks = [Block.between([Block(0, rows)], *words) for words in pairwise(edges)]

    def run(self, step, model):
        step = Step.from_plain(from_message(to_message(step.to_plain())))
        self.blocks, reports = zip(*map(step.update, self.blocks), strict=True)
        return add_statistics(reports)

    def iteration(self):
        return Iteration(self.run, 1, 0, np.empty(0, int))

    def rows(self, table="counts"):
        return Rows.stacked([getattr(block, table) for block in self.blocks])
