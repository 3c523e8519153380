"""Learning α, the documents' Dirichlet prior."""

import numpy as np

from lda_cluster.methods import tuning
from lda_cluster.methods.special import digamma, trigamma


def newton_alpha(alpha: np.ndarray, mean_log_theta: np.ndarray, mode: str) -> np.ndarray:
    """The α that best explains the documents' mean E[log θ] (Blei, Ng and Jordan 2003, appendices A.2 and A.4.2)."""
    if mode == "fixed" or len(alpha) == 1:
        return alpha
    if mode == "symmetric":
        alpha, mean_log_theta = np.full_like(alpha, alpha.mean()), np.full_like(alpha, mean_log_theta.mean())
    for _ in range(tuning.NEWTON_STEPS):
        gradient = digamma(alpha.sum()) - digamma(alpha) + mean_log_theta
        # The Hessian is this diagonal plus a constant, so it is inverted in O(K).
        diagonal, constant = -trigamma(alpha), trigamma(alpha.sum())
        step = (gradient - (gradient / diagonal).sum() / (1 / constant + (1 / diagonal).sum())) / diagonal
        previous, stepped = alpha, np.maximum(alpha - step, alpha / tuning.NEWTON_LARGEST_FALL)
        alpha = stepped.clip(tuning.SMALLEST_ALPHA, tuning.LARGEST_ALPHA)
        if np.abs(alpha / previous - 1).max() < tuning.NEWTON_TOLERANCE:
            break
    return alpha
