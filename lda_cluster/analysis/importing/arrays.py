"""Models that are a bare table of topics × words: NumPy's and lda-c's."""

import json
from dataclasses import replace
from pathlib import Path

import numpy as np

from lda_cluster.analysis.importing.foreign import Foreign, from_probabilities, from_smoothed_counts, require_weights
from lda_cluster.core.rows import Rows
from lda_cluster.errors import InputError
from lda_cluster.ingest.source import read_lines
from lda_cluster.paths import is_file
from lda_cluster.store import npy
from lda_cluster.store.ldac import read_ldac_model, read_ldac_sizes

# Probabilities in float32, or rounded to a few digits, sum to 1 within this.
SUM_WITHIN = 0.01


def read_ldac(prefix: Path) -> Foreign:
    topics, alpha = read_ldac_model(prefix)
    require_weights(f"{prefix}.beta", topics)
    tokens, documents = read_ldac_sizes(prefix, len(topics), alpha) or (None, None)
    return replace(from_probabilities("lda-c", topics, tokens), alpha=np.full(len(topics), alpha), documents=documents)


def _load(path: Path, dimensions: int) -> np.ndarray:
    try:
        with path.open("rb") as file:
            array = np.lib.format.read_array(file, allow_pickle=False)
    except (ValueError, FileNotFoundError) as error:
        raise InputError(f"{path} cannot be read as an array of numbers: {str(error).rstrip('.')}.") from error
    if array.dtype.kind not in "iuf" or array.ndim != dimensions:
        wanted = "a table of numbers, topics × words" if dimensions == 2 else "a number for each topic"
        raise InputError(f"{path} must hold {wanted}, and holds {array.dtype} of shape {array.shape}.")
    return array


def _by_topic(path: Path, n_topics: int) -> np.ndarray:
    if len(values := _load(path, 1)) != n_topics:
        raise InputError(f"{path} has {len(values):,} values, and {npy.TOPICS} beside it {n_topics:,} topics.")
    return values


def read_npy(path: Path) -> Foreign:
    weights = _load(path, 2).astype(float, copy=False)
    if len(weights) > weights.shape[1]:
        shape = "{:,} rows and {:,} columns".format(*weights.shape)
        raise InputError(f"{path} has {shape}. Topics must be rows and words columns: transpose it.")
    require_weights(str(path), weights)
    sums = weights.sum(axis=1)
    if np.allclose(sums, 1, atol=SUM_WITHIN):
        foreign = from_probabilities("NumPy probabilities", weights / sums[:, None])
    elif sums.max() > 1 + SUM_WITHIN:
        foreign = from_smoothed_counts("NumPy counts", weights)
    else:
        raise InputError(
            f"{path} holds neither counts nor probabilities: a row sums to {sums.min():.3g}. "
            'From gensim, save the topics with: numpy.save("topics.npy", model.get_topics())'
        )
    is_own = path.name == npy.TOPICS and is_file(path.with_name(npy.TOPIC_IDS))
    return _with_own_files(foreign, weights, path.parent) if is_own else foreign


def _with_own_files(foreign: Foreign, topics: np.ndarray, folder: Path) -> Foreign:
    """What `export --format npy` writes beside the topics."""
    ids = _by_topic(folder / npy.TOPIC_IDS, len(topics))
    if ids.dtype.kind == "f" or ids.min() < 0 or len(set(ids.tolist())) < len(ids):
        raise InputError(f"{folder / npy.TOPIC_IDS} must hold distinct whole numbers, from 0 up.")
    alpha = _by_topic(folder / npy.ALPHA, len(topics))
    foreign = replace(foreign, topic_ids=ids.astype(np.int64), alpha=alpha, labels=_labels(folder / npy.LABELS))
    if not is_file(folder / npy.DESCRIPTION):  # earlier releases wrote none
        return foreign
    own = npy.Description.read(folder)
    terms = read_lines(folder / (npy.TERMS if is_file(folder / npy.TERMS) else npy.SPELLINGS), "utf-8")
    if (len(own.topic_tokens), len(terms)) != topics.shape:
        raise InputError(f"The files in {folder} are not of one model. Export it again, or move {npy.TOPICS} out.")
    tokens = np.array(own.topic_tokens)[:, None]
    counts = np.rint((topics * (tokens + len(terms) * own.eta) - own.eta).clip(min=0) / own.unit)
    whole = replace(foreign, rows=Rows.from_dense(counts.T), unit=own.unit, eta=own.eta, has_sizes=True)
    return replace(whole, format="ldacluster's NumPy export", terms=terms, preprocessing=own.preprocessing)


def _labels(path: Path) -> dict[int, str]:
    try:
        return {int(id_): str(label) for id_, label in json.loads(path.read_bytes()).items()} if is_file(path) else {}
    except (ValueError, AttributeError) as error:
        raise InputError(f'{path} must hold labels by topic id, such as {{"7": "Eyes"}}.') from error
