"""Each topic's best documents."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass

import numpy as np

from lda_cluster.analysis.fitting import fit_each
from lda_cluster.analysis.matched import Piece, model_rows, pieces
from lda_cluster.analysis.tuning import SHORTEST_RANKED_SHARE, SHORTEST_RANKED_TOKENS
from lda_cluster.progress import progress
from lda_cluster.store.corpus import Corpus
from lda_cluster.store.trained import TrainedModel

ENTRY = np.dtype([("topic", "i4"), ("proportion", "f4"), ("key", "u8"), ("shard", "i4"), ("row", "i8")])


@dataclass(frozen=True)
class BestDocument:
    id: str
    proportion: float
    excerpt: str


def shortest_ranked(corpus: Corpus) -> float:
    return min(SHORTEST_RANKED_TOKENS, SHORTEST_RANKED_SHARE * corpus.manifest.tokens / corpus.manifest.documents)


def fit_pieces(
    trained: TrainedModel, work: Iterable[Piece], threads: int | None = None
) -> Iterator[tuple[Piece, np.ndarray, np.ndarray]]:
    """As `fit_each`, with a display of the progress."""
    with progress("Inferring", "documents") as advance:
        for result in fit_each(trained, work, threads):
            advance(len(result[1]))
            yield result


class Ranking:
    """Keeps `count` documents a topic: those with the highest proportion, and the earliest among equals."""

    def __init__(self, trained: TrainedModel, corpus: Corpus, count: int) -> None:
        self.corpus, self.count = corpus, count
        self.shortest = shortest_ranked(corpus)
        alpha = trained.model.alpha
        # To start with, the prior's share: what a document without any of the topic's words stays below.
        self.bars = (alpha / alpha.sum()).astype(np.float32)
        self.entries = np.empty(0, ENTRY)

    def add(self, piece: Piece, tokens: np.ndarray, proportions: np.ndarray) -> None:
        documents, topics = np.divmod(np.flatnonzero(proportions >= self.bars), len(self.bars))
        long_enough = tokens[documents] >= self.shortest
        documents, topics = documents[long_enough], topics[long_enough]
        if not self.count or not len(topics):
            return
        new = np.empty(len(topics), ENTRY)
        new["topic"], new["proportion"] = topics, proportions[documents, topics]
        new["key"], new["shard"], new["row"] = piece.documents.keys[documents], piece.shard, piece.rows[documents]
        entries = np.concatenate([self.entries, new])
        entries = entries[np.lexsort((entries["key"], -entries["proportion"], entries["topic"]))]
        ranks = np.arange(len(entries)) - np.searchsorted(entries["topic"], entries["topic"])
        self.entries, last = entries[ranks < self.count], entries[ranks == self.count - 1]
        self.bars[last["topic"]] = last["proportion"]

    def places(self) -> list[tuple[int, int]]:
        """The shard and row of each document of `result`, in its order."""
        return list(zip(self.entries["shard"].tolist(), self.entries["row"].tolist(), strict=True))

    def result(self) -> list[list[BestDocument]]:
        """In the order of the model's topics."""
        found: dict[tuple[int, int], tuple[str, str]] = {}
        for index in np.unique(self.entries["shard"]).tolist():
            shard = self.corpus.shard(index)
            ids, excerpts = shard.ids(), shard.excerpts()
            rows = self.entries["row"][self.entries["shard"] == index].tolist()
            found |= {(index, row): (ids[row], excerpts[row]) for row in rows}
        best: list[list[BestDocument]] = [[] for _ in self.bars]
        for topic, proportion, _, index, row in self.entries.tolist():
            id_, excerpt = found[index, row]
            best[topic].append(BestDocument(id_, proportion, excerpt))
        return best


def best_documents(
    trained: TrainedModel, corpus: Corpus, count: int, threads: int | None = None
) -> dict[int, list[BestDocument]]:
    """By topic id."""
    ranking = Ranking(trained, corpus, count)
    for fitted in fit_pieces(trained, pieces(corpus, model_rows(trained, corpus), trained.model.n_topics), threads):
        ranking.add(*fitted)
    return dict(zip(trained.topic_ids.tolist(), ranking.result(), strict=True))
