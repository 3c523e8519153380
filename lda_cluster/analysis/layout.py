"""Places for topics on a map, with similar ones close together."""

from typing import TYPE_CHECKING

import numpy as np

from lda_cluster.analysis.tuning import MAP_NEIGHBOURS, MAP_STEPS

if TYPE_CHECKING:
    from scipy.sparse import csr_matrix

from lda_cluster.analysis.align import nearest


def lay_out(vectors: csr_matrix) -> np.ndarray:
    """Topics × 2, within ±1, by t-SNE (van der Maaten and Hinton 2008). Time grows with the square of the topics.

    Its affinities come from each topic's nearest others, and its start is fixed, so a model has one map.
    """
    size = vectors.shape[0]
    neighbours, similarities = nearest(vectors, MAP_NEIGHBOURS)
    affinity = np.zeros((size, size), np.float32)
    strengths = similarities.astype(float) ** 4
    np.put_along_axis(affinity, neighbours, strengths / (strengths.sum(axis=1, keepdims=True) + 1e-12), 1)
    affinity = (affinity + affinity.T) / (2 * size) + np.float32(0.1 / size**2)  # the floor holds stray topics near
    affinity /= affinity.sum()

    places = np.random.default_rng(0).normal(0, 0.01, (size, 2)).astype(np.float32)
    velocity = np.zeros_like(places)
    for step in range(MAP_STEPS):
        squares, ones = (places**2).sum(axis=1), np.ones(size, np.float32)
        # 1 / (1 + squared distance), as one product
        closeness = np.column_stack([places, squares + 1, ones]) @ np.vstack([-2 * places.T, ones, squares])
        np.reciprocal(closeness, out=closeness)
        exaggeration = 4 if step < MAP_STEPS // 4 else 1
        forces = closeness * np.float32(-1 / (exaggeration * max(closeness.sum() - size, 1e-6)))
        forces += affinity
        forces *= closeness
        pulls = forces @ np.column_stack([places, ones])
        velocity = 0.8 * velocity + size * 0.6 * (pulls[:, :2] - pulls[:, 2:] * places)
        places += velocity
    centred = places - (places.max(axis=0) + places.min(axis=0)) / 2
    return (centred / np.maximum(np.abs(centred).max(axis=0), 1e-9)).astype(float)
