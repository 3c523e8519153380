"""Rows of the document-topic table, and how those of passages become those of whole documents."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field, replace

import numpy as np

from lda_cluster.core.texts import Texts
from lda_cluster.store.passages import document_id, starts_document


@dataclass(frozen=True, eq=False)
class Inferred:
    keys: np.ndarray
    ids: Texts
    tokens: np.ndarray  # those that the model knows
    proportions: np.ndarray  # float32, documents × topics
    kept: list[Texts] = field(default_factory=list)  # the columns that were asked for

    @classmethod
    def stacked(cls, parts: list[Inferred]) -> Inferred:
        keys, tokens, proportions = (
            np.concatenate([getattr(part, name) for part in parts]) for name in ("keys", "tokens", "proportions")
        )
        kept = [joined(column) for column in zip(*(part.kept for part in parts), strict=True)]
        return cls(keys, joined([part.ids for part in parts]), tokens, proportions, kept)

    def take(self, rows: np.ndarray) -> Inferred:
        kept = [column.take(rows) for column in self.kept]
        return Inferred(self.keys[rows], self.ids.take(rows), self.tokens[rows], self.proportions[rows], kept)


def joined(parts: Iterable[Texts]) -> Texts:
    parts = list(parts)
    lengths = np.concatenate([[0], *(np.diff(part.offsets) for part in parts)])
    return Texts(np.cumsum(lengths), np.concatenate([part.utf8 for part in parts]))


def whole_documents(passages: Iterable[Inferred]) -> Iterator[Inferred]:
    """From passages in input order. A document has its first passage's key, and its passages count by their tokens."""
    last: Inferred | None = None  # the document that the next batch may go on with
    for batch in passages:
        documents = _added_up(Inferred.stacked([last, batch]) if last else batch)
        rows = np.arange(len(documents.keys))
        if len(rows) > 1:
            yield _with_own_ids(documents.take(rows[:-1]))
        last = documents.take(rows[-1:])
    if last:
        yield _with_own_ids(last)


def _with_own_ids(documents: Inferred) -> Inferred:
    return replace(documents, ids=Texts.of(map(document_id, documents.ids.tolist())))


def _added_up(batch: Inferred) -> Inferred:
    firsts = np.flatnonzero(starts_document(batch.ids))
    documents, tokens = batch.take(firsts), np.add.reduceat(batch.tokens, firsts)
    topic_tokens = batch.proportions * batch.tokens[:, None]
    sums = np.add.reduceat(topic_tokens, firsts)
    # A document without tokens keeps the prior's proportions.
    np.divide(sums, tokens[:, None], out=documents.proportions, where=tokens[:, None] > 0, casting="same_kind")
    return replace(documents, tokens=tokens)
