"""A Runner on the threads of one process. Its blocks stay in memory."""

from collections.abc import Iterable
from dataclasses import replace
from itertools import pairwise

from lda_cluster.core.blocks import Block
from lda_cluster.core.model import Model
from lda_cluster.core.rows import Rows
from lda_cluster.core.statistics import Statistics, add_statistics
from lda_cluster.mapping import tuning
from lda_cluster.mapping.engine import Engine
from lda_cluster.mapping.partition import WordCutter
from lda_cluster.methods.step import Step
from lda_cluster.store.corpus import Span


class Threads:
    wants_checkpoint = False

    def __init__(self, engine: Engine) -> None:
        self.engine, self.instruction_set, self.costs = engine, engine.instruction_set, engine.costs
        self._cutter = WordCutter(engine.corpus)
        self._blocks: list[Block] = []

    def load(self, blocks: Iterable[Block]) -> None:
        self._blocks = list(blocks)

    def counts(self) -> list[Rows]:
        return [block.counts for block in self._blocks]

    def run(self, step: Step, model: Model, span: Span | None = None) -> Statistics:
        old, statistics, mapped = self._blocks, Statistics(), None
        edges = [0, *(block.stop for block in old)]
        if step.map:
            statistics, mapped = self.engine.map(step, model, [getattr(block, step.reads) for block in old], span)
        if not step.visits_blocks:
            return statistics
        if mapped:
            worthwhile = self._cutter.worthwhile_blocks(step, model.n_topics)
            most = min(tuning.BLOCKS_PER_THREAD * self.engine.threads, worthwhile)
            edges = self._cutter.edges(step, model.n_topics, most)

        def block_at(first: int, stop: int) -> Block:
            return replace(Block.between(old, first, stop), mapped=mapped.between(first, stop) if mapped else None)

        self._blocks, reported = self.engine.update(step, list(pairwise(edges)), block_at)
        return add_statistics([statistics, reported])
