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
    _memory: dict[str, np.ndarray] = field(default_factory=dict)

    def kernel(self, name: str) -> ModuleType:
        return vector_kernel(name, self.instruction_set)

    def memory(self, name: str, size: int) -> np.ndarray:
        """Aligned bytes. They are reused from step to step, which saves the page faults."""
        if len(self._memory.get(name, ())) < size + VECTOR_BYTES:
            self._memory.pop(name, None)  # let go of the old ones first
            self._memory[name] = np.empty(size + size // 8 + VECTOR_BYTES, np.uint8)
        start = -self._memory[name].ctypes.data % VECTOR_BYTES
        return self._memory[name][start : start + size]

    def dense_topics(self, model: Model, lanes: int, floor: float = 0.0) -> np.ndarray:
        """P(word | topic) + floor for each of the model's rows, padded with zeros to whole vectors."""
        width = math.ceil(model.n_topics / lanes) * lanes
        inverse_mass = model.inverse_mass()
        scale, base = np.zeros((2, width), np.float32)
        scale[: model.n_topics] = inverse_mass * model.unit
        base[: model.n_topics] = inverse_mass * model.eta + floor
        table = self.memory("table", 4 * len(model.rows) * width).view(np.float32).reshape(-1, width)
        model.rows.in_blocks(
            lambda first, stop: sparse.expand(model.rows, scale, base, table, first, stop), self.threads
        )
        return table
