"""Many strings in two arrays, laid out as Arrow's `large_string`."""

from collections.abc import Iterable
from dataclasses import dataclass

import numpy as np

from lda_cluster.kernels import spans


@dataclass(frozen=True, eq=False)
class Texts:
    offsets: np.ndarray  # int64, one more than there are strings
    utf8: np.ndarray  # uint8

    @classmethod
    def of(cls, strings: Iterable[str]) -> Texts:
        return cls(*spans.pack(list(strings)))

    def __len__(self) -> int:
        return len(self.offsets) - 1

    def __getitem__(self, index: int) -> str:
        return self.utf8[self.offsets[index] : self.offsets[index + 1]].tobytes().decode()

    def tolist(self) -> list[str]:
        return spans.unpack(self.offsets, self.utf8)

    def take(self, indices: np.ndarray) -> Texts:
        return Texts(*spans.gather(self.utf8, self.offsets[:-1][indices], self.offsets[1:][indices]))


def gather_spans(starts: np.ndarray, stops: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Lay spans of an array end to end: their new offsets, and the old position of each element."""
    lengths = stops - starts
    offsets = np.zeros(len(starts) + 1, np.int64)
    np.cumsum(lengths, out=offsets[1:])
    return offsets, np.arange(offsets[-1]) + np.repeat(starts - offsets[:-1], lengths)
