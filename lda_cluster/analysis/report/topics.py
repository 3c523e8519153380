"""What the report says of each topic."""

from collections import defaultdict
from typing import Any

import numpy as np
from xxhash import xxh3_64_hexdigest

from lda_cluster.analysis.align import nearest, profiles
from lda_cluster.analysis.diagnostics import diagnose
from lda_cluster.analysis.layout import lay_out
from lda_cluster.analysis.topics import names_of
from lda_cluster.analysis.tuning import (
    LEAST_SIMILARITY,
    LONGEST_LABEL,
    MAPPED_TOPICS,
    SHOWN_WORDS,
    SIMILAR_TOPICS,
)
from lda_cluster.analysis.words import TopicWords, largest
from lda_cluster.paths import is_file
from lda_cluster.store.corpus import Corpus
from lda_cluster.store.run import Run
from lda_cluster.store.themes import ThemedModel, completed
from lda_cluster.store.trained import TrainedModel


def _words(ranked: TopicWords, topic: int) -> dict[str, Any]:
    words, tokens, rankings = ranked.candidates(topic, SHOWN_WORDS)
    return {
        "rows": words,
        "tokens": tokens.round(2),
        "all_tokens": ranked.word_tokens[words].round(2),
        "probabilities": ranked.probability(topic, tokens).round(7),
        "rankings": rankings,
    }


def _grouping(run: Run, trained: TrainedModel) -> dict[int, dict[str, Any]]:
    """By id: a theme's topics, or a topic's theme."""
    found: dict[int, dict[str, Any]] = defaultdict(dict)
    if isinstance(trained, ThemedModel):
        for name, theme in zip(names_of(trained.ungrouped), trained.places.tolist(), strict=True):
            found[theme].setdefault("members", []).append(name)
    elif is_file(run.themes_path):
        found |= {id_: {"theme": name} for name, ids in completed(run.themes(), trained).items() for id_ in ids}
    return found


def topics_data(run: Run, trained: TrainedModel, corpus: Corpus | None, threads: int | None) -> dict[str, Any]:
    model, ranked, grouping = trained.model, TopicWords(trained.model), _grouping(run, trained)
    quality, vectors = diagnose(trained, corpus, threads=threads), profiles(ranked)
    mapped = np.sort(largest(model.topic_tokens, min(MAPPED_TOPICS, int(ranked.used.sum()))))
    places = dict(zip(mapped.tolist(), lay_out(vectors[mapped]).round(4).tolist(), strict=True)) if len(mapped) else {}
    neighbours, similarities = nearest(vectors, SIMILAR_TOPICS)
    neighbour_ids, are_similar = trained.topic_ids[neighbours], similarities > LEAST_SIMILARITY
    similar = [ids[chosen] for ids, chosen in zip(neighbour_ids, are_similar, strict=True)]
    topics = [
        {name: getattr(diagnosis, name) for name in ("id", "label", "share", "npmi", "exclusivity", "flags", "nearest")}
        | {
            "index": index,
            "place": places.get(index),
            "similar": similar[index],
            "words": _words(ranked, index),
        }
        | grouping[diagnosis.id]
        for index, diagnosis in enumerate(quality.topics)
    ]
    # The browser keeps a reader's labels under this key, so that they never land on another model's topics.
    key = xxh3_64_hexdigest(model.totals.tobytes() + trained.topic_ids.tobytes() + trained.terms.utf8.tobytes())
    return {"topics": topics, "npmi": quality.npmi, "model_key": key, "longest_label": LONGEST_LABEL}
