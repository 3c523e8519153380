"""lda-c's model files: PREFIX.other, PREFIX.beta and PREFIX.gamma."""

from collections.abc import Iterable
from itertools import batched
from pathlib import Path

import numpy as np

from lda_cluster.errors import InputError
from lda_cluster.paths import is_file
from lda_cluster.store.tuning import GAMMA_LINES

LOG_OF_ZERO = -100.0


def is_ldac_model(prefix: Path) -> bool:
    return is_file(f"{prefix}.beta")


def read_ldac_model(prefix: Path) -> tuple[np.ndarray, float]:
    """Topics × words with rows that sum to 1, and α."""
    path = Path(f"{prefix}.other")
    try:
        words = path.read_text("utf-8-sig").split()
        fields = dict(zip(words[::2], words[1::2], strict=True))
        shape, alpha = (int(fields["num_topics"]), int(fields["num_terms"])), float(fields["alpha"])
        if not 0 < alpha < np.inf:
            raise ValueError(f"alpha is {alpha}")
        path = Path(f"{prefix}.beta")
        log_topics = np.loadtxt(path, ndmin=2, encoding="utf-8-sig")
    except (OSError, ValueError, KeyError) as error:
        reason = f"it lacks {error}" if isinstance(error, KeyError) else error
        raise InputError(f"{path} cannot be read as part of an lda-c model: {reason}.") from error
    if log_topics.shape != shape or not np.isfinite(log_topics.max(axis=1)).all():
        raise InputError(f"{path} must hold {shape[0]} lines of {shape[1]} logarithms, as its .other file says.")
    topics = np.exp(log_topics - log_topics.max(axis=1, keepdims=True))
    return topics / topics.sum(axis=1, keepdims=True), alpha


def write_ldac_model(prefix: Path, topics: Iterable[np.ndarray], alpha: float) -> None:
    """`topics` yields each topic's probability of every word."""
    n_topics = n_words = 0
    with Path(f"{prefix}.beta").open("w") as file:
        for row in topics:
            # Most of a row is one smoothed value, which is formatted once.
            values, places = np.unique(row, return_inverse=True)
            logs = np.log(values, out=np.full(len(values), LOG_OF_ZERO), where=values > 0)
            file.write("".join(np.array([f" {value:.10f}" for value in logs.tolist()], object)[places]) + "\n")
            n_topics, n_words = n_topics + 1, len(row)
    Path(f"{prefix}.other").write_text(f"num_topics {n_topics}\nnum_terms {n_words}\nalpha {alpha:.10f}\n")


def read_ldac_sizes(prefix: Path, n_topics: int, alpha: float) -> tuple[np.ndarray, int] | None:
    """Each topic's tokens and the number of documents, if there is a PREFIX.gamma."""
    if not is_file(path := Path(f"{prefix}.gamma")) or not path.stat().st_size:
        return None
    sums, documents = np.zeros(n_topics), 0
    try:
        with path.open(encoding="utf-8-sig") as file:
            for lines in batched(filter(str.strip, file), GAMMA_LINES, strict=False):
                gamma = np.loadtxt(lines, ndmin=2)
                if gamma.shape[1] != n_topics or not np.isfinite(gamma).all():
                    raise ValueError(f"each line must hold {n_topics} numbers")
                sums, documents = sums + gamma.sum(axis=0), documents + len(gamma)
    except ValueError as error:
        raise InputError(f"{path} cannot be read as part of an lda-c model: {error}.") from error
    # γ is α plus the document's tokens. A topic that has none keeps one, and so its words.
    return np.maximum(sums - documents * alpha, 1), documents
