"""What the process that runs a map gives it: the model's rows, the kernels, and memory to reuse."""

import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from itertools import accumulate
from types import ModuleType

import numpy as np

from lda_cluster.core.model import Model
from lda_cluster.core.rows import PackedRows, Rows
from lda_cluster.kernels import sparse, vector_kernel
from lda_cluster.methods import tuning
from lda_cluster.parallel import parallel_map

VECTOR_BYTES = 64


@dataclass(frozen=True, eq=False)
class ModelRows:
    """The rows that a map reads, in consecutive blocks. It keeps only those of the words that it will meet."""

    blocks: Sequence[Rows | PackedRows]
    places: np.ndarray  # int32, by word: its row in the map's own tables, or -1
    length: int  # of those tables
    adjust: Callable[[Rows], Rows] = lambda block: block  # changes a block's counts, and keeps its cells

    @classmethod
    def of(cls, model: Model) -> ModelRows:
        return cls([model.rows], np.arange(len(model.rows), dtype=np.int32), len(model.rows))

    @property
    def entries(self) -> int:
        return sum(block.entries for block in self.blocks)

    def each(self, function: Callable[[Rows, np.ndarray, int], None], threads: int) -> None:
        """Call it with each block, its words' places, and the entries before it. A block is unpacked only meanwhile."""
        firsts = [0, *accumulate(map(len, self.blocks))]
        before = [0, *accumulate(block.entries for block in self.blocks)]

        def call(index: int) -> None:
            block = self.adjust(self.blocks[index].unpacked())
            function(block, self.places[firsts[index] : firsts[index + 1]], before[index])

        parallel_map(call, range(len(self.blocks)), threads)


@dataclass
class Workspace:
    instruction_set: str
    threads: int
    longest_document: int = 0
    _memory: dict[str, np.ndarray] = field(default_factory=dict)

    def kernel(self, name: str) -> ModuleType:
        return vector_kernel(name, self.instruction_set)

    def memory(self, name: str, size: int) -> np.ndarray:
        """Aligned bytes. They are reused from step to step, which saves the page faults."""
        if len(self._memory.get(name, ())) < size + VECTOR_BYTES:
            self._memory.pop(name, None)  # let go of the old ones first
            self._memory[name] = np.empty(size + size // tuning.SPARE_MEMORY_ONE_IN + VECTOR_BYTES, np.uint8)
        start = -self._memory[name].ctypes.data % VECTOR_BYTES
        return self._memory[name][start : start + size]

    def dense_topics(
        self, model: Model, rows: ModelRows, lanes: int, floor: float = 0.0, scales: np.ndarray | float = 1.0
    ) -> np.ndarray:
        """P(word | topic) + floor for each row, padded with zeros to whole vectors. `scales` multiply the counts."""
        width = math.ceil(model.n_topics / lanes) * lanes
        inverse_mass = model.inverse_mass(scales)
        scale, smoothing = np.zeros((2, width), np.float32)
        scale[: model.n_topics] = inverse_mass * model.unit * scales
        smoothing[: model.n_topics] = inverse_mass * model.eta + floor
        table = self.memory("table", 4 * rows.length * width).view(np.float32).reshape(-1, width)
        rows.each(
            lambda block, places, _: sparse.expand(block, places, scale=scale, smoothing=smoothing, table=table),
            self.threads,
        )
        return table
