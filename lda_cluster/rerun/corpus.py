"""The next version's corpus: the last one's shards, shared by hard links, and new ones after them."""

from itertools import groupby
from pathlib import Path
from typing import Any

import numpy as np

from lda_cluster.ingest.encoder import Encoded
from lda_cluster.ingest.pruning import Pruning
from lda_cluster.ingest.shards import write_shards
from lda_cluster.ingest.spool import spool_in
from lda_cluster.ingest.tuning import SHARD_COST, SHARD_THREADS
from lda_cluster.ingest.writing import Sharding, write_corpus
from lda_cluster.parallel import available_cores, parallel_map
from lda_cluster.rerun.changes import Changes, InputReader
from lda_cluster.rerun.stored import among, bags_at, columns_at
from lda_cluster.rerun.tuning import SMALL_SHARDS_TO_MERGE
from lda_cluster.rerun.vocabulary import next_vocabulary
from lda_cluster.store.corpus import Corpus
from lda_cluster.store.files import share_file
from lda_cluster.store.shard import Shard, ShardInfo, write_shard
from lda_cluster.store.tuning import DOCUMENT_COST


def write_next_corpus(
    folder: Path, reader: InputReader, changes: Changes, pruning: Pruning, sharding: Sharding, notes: dict[str, Any]
) -> None:
    """This also fills in the arriving documents' keys in `changes.ledger`. `sharding` counts only for a new corpus."""
    base, rows, earlier_shards = reader.base, changes.spool_rows, []
    vocabulary, preprocessing = next_vocabulary(reader, changes, pruning)
    if base is None:
        notes = notes | {"partition": sharding.partition, "founding_keys": len(rows), "updates": 0}
    else:
        notes = base.manifest.notes | notes | {"updates": base.manifest.notes["updates"] + 1}
        sharding = Sharding(first_key=base.manifest.next_key, prefix=f"update{notes['updates']:06}")
        earlier_shards = _carry_over(base, folder, changes.erased, sharding.prefix)
    changes.ledger.lines.keys[changes.arriving] = sharding.first_key + changes.starts[:-1]
    write_corpus(folder, reader.spool, rows, vocabulary, preprocessing, sharding, notes, earlier_shards)


def _carry_over(base: Corpus, folder: Path, erased: np.ndarray, prefix: str) -> list[ShardInfo]:
    """Put the old shards in the folder, in order. One that loses a document is rewritten, so that its text is gone."""
    infos = base.manifest.shards
    small = [info.entries + DOCUMENT_COST * info.documents < SHARD_COST / 2 for info in infos]

    def remaining(index: int) -> np.ndarray:
        return np.flatnonzero(~among(base.shard(index).keys, erased))

    def carry(index: int) -> ShardInfo | None:
        info, rows = infos[index], remaining(index)
        if len(rows) == info.documents:
            share_file(base.folder / info.name, folder / info.name)
            return info
        return _rewrite(base.shard(index), rows, folder, f"{prefix}-was{index:05}.bin") if len(rows) else None

    shards: list[ShardInfo] = []
    for is_small, group in groupby(range(len(infos)), small.__getitem__):
        indices = list(group)
        if is_small and len(indices) >= SMALL_SHARDS_TO_MERGE:
            rows = {index: remaining(index) for index in indices}
            shards += _compact(base, rows, folder, f"{prefix}-from{indices[0]:05}")
        else:
            shards += filter(None, parallel_map(carry, indices, min(SHARD_THREADS, available_cores())))
    return shards


def _rewrite(shard: Shard, rows: np.ndarray, folder: Path, name: str) -> ShardInfo:
    return write_shard(
        folder,
        name,
        keys=shard.keys[rows],
        **bags_at(shard, rows)._asdict(),
        ids=shard.ids().take(rows),
        excerpts=shard.excerpts().take(rows),
        columns=columns_at(shard, rows),
        id_hashes=shard.id_hashes[rows],
        extra={"content_hashes": shard.content_hashes()[rows]},
    )


def _compact(base: Corpus, remaining: dict[int, np.ndarray], folder: Path, prefix: str) -> list[ShardInfo]:
    keys = []
    with spool_in(folder) as spool:
        for index, rows in remaining.items():
            shard = base.shard(index)
            texts = shard.ids().take(rows), shard.excerpts().take(rows), columns_at(shard, rows)
            bags, hashes = bags_at(shard, rows), shard.content_hashes()[rows]
            spool.append(Encoded(*texts, bags, hashes, 0, [], False, [], id_hashes=shard.id_hashes[rows]))
            keys.append(shard.keys[rows])
        return write_shards(spool, folder, np.arange(spool.length), np.concatenate(keys), prefix)
