"""Splitting, merging and moving a chain's topics. Its tokens then need their topics afresh."""

from dataclasses import replace

import numpy as np
from numpy.typing import ArrayLike

from lda_cluster.store.chain import Chain
from lda_cluster.store.model import Model
from lda_cluster.store.rows import Rows, add_rows

SPLIT_NOISE = 0.15  # a twin gets a half of each count, give or take this


def move(chain: Chain, places: np.ndarray, pinned: ArrayLike = ()) -> Chain:
    """Topic k becomes `places[k]`, or is dropped for -1.

    Topics with one place are merged. They are then known as the pinned one, or else the largest that has an origin.
    """
    model, rows, n_topics = chain.model, chain.model.rows, places.max() + 1
    kept = places >= 0
    moved = Rows(rows.offsets, places.clip(0).astype(np.uint16)[rows.topics], rows.counts * kept[rows.topics], n_topics)
    alpha = np.bincount(places[kept], model.alpha[kept], n_topics)
    order = np.lexsort((model.totals, chain.origins >= 0, np.isin(np.arange(len(places)), pinned)))
    origins = np.full(n_topics, -1)
    for topic in order[kept[order]]:
        origins[places[topic]] = chain.origins[topic]
    return Chain(Model.of(_tidied(moved), model.unit, alpha, model.eta), origins)


def keep(chain: Chain, topics: np.ndarray) -> Chain:
    """Only these topics, in this order."""
    places = np.full(chain.model.n_topics, -1)
    places[topics] = np.arange(len(topics))
    return move(chain, places)


def merge(chain: Chain, costs: np.ndarray, pinned: np.ndarray, most: int, limit: float = np.inf) -> Chain:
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
    return move(chain, np.unique(places, return_inverse=True)[1], pinned) if taken else chain


def split(chain: Chain, topics: np.ndarray, seed: int) -> Chain:
    """Each of these gets a twin at the end, different enough for EM to part them. Both keep its α."""
    model, n_topics = chain.model, chain.model.n_topics
    unit, width = min(model.unit, 2.0**-8), n_topics + len(topics)
    twins = np.zeros(n_topics, np.uint16)
    twins[topics] = np.arange(n_topics, width)
    rows = replace(model.rows, counts=model.rows.counts * round(model.unit / unit), width=width)
    shares = np.random.default_rng(seed).uniform(0.5 - SPLIT_NOISE, 0.5 + SPLIT_NOISE, len(rows.counts))
    given = (rows.counts * shares * (twins[rows.topics] > 0)).astype(np.int64)
    parted = add_rows(
        [replace(rows, counts=rows.counts - given), replace(rows, topics=twins[rows.topics], counts=given)]
    )
    alpha, origins = np.append(model.alpha, model.alpha[topics]), np.append(chain.origins, np.full(len(topics), -1))
    return Chain(Model.of(parted, unit, alpha, model.eta), origins)


def _tidied(rows: Rows) -> Rows:
    """Adding puts each row's topics in order, joins repeats and drops zeros."""
    return add_rows([rows, Rows.empty(len(rows), rows.width)])
