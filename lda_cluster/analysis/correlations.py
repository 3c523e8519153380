"""Which topics occur in the same documents."""

from pathlib import Path

import numpy as np

from lda_cluster.analysis.infer import Inference
from lda_cluster.analysis.spreadsheet import check_csv_path, write_csv
from lda_cluster.analysis.topics import names_of, require_few_topics
from lda_cluster.cluster.placement import Placement
from lda_cluster.store.corpus import Corpus
from lda_cluster.store.trained import TrainedModel

HEADING = ("topic", "label", "other_topic", "other_label", "correlation")


def correlations(
    trained: TrainedModel, corpus: Corpus, out: Path | None = None, threads: int | None = None
) -> np.ndarray:
    """Pearson's, of the proportions of the documents that have tokens. A topic that never varies has 0."""
    require_few_topics(trained, "Correlations")
    if out:
        check_csv_path(out, "a table of correlations", HEADING, "--correlations")
    n_topics, documents = trained.model.n_topics, 0
    sums, products = np.zeros(n_topics), np.zeros((n_topics, n_topics))
    for batch in Inference(trained, corpus, placement=Placement(threads=threads)):
        proportions = batch.proportions[batch.tokens > 0].astype(float)
        documents += len(proportions)
        sums += proportions.sum(axis=0)
        products += proportions.T @ proportions
    covariances = products - np.outer(sums, sums) / documents
    deviations = np.sqrt(covariances.diagonal().clip(min=0))
    scales = np.outer(deviations, deviations)
    table = np.divide(covariances, scales, out=np.zeros_like(scales), where=scales > 1e-12 * documents).clip(-1, 1)
    if out:
        _write(out, trained, table)
    return table


def _write(out: Path, trained: TrainedModel, table: np.ndarray) -> None:
    """Each pair once, the most correlated first."""
    topics = list(zip(trained.topic_ids.tolist(), names_of(trained), strict=True))
    pairs = np.column_stack(np.triu_indices(len(table), 1))
    pairs = pairs[np.argsort(-table[*pairs.T], kind="stable")].tolist()
    write_csv(out, HEADING, [(*topics[a], *topics[b], float(table[a, b])) for a, b in pairs])
