"""Splitting, merging and moving a chain's topics. The tokens follow at the start of their next sweep."""

from dataclasses import replace

import numpy as np

from lda_cluster.store.chain import Chain
from lda_cluster.store.model import Model
from lda_cluster.store.rows import Rows, add_rows


def regroup(chain: Chain, targets: np.ndarray, n_topics: int) -> Chain:
    """Half of topic k goes to each of `targets[k]`.

    A new topic keeps the origin of the largest that names it first.
    """
    model, rows = chain.model, chain.model.rows
    # Adding puts each row's topics back in order.
    halves = [Rows(rows.offsets, half.astype(np.uint16)[rows.topics], rows.counts, n_topics) for half in targets.T]
    alpha = np.bincount(targets.ravel(), np.repeat(model.alpha / 2, 2), n_topics)
    origins = np.full(n_topics, -1)
    for topic in np.lexsort((model.totals, chain.origins >= 0)):
        origins[targets[topic, 0]] = chain.origins[topic]
    relabel = targets if chain.relabel is None else np.stack([targets[chain.relabel[:, i], i] for i in (0, 1)], axis=1)
    if (targets[:, 0] == targets[:, 1]).all():
        model = Model.of(add_rows(halves[:1], [1]), model.unit, alpha, model.eta)
    else:
        model = Model.of(add_rows(halves), model.unit / 2, alpha, model.eta)
    return replace(chain, model=model, origins=origins, relabel=relabel if chain.has_assignments else None)


def move(chain: Chain, places: np.ndarray, n_topics: int) -> Chain:
    """Topic k becomes `places[k]`. Topics with one place are merged."""
    return regroup(chain, np.stack([places, places], axis=1), n_topics)


def split(chain: Chain, topics: np.ndarray) -> Chain:
    """Each of these gets a twin at the end. Their documents are dealt between the two, and sampling parts them."""
    n_topics = chain.model.n_topics
    targets = np.stack([np.arange(n_topics)] * 2, axis=1)
    targets[topics, 1] = n_topics + np.arange(len(topics))
    return regroup(chain, targets, n_topics + len(topics))
