import numpy as np

from lda_cluster.core.documents import Documents
from lda_cluster.core.model import Model

def count_together(documents: Documents, slot_of: np.ndarray, n_slots: int, pairs: np.ndarray) -> np.ndarray: ...
def hide_half(offsets: np.ndarray, counts: np.ndarray, seeds: np.ndarray) -> np.ndarray: ...
def log_likelihoods(
    offsets: np.ndarray, words: np.ndarray, counts: np.ndarray, weights: np.ndarray, model: Model
) -> np.ndarray: ...
