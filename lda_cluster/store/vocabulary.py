"""A corpus's words. Ids are append-only; pruning only changes which of them have a row in the model."""

from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import NamedTuple

import numpy as np

from lda_cluster.core.texts import Texts
from lda_cluster.errors import DamagedFileError
from lda_cluster.store.bundle import Bundle, write_bundle

KIND, VERSION = "vocabulary", 1


def rows_of_terms(known: Texts, terms: Texts) -> np.ndarray:
    """Each term's index among the known ones, or -1."""
    rows = {term: row for row, term in enumerate(known.tolist())}
    return np.array([rows.get(term, -1) for term in terms.tolist()], np.int32)


class Forms(NamedTuple):
    """Tokens as they were read. A word that has none here has only its spelling."""

    forms: Texts
    form_words: np.ndarray  # int32: each one's word id, or -1 for one that was dropped
    form_counts: np.ndarray  # int64


@dataclass(frozen=True, eq=False)
class Vocabulary:
    """Each field but the last has one entry for every stored word id, pruned or not."""

    terms: Texts  # what text is matched against: lemmas or stems, where the corpus joins forms
    spellings: Texts  # what a reader is shown
    document_counts: np.ndarray  # int64
    token_counts: np.ndarray  # float64
    kept: np.ndarray  # bool
    forms: Forms | None = None  # only `split` counts them

    @cached_property
    def kept_ids(self) -> np.ndarray:
        """The stored id of each of the model's rows."""
        return np.flatnonzero(self.kept)

    @cached_property
    def word_rows(self) -> np.ndarray:
        return np.where(self.kept, np.cumsum(self.kept) - 1, -1).astype(np.int32)

    def write(self, path: Path) -> int:
        names = ("terms", "spellings", "document_counts", "token_counts", "kept")
        arrays = {name: getattr(self, name) for name in names} | (self.forms._asdict() if self.forms else {})
        return write_bundle(path, KIND, VERSION, {}, arrays)

    @classmethod
    def read(cls, path: Path, checksum: int) -> Vocabulary:
        """`checksum` is the one that the corpus lists."""
        bundle = Bundle(path, KIND, VERSION)
        if bundle.checksum != checksum:
            raise DamagedFileError(f"{path} is damaged: it is not the vocabulary that the corpus lists.")
        forms = None
        if bundle.names("forms."):
            forms = Forms(bundle.texts("forms"), bundle.array("form_words"), bundle.array("form_counts"))
        return cls(
            bundle.texts("terms"),
            bundle.texts("spellings"),
            bundle.array("document_counts"),
            bundle.array("token_counts"),
            bundle.array("kept"),
            forms,
        )
