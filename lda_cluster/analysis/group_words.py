"""How each group of documents speaks of a topic."""

from dataclasses import dataclass

import numpy as np

from lda_cluster.analysis.columns import Columns, rows_of
from lda_cluster.analysis.facets import required_facet
from lda_cluster.analysis.fitting import ordered_map
from lda_cluster.analysis.matched import model_rows, pieces
from lda_cluster.analysis.tuning import GROUP_WORDS_SAMPLE, OWN_WORD_DEVIATIONS, OWN_WORD_TOKENS, WHOLE_TABLE_CELLS
from lda_cluster.analysis.words import largest
from lda_cluster.core.rows import Rows, add_rows
from lda_cluster.errors import InputError
from lda_cluster.kernels import choose_instruction_set, sparse
from lda_cluster.methods.step import Step
from lda_cluster.methods.variational.estep import EStep
from lda_cluster.methods.workspace import ModelRows, Workspace
from lda_cluster.store.corpus import Corpus
from lda_cluster.store.themes import ThemedModel, rows_by_theme, ungrouped
from lda_cluster.store.trained import TrainedModel

UNIT = 2.0**-4  # of a token
ESTEP = {"inner_iterations": 20, "tolerance": 1e-3, "drop_below": 0.01, "unit": UNIT}


@dataclass(frozen=True)
class GroupWords:
    group: str
    tokens: float  # the group's, in the topic
    words: list[str]  # that it uses more than the other groups do, the surest first


def _counts_by_group(trained: TrainedModel, corpus: Corpus, by: str, threads: int | None) -> dict[str, Rows]:
    """Expected tokens by word and topic."""
    model = ungrouped(trained).model
    if model.n_words * model.n_topics > WHOLE_TABLE_CELLS:
        raise InputError(f"--by takes models of up to {WHOLE_TABLE_CELLS:,} words × topics.")
    work = list(pieces(corpus, model_rows(trained, corpus), model.n_topics, at_most=GROUP_WORDS_SAMPLE))
    facet = required_facet(Columns(corpus, rows_of(work))[by])
    if len(facet.labels) < 2:
        raise InputError(f"The column {facet.name!r} has only one value, so there are no groups to compare.")
    firsts = np.cumsum([0, *(len(piece.rows) for piece in work)])
    estep = EStep(Step(options=ESTEP), model, Workspace(choose_instruction_set(), 1), ModelRows.of(model))

    def count(group: str) -> Rows:
        tally, documents = sparse.Tally(model.n_words, model.n_topics, dense_cells=0), facet.documents(group)
        edges = documents.searchsorted(firsts)
        for piece, first, start, stop in zip(work, firsts, edges, edges[1:], strict=False):
            if stop > start:
                estep.run(piece.documents.select(documents[start:stop] - first), {"words": tally}, None)
        rows = Rows(*sparse.drain([tally], 0, tally.blocks), model.n_topics)
        return rows_by_theme(rows, trained.places) if isinstance(trained, ThemedModel) else rows

    return dict(zip(facet.labels, ordered_map(count, facet.labels, threads), strict=True))


def group_words(
    trained: TrainedModel, corpus: Corpus, by: str, words: int = 10, threads: int | None = None
) -> dict[int, list[GroupWords]]:
    """By topic id. A word's score is its excess in the group over the group's share of the topic, in deviations."""
    by_group = _counts_by_group(trained, corpus, by, threads)
    total = add_rows(list(by_group.values()))
    cells = total.row_indices() * total.width + total.topics
    found: dict[int, list[GroupWords]] = {id_: [] for id_ in trained.topic_ids.tolist()}
    for group, rows in by_group.items():
        sizes, own_words = rows.column_sums(), rows.row_indices()
        shares = (sizes / np.maximum(total.column_sums(), 1))[rows.topics]
        own, everyone = (
            rows.counts * UNIT,
            total.counts[cells.searchsorted(own_words * total.width + rows.topics)] * UNIT,
        )
        scores = (own - shares * everyone) / np.sqrt(everyone * shares * (1 - shares) + 1)
        sure = np.flatnonzero((own >= OWN_WORD_TOKENS) & (scores >= OWN_WORD_DEVIATIONS))
        for topic, listed in enumerate(found.values()):
            entries = sure[rows.topics[sure] == topic]
            best = trained.spellings.take(own_words[entries[largest(scores[entries], words)]]).tolist()
            listed.append(GroupWords(group, float(sizes[topic] * UNIT), best))
    return found
