"""What a map is lent by the process that runs it."""

import math
from dataclasses import dataclass, field
from types import ModuleType

import numpy as np

from lda_cluster.kernels import sparse, vector_kernel
from lda_cluster.store.model import Model

VECTOR_BYTES = 64


@dataclass
class Workspace:
    instruction_set: str
    threads: int
    longest_document: int = 0
    _table: np.ndarray = field(default_factory=lambda: np.empty(0, np.uint8))

    def kernel(self, name: str) -> ModuleType:
        return vector_kernel(name, self.instruction_set)

    def table(self, length: int, width: int) -> np.ndarray:
        """An aligned float32 table. Its memory is reused from step to step, which saves the page faults."""
        size = 4 * length * width
        if len(self._table) < size + VECTOR_BYTES:
            self._table = np.empty(0, np.uint8)  # let go of the old one first
            self._table = np.empty(size + VECTOR_BYTES, np.uint8)
        start = -self._table.ctypes.data % VECTOR_BYTES
        return self._table[start : start + size].view(np.float32).reshape(length, width)

    def dense_topics(self, model: Model, lanes: int, floor: float = 0.0) -> np.ndarray:
        """P(word | topic) + floor for each of the model's rows, padded with zeros to whole vectors."""
        width = math.ceil(model.n_topics / lanes) * lanes
        inverse_mass = model.inverse_mass()
        scale, base = np.zeros((2, width), np.float32)
        scale[: model.n_topics] = inverse_mass * model.unit
        base[: model.n_topics] = inverse_mass * model.eta + floor
        table = self.table(len(model.rows), width)
        model.rows.in_blocks(
            lambda first, stop: sparse.expand(model.rows, scale, base, table, first, stop), self.threads
        )
        return table
