"""Documents read back from a published corpus."""

from collections.abc import Iterator

import numpy as np

from lda_cluster.core.texts import Texts, gather_spans
from lda_cluster.ingest.batch import Bags
from lda_cluster.store.corpus import Corpus
from lda_cluster.store.passages import document_id, is_chunked
from lda_cluster.store.shard import Shard


def bags_at(shard: Shard, rows: np.ndarray) -> Bags:
    offsets, places = gather_spans(shard.offsets[rows], shard.offsets[rows + 1])
    return Bags(offsets, shard.words[places], shard.counts[places])


def columns_at(shard: Shard, rows: np.ndarray) -> dict[str, Texts]:
    return {name: values.take(rows) for name, values in shard.columns().items()}


def among(keys: np.ndarray, ranked: np.ndarray) -> np.ndarray:
    return np.searchsorted(ranked, keys, "right") > np.searchsorted(ranked, keys)


def document_ids(corpus: Corpus, shard: Shard, rows: np.ndarray) -> Texts:
    ids = shard.ids().take(rows)
    return Texts.of(map(document_id, ids.tolist())) if is_chunked(corpus) else ids


def passage_keys(corpus: Corpus, ledger_keys: np.ndarray, firsts: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The keys of all rows of the documents whose first keys are `firsts`, and the first key for each.

    `ledger_keys` are the first keys of all its documents, so a row belongs to the nearest of them below it.
    """
    if not is_chunked(corpus) or not len(firsts):
        return firsts.astype(np.uint64), firsts
    ranked = np.sort(ledger_keys)
    keys = np.concatenate([corpus.shard(index).keys for index, _ in corpus.locate()])
    owners = ranked[np.searchsorted(ranked, keys.astype(np.int64), "right") - 1]
    wanted = np.isin(owners, firsts)
    return keys[wanted], owners[wanted]


def rows_of_keys(corpus: Corpus, keys: np.ndarray) -> Iterator[tuple[Shard, np.ndarray]]:
    """Each shard that has any of these documents, with their rows."""
    ranked = np.sort(keys).astype(np.uint64)
    for index, _ in corpus.locate() if len(keys) else ():
        shard = corpus.shard(index)
        if len(rows := np.flatnonzero(among(shard.keys, ranked))):
            yield shard, rows
