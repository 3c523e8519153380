"""A corpus's words. Ids are append-only; pruning only changes which of them have a row in the model."""

from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

import numpy as np

from lda_cluster.errors import DamagedFileError
from lda_cluster.store.bundle import Bundle, write_bundle
from lda_cluster.store.texts import Texts

KIND, VERSION = "vocabulary", 1


@dataclass(frozen=True, eq=False)
class Vocabulary:
    """Each field has one entry for every stored word id, pruned or not."""

    terms: Texts  # what text is matched against: lemmas or stems, where the corpus joins forms
    spellings: Texts  # what a reader is shown
    document_counts: np.ndarray  # int64
    token_counts: np.ndarray  # float64
    kept: np.ndarray  # bool

    @cached_property
    def kept_ids(self) -> np.ndarray:
        """The stored id of each of the model's rows."""
        return np.flatnonzero(self.kept)

    @cached_property
    def word_rows(self) -> np.ndarray:
        return np.where(self.kept, np.cumsum(self.kept) - 1, -1).astype(np.int32)

    def write(self, path: Path) -> int:
        names = ("terms", "spellings", "document_counts", "token_counts", "kept")
        return write_bundle(path, KIND, VERSION, {}, {name: getattr(self, name) for name in names})

    @classmethod
    def read(cls, path: Path, checksum: int) -> Vocabulary:
        """`checksum` is the one that the corpus lists."""
        bundle = Bundle(path, KIND, VERSION)
        if bundle.checksum != checksum:
            raise DamagedFileError(f"{path} is damaged: it is not the vocabulary that the corpus lists.")
        return cls(
            bundle.texts("terms"),
            bundle.texts("spellings"),
            bundle.array("document_counts"),
            bundle.array("token_counts"),
            bundle.array("kept"),
        )
