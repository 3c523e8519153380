"""How a corpus that was split with `--chunk` holds its documents.

Each of its rows is a passage. A document's passages have consecutive keys, and all of them have its columns and the
hash of its id, so that they are held out together.
"""

import numpy as np

from lda_cluster.core.texts import Texts
from lda_cluster.store.corpus import Corpus

NOTE = "chunk"  # in the manifest's notes: the words of a passage
SEPARATOR = "#"


def is_chunked(corpus: Corpus) -> bool:
    return bool(corpus.manifest.notes.get(NOTE))


def passage_id(document_id: str, number: int) -> str:
    """Passages count from 1."""
    return f"{document_id}{SEPARATOR}{number}"


def document_id(passage: str) -> str:
    return passage.rpartition(SEPARATOR)[0]


def starts_document(passages: Texts) -> np.ndarray:
    """Whether each passage is its document's first. Ids are not compared, as two documents in a row may share one."""
    first = passage_id("", 1)
    return np.array([id_.endswith(first) for id_ in passages.tolist()], bool)
