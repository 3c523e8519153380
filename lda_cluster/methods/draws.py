"""Drawing Φ from the counts. Each fixed block of words has its own random stream, so threads change nothing."""

import math
from collections.abc import Callable
from dataclasses import replace

import numpy as np

from lda_cluster.kernels import sparse
from lda_cluster.methods.hashing import stream
from lda_cluster.parallel import parallel_map
from lda_cluster.store.model import Model
from lda_cluster.store.rows import Rows, add_rows

BLOCK_WORDS = 8192
# Given a generator and a block's counts in tokens: the draws for those, and the rising cells and draws of the prior.
BlockDraw = Callable[[np.random.Generator, np.ndarray, int], tuple[np.ndarray, np.ndarray, np.ndarray]]


def _draw_rows(model: Model, draw: BlockDraw, seed: int, threads: int) -> Rows:
    """Gamma and Poisson variables add, so the counts and the prior are drawn apart, and both are sparse."""
    rows, width = model.rows, model.n_topics

    def block(first: int) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        offsets = rows.offsets[first : first + BLOCK_WORDS + 1]
        entries, length = slice(offsets[0], offsets[-1]), len(offsets) - 1
        random = np.random.Generator(np.random.SFC64(stream(seed, "topics", first)))
        drawn, cells, extra = draw(random, rows.counts[entries] * model.unit, length * width)
        counted = Rows(offsets - offsets[0], rows.topics[entries], drawn, width)
        prior = Rows(
            np.searchsorted(cells, width * np.arange(length + 1)), (cells % width).astype(np.uint16), extra, width
        )
        return sparse.add([counted, prior], None, 0, length)

    return Rows.stacked(parallel_map(block, range(0, len(rows), BLOCK_WORDS), threads), width)


def _scatter(random: np.random.Generator, rate: float, n_cells: int) -> np.ndarray:
    """The rising cells of a Poisson process with `rate` points in each."""
    gaps = np.cumsum(random.standard_exponential(random.poisson(rate * n_cells) + 1))
    return np.minimum((gaps[:-1] * (n_cells / gaps[-1])).astype(np.int64), n_cells - 1)


def draw_polya_urn(model: Model, seed: int, threads: int) -> Model:
    """Poisson(count + η) in each cell (Terenin et al. 2019)."""

    def draw(
        random: np.random.Generator, counts: np.ndarray, n_cells: int
    ) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        if model.eta > 1:  # more points than cells
            return random.poisson(counts), np.arange(n_cells), random.poisson(model.eta, n_cells)
        cells = _scatter(random, model.eta, n_cells)
        return random.poisson(counts), cells, np.ones(len(cells), np.int64)

    return Model.of(_draw_rows(model, draw, seed, threads), 1.0, model.alpha, eta=0.0)


def draw_dirichlet(model: Model, seed: int, threads: int) -> Model:
    """Gamma(count + η) in each cell (Magnusson et al. 2018), rounded far below what a float32 draw can tell."""
    eta = model.eta
    unit = 2.0 ** max(-30, math.ceil(math.log2(model.topic_tokens.sum() + model.n_words * eta + 1)) - 60)
    # Gamma(η) is Gamma(1 + η) × U^(1/η), and the first factor stays under 50 + 2η. Most U then round to nothing.
    rate = eta * math.log((50 + 2 * eta) / (unit / 2))  # U matters above e^-rate

    def draw(
        random: np.random.Generator, counts: np.ndarray, n_cells: int
    ) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        if rate > 1:
            cells, prior = np.arange(n_cells), random.standard_gamma(eta, n_cells)
        else:
            cells = _scatter(random, rate, n_cells)
            cells = cells[np.diff(cells, prepend=-1) > 0]
            log_u = np.log1p(math.expm1(-rate) * random.random(len(cells)))
            prior = random.standard_gamma(1 + eta, len(cells)) * np.exp(log_u / eta)
        return _in_units(random.standard_gamma(counts), unit), cells, _in_units(prior, unit)

    rows = _draw_rows(model, draw, seed, threads)
    empty = np.flatnonzero(model.totals == 0)
    if len(empty) and model.n_words * eta < 50:
        rows = _redraw(rows, empty, eta, np.random.default_rng(stream(seed, "empty")))
    return Model.of(rows, unit, model.alpha, eta=0.0)


def _in_units(values: np.ndarray, unit: float) -> np.ndarray:
    return (values / unit + 0.5).astype(np.int64)


def _redraw(rows: Rows, topics: np.ndarray, eta: float, random: np.random.Generator) -> Rows:
    """All of an empty topic's Gammas may be too small to keep. These topics are drawn already normalised."""
    parts = [replace(rows, counts=np.where(np.isin(rows.topics, topics), 0, rows.counts))]
    drawn = [_in_units(random.dirichlet(np.full(len(rows), eta)), 2.0**-30) for _ in topics]
    words = [np.flatnonzero(counts) for counts in drawn]
    counts = np.concatenate([counts[kept] for counts, kept in zip(drawn, words, strict=True)])
    owners = np.repeat(topics, list(map(len, words)))
    return add_rows([*parts, Rows.from_entries(np.concatenate(words), owners, counts, (len(rows), rows.width))])
