"""Least squares for all topics at once, with errors that allow for unequal variances and for clusters.

The errors are the sandwich estimator's. Each cluster's score is scaled up by what its own fit has taken from it, which
is HC2 for single documents and CR2 (Bell and McCaffrey 2002) for clusters that lie within one group. The degrees of
freedom are Satterthwaite's, so intervals from few or unequal clusters are wider.
"""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import reduce
from itertools import pairwise
from typing import NamedTuple

import numpy as np
from scipy.sparse import csr_matrix
from scipy.special import stdtrit

from lda_cluster.analysis.fitting import ordered_map
from lda_cluster.analysis.tuning import LEAST_KNOWN_SHARE, SPARSE_SHARE
from lda_cluster.errors import InputError

CONFIDENCE = 0.95
CHUNK_CELLS = 1 << 20  # rows × the wider of the topics and the terms
ROUNDING = 1e-8  # as a share of the largest value beside it
LEAST_KEPT_SHARE = 1e-5  # of a cluster's variance in its residuals, below which that is only rounding


@dataclass(frozen=True, eq=False)
class Regression:
    predictors: csr_matrix  # rows × coefficients
    contrasts: np.ndarray  # terms × coefficients
    documents: np.ndarray  # by row
    weights: np.ndarray  # by row
    clusters: np.ndarray | None  # by row, rising; None where each row is its own


@dataclass(frozen=True, eq=False)
class Estimates:
    """Terms × topics. The errors of a term that rests on a single cluster are NaN."""

    values: np.ndarray
    errors: np.ndarray
    margins: np.ndarray  # half of each interval
    degrees_of_freedom: np.ndarray  # by term


def _chunks(regression: Regression, width: int) -> Iterator[slice]:
    """Of whole clusters."""
    length, clusters = len(regression.documents), regression.clusters
    starts = np.arange(0, length, max(1, CHUNK_CELLS // width))
    starts = starts if clusters is None else np.unique(clusters.searchsorted(clusters[starts]))
    return (slice(start, stop) for start, stop in pairwise([*starts.tolist(), length]))


def _without_rounding(matrix: np.ndarray) -> csr_matrix:
    return csr_matrix(np.where(np.abs(matrix) > ROUNDING**1.5 * np.abs(matrix).max(axis=0), matrix, 0))


def _scales(kept_shares: np.ndarray) -> np.ndarray:
    """0 for a cluster that is fitted exactly, since its residuals say nothing of its variance."""
    return np.divide(1, kept_shares, out=np.zeros(kept_shares.shape), where=kept_shares > LEAST_KEPT_SHARE)


class _Sums(NamedTuple):
    """Over clusters, for each term. A cluster's size is its part of the term's variance, if all errors were alike."""

    variances: np.ndarray  # terms × topics
    sizes: np.ndarray
    known_sizes: np.ndarray  # of the clusters that are not fitted exactly
    squared_sizes: np.ndarray

    def plus(self, other: _Sums) -> _Sums:
        return _Sums(*map(np.add, self, other, strict=True))


def _document_sums(x: csr_matrix, inverse: np.ndarray, influence: np.ndarray, residuals: np.ndarray) -> _Sums:
    sizes, scales = (x @ influence) ** 2, _scales(1 - np.asarray(x.multiply(x @ inverse).sum(axis=1)).ravel())
    scaled = sizes * scales[:, None]
    # Without controls, a document has a part in only the terms of its own group.
    by_term = csr_matrix(scaled).T if np.count_nonzero(scaled) < SPARSE_SHARE * scaled.size else scaled.T
    squared_sizes = np.einsum("ij,ij->j", sizes, scaled)
    return _Sums(by_term @ np.square(residuals, out=residuals), sizes.sum(axis=0), (scales > 0) @ sizes, squared_sizes)


def _cluster_sums(
    x: csr_matrix, inverse: np.ndarray, influence: np.ndarray, residuals: np.ndarray, clusters: np.ndarray
) -> _Sums:
    n_terms, parts = influence.shape[1], (x @ csr_matrix(influence)).tocsc()
    terms = np.repeat(np.arange(n_terms), np.diff(parts.indptr))
    # A row for each term and each cluster that has a part in it.
    pairs = terms * (clusters[-1] + 1) + clusters[parts.indices]
    starts = np.flatnonzero(np.diff(pairs, prepend=-1))
    by_pair = csr_matrix((parts.data, parts.indices, np.append(starts, len(pairs))), (len(starts), x.shape[0]))
    terms, sizes, moved = terms[starts], np.add.reduceat(parts.data**2, starts), by_pair @ x
    scales = _scales(1 - np.asarray(moved.multiply(moved @ _without_rounding(inverse)).sum(axis=1)).ravel() / sizes)
    by_term = csr_matrix((scales, (terms, np.arange(len(terms)))), (n_terms, len(terms)))
    totals = (np.bincount(terms, values, n_terms) for values in (sizes, sizes * (scales > 0), sizes**2 * scales))
    return _Sums(by_term @ (by_pair @ residuals) ** 2, *totals)


def estimate(regression: Regression, sums: np.ndarray, tokens: np.ndarray, threads: int | None = None) -> Estimates:
    """A document's shares are its row of `sums` divided by its `tokens`."""
    roots, contrasts = np.sqrt(regression.weights), regression.contrasts
    x = csr_matrix(regression.predictors.multiply(roots[:, None]))
    squares = (x.T @ x).toarray()
    norms = np.outer(*[np.sqrt(squares.diagonal()).clip(min=ROUNDING)] * 2)
    inverse = np.linalg.pinv(squares / norms, hermitian=True, rtol=ROUNDING**1.25) / norms
    if not np.allclose(contrasts @ inverse @ squares, contrasts, atol=1e-4):
        raise InputError("A --control settles a document's group or period, so their effects cannot be told apart.")

    def shares(rows: slice) -> np.ndarray:
        documents = regression.documents[rows]
        return sums[documents] * (roots[rows] / tokens[documents])[:, None]

    def sums_of(rows: slice) -> _Sums:
        residuals = shares(rows)
        residuals -= x[rows] @ coefficients
        if regression.clusters is None:
            return _document_sums(x[rows], inverse, influence, residuals)
        return _cluster_sums(x[rows], inverse, influence, residuals, regression.clusters[rows])

    chunks = list(_chunks(regression, max(sums.shape[1], *contrasts.shape)))
    coefficients = inverse @ sum(ordered_map(lambda rows: x[rows].T @ shares(rows), chunks, threads))
    influence = _without_rounding(inverse @ contrasts.T).toarray()
    total = reduce(_Sums.plus, ordered_map(sums_of, chunks, threads))
    known = total.known_sizes / total.sizes
    known[known < LEAST_KNOWN_SHARE] = np.nan
    freedom = ((known * total.sizes) ** 2 / total.squared_sizes).clip(min=1)
    errors = np.sqrt(total.variances / known[:, None])
    margins = errors * stdtrit(freedom, (1 + CONFIDENCE) / 2)[:, None]
    return Estimates(contrasts @ coefficients, errors, margins, freedom)
