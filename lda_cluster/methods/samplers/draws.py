"""Drawing Φ from a sampler's counts, for the next sweep to read. Each returns the model that goes with the draw."""

import math
from dataclasses import replace
from functools import partial

import numpy as np

from lda_cluster.core.blocks import Block
from lda_cluster.core.model import Model
from lda_cluster.core.rows import Rows, add_rows
from lda_cluster.kernels import draws
from lda_cluster.methods import tuning
from lda_cluster.methods.hashing import stream
from lda_cluster.methods.stage import Iteration
from lda_cluster.methods.step import Step, Update, block_function
from lda_cluster.methods.updates import report_totals

FINEST_UNIT = 2.0**-30  # of a draw


@block_function
def draw_poisson(block: Block, width: int, eta: float, seed: int) -> Block:
    arrays = draws.poisson_rows(block.counts, first_word=block.first, width=width, eta=eta, seed=seed)
    return replace(block, drawn=Rows(*arrays, width))


@block_function
def draw_gamma(block: Block, width: int, eta: float, seed: int, unit: float) -> Block:
    arrays = draws.gamma_rows(block.counts, first_word=block.first, width=width, eta=eta, seed=seed, unit=unit)
    return replace(block, drawn=Rows(*arrays, width))


@block_function
def draw_normalised(block: Block, topics: np.ndarray, n_words: int, eta: float, seed: int) -> Block:
    """These empty topics are drawn again over all words, and each block keeps its part."""
    rows, random = block.drawn, np.random.default_rng(seed)
    assert rows is not None
    parts = [replace(rows, counts=np.where(np.isin(rows.topics, topics), 0, rows.counts))]
    shares = (random.dirichlet(np.full(n_words, eta))[block.first : block.stop] for _ in topics)
    drawn = [np.rint(values / FINEST_UNIT).astype(np.int64) for values in shares]
    words = [np.flatnonzero(counts) for counts in drawn]
    counts = np.concatenate([counts[kept] for counts, kept in zip(drawn, words, strict=True)])
    owners = np.repeat(topics, list(map(len, words)))
    parts.append(Rows.from_entries(np.concatenate(words), owners, counts, (len(rows), rows.width)))
    return replace(block, drawn=add_rows(parts))


def _drawn(model: Model, iteration: Iteration, updates: list[Update], unit: float) -> Model:
    step = Step(updates=tuple(updates), reports=(partial(report_totals, table="drawn"),))
    return replace(model, totals=iteration.run(step, model).sums["drawn_totals"], unit=unit, eta=0.0)


def draw_polya_urn(model: Model, iteration: Iteration) -> Model:
    """Poisson(count + η) in each cell (Terenin et al. 2019)."""
    draw = partial(draw_poisson, width=model.n_topics, eta=model.eta, seed=stream(iteration.seed, "topics"))
    return _drawn(model, iteration, [draw], 1.0)


def draw_dirichlet(model: Model, iteration: Iteration) -> Model:
    """Gamma(count + η) in each cell (Magnusson et al. 2018), rounded far below what a float32 draw can tell."""
    eta, n_words = model.eta, model.n_words
    # The sum of all draws must fit 63 bits.
    unit = max(FINEST_UNIT, 2.0 ** (math.ceil(math.log2(model.topic_tokens.sum() + n_words * eta + 1)) - 60))
    updates = [partial(draw_gamma, width=model.n_topics, eta=eta, seed=stream(iteration.seed, "topics"), unit=unit)]
    if len(empty := np.flatnonzero(model.totals == 0)) and n_words * eta < tuning.LEAST_PRIOR_MASS:
        updates.append(
            partial(draw_normalised, topics=empty, n_words=n_words, eta=eta, seed=stream(iteration.seed, "empty"))
        )
    return _drawn(model, iteration, updates, unit)
