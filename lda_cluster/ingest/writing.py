"""Writing a corpus from a spool. `split`, `rerun` and inference on workers all end here."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np

from lda_cluster.ingest.preprocessing import Preprocessing
from lda_cluster.ingest.shards import write_shards
from lda_cluster.ingest.similarity import similarity_order
from lda_cluster.ingest.spool import Spool
from lda_cluster.store.corpus import SHARD_PREFIX, VOCABULARY_FILE, Manifest
from lda_cluster.store.shard import ShardInfo
from lda_cluster.store.vocabulary import Vocabulary


@dataclass(frozen=True)
class Sharding:
    """How the new documents are put into shards. It never changes the model."""

    shards: int | None = None
    partition: str = "balanced"
    first_key: int = 0
    prefix: str = SHARD_PREFIX  # of the shards' file names


def write_corpus(
    folder: Path,
    spool: Spool,
    rows: np.ndarray,
    vocabulary: Vocabulary,
    preprocessing: Preprocessing,
    sharding: Sharding,
    notes: dict[str, Any],
    earlier_shards: Sequence[ShardInfo] = (),
) -> Manifest:
    """Write these rows of the spool as shards, after any `earlier_shards` that are already in the folder."""
    by_similarity = sharding.partition == "similarity"
    order = similarity_order(spool, rows, vocabulary.word_rows) if by_similarity else np.arange(len(rows))
    keys = sharding.first_key + order
    shards = [*earlier_shards, *write_shards(spool, folder, rows[order], keys, sharding.prefix, sharding.shards)]
    tokens = float(vocabulary.token_counts[vocabulary.kept].sum())
    manifest = Manifest(
        shards,
        VOCABULARY_FILE,
        vocabulary.write(folder / VOCABULARY_FILE),
        documents=sum(shard.documents for shard in shards),
        tokens=int(tokens) if tokens.is_integer() else tokens,
        words=len(vocabulary.kept_ids),
        next_key=sharding.first_key + len(rows),
        preprocessing=preprocessing.to_dict(),
        notes=notes,
    )
    manifest.write(folder)
    return manifest
