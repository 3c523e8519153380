"""Bags of words, as the kernels take them."""

from dataclasses import dataclass, replace
from typing import TYPE_CHECKING, Any

import numpy as np

from lda_cluster.core.texts import gather_spans

if TYPE_CHECKING:
    from scipy.sparse import csr_matrix


@dataclass(frozen=True, eq=False)
class Documents:
    """Document i holds `words[starts[i]:stops[i]]`, each word once. Selecting documents copies no words."""

    keys: np.ndarray  # uint64: permanent, and the source of each document's random draws
    starts: np.ndarray  # int64
    stops: np.ndarray  # int64
    words: np.ndarray  # int32 stored word ids
    counts: np.ndarray  # float32
    word_rows: np.ndarray  # int32: the model's row for each stored word id, or -1 for a word to pass over

    @classmethod
    def from_csr(cls, matrix: Any) -> Documents:
        """From a SciPy CSR matrix without duplicate entries, whose columns are the model's words."""
        offsets = matrix.indptr.astype(np.int64)
        return cls(
            keys=np.arange(matrix.shape[0], dtype=np.uint64),
            starts=offsets[:-1],
            stops=offsets[1:],
            words=matrix.indices.astype(np.int32),
            counts=matrix.data.astype(np.float32),
            word_rows=np.arange(matrix.shape[1], dtype=np.int32),
        )

    def __len__(self) -> int:
        return len(self.keys)

    def select(self, which: np.ndarray | slice) -> Documents:
        return replace(self, keys=self.keys[which], starts=self.starts[which], stops=self.stops[which])

    def entries(self) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        """CSR offsets, model rows and counts of the words that have a row."""
        offsets, positions = gather_spans(self.starts, self.stops)
        rows = self.word_rows[self.words[positions]]
        kept = np.flatnonzero(rows >= 0)
        return np.searchsorted(kept, offsets), rows[kept], self.counts[positions[kept]]

    def to_csr(self, n_words: int) -> csr_matrix:
        from scipy.sparse import csr_matrix

        offsets, rows, counts = self.entries()
        return csr_matrix((counts, rows, offsets), shape=(len(self), n_words))
