"""From a spool to shards of balanced cost."""

from collections.abc import Iterator
from pathlib import Path

import numpy as np

from lda_cluster.ingest.batch import Bags
from lda_cluster.ingest.spool import Spool
from lda_cluster.ingest.tuning import SHARD_COST, SHARD_THREADS
from lda_cluster.parallel import available_cores, parallel_map
from lda_cluster.store.shard import ShardInfo
from lda_cluster.store.tuning import DOCUMENT_COST


def cut_rows(spool: Spool, rows: np.ndarray, pieces: int | None = None) -> list[slice]:
    """Cut the rows into runs of about equal cost. No run is empty, so few rows may give fewer than `pieces`."""
    if not len(rows):
        return []
    costs = np.cumsum(spool.entries()[rows] + DOCUMENT_COST)
    pieces = min(pieces or -(-int(costs[-1]) // SHARD_COST), len(rows))
    steps = np.arange(pieces + 1)
    edges = np.searchsorted(costs, costs[-1] * steps // pieces, "right")
    edges = (np.maximum.accumulate((edges - steps).clip(0, len(rows) - pieces)) + steps).tolist()
    return list(map(slice, edges[:-1], edges[1:], strict=True))


def read_bags(spool: Spool, rows: np.ndarray) -> Iterator[Bags]:
    return (spool.bags(rows[part]) for part in cut_rows(spool, rows))


def write_shards(
    spool: Spool, folder: Path, rows: np.ndarray, keys: np.ndarray, prefix: str, shards: int | None = None
) -> list[ShardInfo]:
    """Write the rows in the order given, each under its key."""

    def write(numbered: tuple[int, slice]) -> ShardInfo:
        number, part = numbered
        return spool.write_shard(folder, f"{prefix}-{number:05}.bin", rows[part], keys[part])

    return parallel_map(write, enumerate(cut_rows(spool, rows, shards)), min(SHARD_THREADS, available_cores()))
