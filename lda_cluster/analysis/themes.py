"""Grouping a model's topics into themes, by their likeness or by the user's file."""

from collections.abc import Mapping
from typing import Any

import numpy as np

from lda_cluster.analysis.topics import describe, require_few_topics, require_topics, valid_label
from lda_cluster.analysis.tuning import NAMING_WORDS, THEME_NAMING_RELEVANCE
from lda_cluster.errors import InputError
from lda_cluster.methods.regrouping.merging import commonest, ward_places
from lda_cluster.store.themes import Themes, themed
from lda_cluster.store.trained import TrainedModel


def by_similarity(trained: TrainedModel, groups: int) -> Themes:
    """Ward's clustering of the topics' square roots, less their mean, so that common words join nothing."""
    model = trained.model
    require_few_topics(trained, "Themes by similarity")
    if not 2 <= groups <= model.n_topics:
        raise InputError(f"--groups must be from 2 to the model's {model.n_topics} topics, not {groups}.")
    by_word = model.rows.row_sums()
    common = commonest(by_word)
    sizes = np.maximum(model.totals, 1)
    roots = np.sqrt(model.rows.take(common).to_dense() / sizes).T
    roots -= roots.mean(axis=0)
    roots /= np.maximum(np.linalg.norm(roots, axis=1, keepdims=True), 1e-12)
    places = ward_places(1 - roots @ roots.T, np.ones(model.n_topics), np.empty(0, int), model.n_topics - groups)
    largest_first = np.argsort(-np.bincount(places, model.totals), kind="stable")
    members = [trained.topic_ids[places == place].tolist() for place in largest_first]
    described = describe(
        themed(trained, {str(n): ids for n, ids in enumerate(members)}), NAMING_WORDS, THEME_NAMING_RELEVANCE
    )
    themes: Themes = {}
    for theme, ids in zip(described, members, strict=True):
        name = ", ".join(theme.words) or "Unused"
        themes[f"{name} ({theme.id})" if name in themes else name] = ids
    return themes


def by_names(trained: TrainedModel, given: Any) -> Themes:
    """From each theme's name and its topics: a list of ids or labels, or one line of ids."""
    if not (isinstance(given, Mapping) and given):
        raise InputError("Give each theme a name and its topics' ids, such as: Foreign affairs: [3, 7, 12]")
    themes: Themes = {}
    theme_of: dict[int, str] = {}
    for key, members in given.items():
        if not (name := valid_label(str(key))) or name in themes:
            raise InputError(f"Each theme needs a name of its own, and {key!r} is none.")
        themes[name] = _topics_of(trained, name, members)
        for id_ in themes[name]:
            if theme_of.setdefault(id_, name) != name:
                raise InputError(f"Topic {id_} is in both {theme_of[id_]!r} and {name!r}. A topic has one theme.")
    require_topics(trained, theme_of)
    return themes


def _topics_of(trained: TrainedModel, theme: str, members: Any) -> list[int]:
    if isinstance(members, str | int):
        is_label = members in trained.labels.values()
        members = [members] if is_label else str(members).replace(",", " ").split()
    if not isinstance(members, list | tuple | range | np.ndarray) or not len(members):
        raise InputError(f"The theme {theme!r} needs a list of topics, such as [3, 7, 12].")
    ids = []
    for member in map(str, members):
        labelled = [id_ for id_, label in trained.labels.items() if label == member]
        if not (labelled or (member.isdecimal() and len(member) < 19)):
            raise InputError(f"The theme {theme!r} lists {member[:40]!r}, which is neither a topic's id nor its label.")
        ids += [int(member)] if member.isdecimal() else labelled
    return sorted(set(ids))
