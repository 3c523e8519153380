"""Splitting, merging, moving and scaling a chain's topics. A sampler must then assign its tokens afresh.

Each change is made to the rows that the chain's model has, if any, and is added to the chain's pending changes for
the blocks. A *pinned* topic, such as one with seed words, keeps its identity and is never merged with another such.
"""

import math
from dataclasses import replace
from functools import partial
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from lda_cluster.core.blocks import Block
from lda_cluster.core.chain import Chain
from lda_cluster.core.rows import Rows, add_rows
from lda_cluster.kernels import sparse
from lda_cluster.methods import tuning
from lda_cluster.methods.step import Update, block_function


@block_function
def move_counts(block: Block, places: np.ndarray) -> Block:
    rows, width = block.counts, int(places.max()) + 1
    moved = Rows(
        rows.offsets, places.clip(0).astype(np.uint16)[rows.topics], rows.counts * (places >= 0)[rows.topics], width
    )
    # Adding puts each row's topics in order, joins repeats and drops zeros.
    return Block(block.first, add_rows([moved, Rows.empty(len(rows), width)]))


@block_function
def split_topic_counts(block: Block, new_topics: np.ndarray, factor: int, seed: int) -> Block:
    arrays = sparse.split_topics(
        block.counts,
        first_word=block.first,
        new_topics=new_topics,
        factor=factor,
        noise=tuning.TOPIC_SPLIT_NOISE,
        seed=seed,
    )
    return Block(block.first, Rows(*arrays, int(new_topics.max()) + 1))


@block_function
def scale_counts(block: Block, scales: np.ndarray) -> Block:
    return Block(block.first, add_rows([replace(block.counts, width=len(scales))], [scales]))


def _changed(chain: Chain, change: Update, origins: np.ndarray, **fields: Any) -> Chain:
    rows = change(Block(0, chain.model.rows)).counts
    return Chain(replace(chain.model, rows=rows, **fields), origins, pending=(*chain.pending, change))


def move_topics(chain: Chain, places: np.ndarray, pinned: ArrayLike = ()) -> Chain:
    """Topic k becomes `places[k]`, or is dropped for -1.

    Topics with one place are merged. The result has the origin of the pinned one, or else of the largest with one.
    """
    model, n_topics, kept = chain.model, places.max() + 1, places >= 0
    alpha, totals = np.bincount(places[kept], model.alpha[kept], n_topics), np.zeros(n_topics, np.int64)
    np.add.at(totals, places[kept], model.totals[kept])
    order = np.lexsort((model.totals, chain.origins >= 0, np.isin(np.arange(len(places)), pinned)))
    origins = np.full(n_topics, -1)
    for topic in order[kept[order]]:
        origins[places[topic]] = chain.origins[topic]
    return _changed(chain, partial(move_counts, places=places), origins, totals=totals, alpha=alpha)


def keep_topics(chain: Chain, topics: np.ndarray) -> Chain:
    """Keep only these topics, in this order."""
    places = np.full(chain.model.n_topics, -1)
    places[topics] = np.arange(len(topics))
    return move_topics(chain, places)


def merge_topics(chain: Chain, costs: np.ndarray, pinned: np.ndarray, most: int, limit: float = np.inf) -> Chain:
    """Merge up to `most` pairs a < b whose cost is under `limit`, the cheapest first, each topic at most once."""
    allowed = np.triu(costs < limit, 1)
    allowed[np.ix_(pinned, pinned)] = False
    pairs = np.argwhere(allowed)[np.argsort(costs[allowed], kind="stable")]
    places, taken = np.arange(len(costs)), set[int]()
    for first, second in map(np.ndarray.tolist, pairs):
        if len(taken) == 2 * most:
            break
        if first not in taken and second not in taken:
            taken |= {first, second}
            places[second] = first
    return move_topics(chain, np.unique(places, return_inverse=True)[1], pinned) if taken else chain


def split_topics(chain: Chain, topics: np.ndarray, seed: int) -> Chain:
    """Split each of these topics into two halves that differ slightly. The second halves are new topics at the end.

    Both halves keep the topic's α. Their totals are estimates until the blocks report them.
    """
    model, topics = chain.model, np.sort(topics)
    factor, new_topics = math.ceil(model.unit / tuning.TOPIC_SPLIT_UNIT), np.zeros(model.n_topics, np.uint16)
    new_topics[topics] = model.n_topics + np.arange(len(topics))
    totals = model.totals * factor // np.where(new_topics > 0, 2, 1)
    return _changed(
        chain,
        partial(split_topic_counts, new_topics=new_topics, factor=factor, seed=seed),
        np.append(chain.origins, np.full(len(topics), -1)),
        totals=np.append(totals, totals[topics]),
        unit=model.unit / factor,
        alpha=np.append(model.alpha, model.alpha[topics]),
    )


def scales_to(totals: np.ndarray, sizes: np.ndarray) -> np.ndarray:
    """What to multiply topics by, to give them sizes in these proportions and the same sum."""
    return sizes / sizes.sum() * totals.sum() / np.maximum(totals, 1)


def scale_topics(chain: Chain, sizes: np.ndarray) -> Chain:
    """Give the topics sizes in these proportions. The totals are estimates until the blocks report them."""
    scales = scales_to(chain.model.totals, sizes)
    totals = np.rint(chain.model.totals * scales).astype(np.int64)
    return _changed(chain, partial(scale_counts, scales=scales), chain.origins, totals=totals)
