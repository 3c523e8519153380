"""Many strings in two arrays, laid out as Arrow's `large_string`."""

from collections.abc import Iterable
from dataclasses import dataclass
from itertools import pairwise

import numpy as np


@dataclass(frozen=True, eq=False)
class Texts:
    offsets: np.ndarray  # int64, one more than there are strings
    utf8: np.ndarray  # uint8

    @classmethod
    def of(cls, strings: Iterable[str]) -> "Texts":
        encoded = [string.encode() for string in strings]
        offsets = np.zeros(len(encoded) + 1, np.int64)
        np.cumsum(np.fromiter(map(len, encoded), np.int64, len(encoded)), out=offsets[1:])
        return cls(offsets, np.frombuffer(b"".join(encoded), np.uint8))

    def __len__(self) -> int:
        return len(self.offsets) - 1

    def __getitem__(self, index: int) -> str:
        return self.utf8[self.offsets[index] : self.offsets[index + 1]].tobytes().decode()

    def tolist(self) -> list[str]:
        data = self.utf8.tobytes()
        return [data[start:stop].decode() for start, stop in pairwise(self.offsets.tolist())]

    def take(self, indices: np.ndarray) -> "Texts":
        offsets, positions = gather_spans(self.offsets[indices], self.offsets[indices + 1])
        return Texts(offsets, self.utf8[positions])


def gather_spans(starts: np.ndarray, stops: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Lay spans of an array end to end: their new offsets, and the old position of each element."""
    lengths = stops - starts
    offsets = np.zeros(len(starts) + 1, np.int64)
    np.cumsum(lengths, out=offsets[1:])
    return offsets, np.arange(offsets[-1]) + np.repeat(starts - offsets[:-1], lengths)
