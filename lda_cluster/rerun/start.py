"""The model that a rerun starts from: the published one, in the new words, with a topic for each new theme."""

from collections.abc import Iterable
from dataclasses import replace

import numpy as np

from lda_cluster.analysis.align import similarity
from lda_cluster.methods.hdp import max_topics
from lda_cluster.methods.merging import ward_costs
from lda_cluster.methods.registry import method_of
from lda_cluster.methods.regroup import merge
from lda_cluster.methods.settings import Settings
from lda_cluster.rerun.themes import Theme
from lda_cluster.store.chain import Chain
from lda_cluster.store.model import Model
from lda_cluster.store.rows import Rows, add_rows
from lda_cluster.store.trained import TrainedModel
from lda_cluster.training.origin import last_model

LEAST_THEME = 0.1  # of the mean topic's tokens
HOSTED = 0.35  # of the share that a theme gives to its new words
ALIKE = 0.6  # Bhattacharyya coefficient
MOST_REPLACED = 0.1  # of the topics, in one rerun
SAME_THEME = 0.4  # similarity
LEAST_TOKENS = 100  # in the mean topic; with fewer, similarity is noise


def with_themes(start: TrainedModel, themes: Iterable[Theme], settings: Settings) -> TrainedModel:
    """Under fixed K, room is made by merging the pairs of topics that cost least. The smaller one ends."""
    model, grows = start.model, method_of(settings).learns_topics
    chain = Chain.starting_from(model)
    protected = np.isin(start.topic_ids, list(start.seeded.values()))
    fresh = []
    for theme in themes:
        if (host := _host(model, theme)) is not None:
            protected[host] = True
        elif theme.tokens.sum() >= LEAST_THEME * model.topic_tokens.mean():
            fresh.append(theme)
    fresh.sort(key=lambda theme: -theme.tokens.sum())
    room = max_topics(settings) - model.n_topics if grows else int((~protected).sum()) // 2
    born = min(len(fresh), room, max(1, round(MOST_REPLACED * model.n_topics)))
    if born <= 0:
        return start
    if not grows:
        costs = np.where(protected | protected[:, None], np.inf, ward_costs(model, model.topic_tokens + 1))
        chain = merge(chain, costs, np.flatnonzero(protected), born)
    for theme in fresh[:born]:
        chain = _with_topic(chain, theme.tokens)
    if not grows and len(set(model.alpha.tolist())) == 1:
        chain = replace(chain, model=replace(chain.model, alpha=model.alpha))
    return last_model(start, chain)


def _host(model: Model, theme: Theme) -> int | None:
    """The topic that is already about the theme: it is full of the new words, or much like the theme without them."""
    shares, sizes = theme.tokens / theme.tokens.sum(), np.maximum(model.totals, 1)
    filled = model.rows.take(theme.words).column_sums() / sizes
    if filled.max() >= HOSTED * shares[theme.words].sum():
        return int(filled.argmax())
    own = np.flatnonzero(shares)
    rows = model.rows.take(own)
    alike = np.bincount(rows.topics, np.sqrt(rows.counts / sizes[rows.topics] * shares[own][rows.row_indices()]), 1)
    return int(alike.argmax()) if alike.max() >= ALIKE else None


def _with_topic(chain: Chain, tokens: np.ndarray) -> Chain:
    model, width = chain.model, chain.model.n_topics + 1
    counts = np.rint(tokens / model.unit)
    words = np.flatnonzero(counts)
    column = Rows.from_entries(words, np.full(len(words), width - 1), counts[words], (model.n_words, width))
    rows = add_rows([replace(model.rows, width=width), column])
    model = Model.of(rows, model.unit, np.append(model.alpha, np.median(model.alpha)), model.eta)
    return replace(chain, model=model, origins=np.append(chain.origins, -1))


def retire_strays(start: TrainedModel, trained: TrainedModel) -> TrainedModel:
    """A topic that training has turned to another theme gives up its id and label."""
    if start.model.topic_tokens.mean() < LEAST_TOKENS:
        return trained
    _, before, after = np.intersect1d(start.topic_ids, trained.topic_ids, return_indices=True)
    strayed = similarity(start, trained)[before, after] < SAME_THEME
    strayed &= (trained.model.topic_tokens[after] >= 1) & ~np.isin(trained.topic_ids[after], [*trained.seeded.values()])
    origins = np.arange(trained.model.n_topics)
    origins[after[strayed]] = -1
    return last_model(trained, Chain(trained.model, origins))
