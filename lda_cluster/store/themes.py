"""A run's themes: named groups of its topics."""

from dataclasses import dataclass, replace

import numpy as np

from lda_cluster.core.model import Model
from lda_cluster.core.rows import Rows
from lda_cluster.store.trained import TrainedModel

OTHER = "Other"  # the theme of the topics that no theme names

type Themes = dict[str, list[int]]  # topic ids, by the theme's name


@dataclass(frozen=True, eq=False, kw_only=True)
class ThemedModel(TrainedModel):
    """Its topics are another model's themes. Proportions are inferred by that model, and then added up."""

    ungrouped: TrainedModel
    places: np.ndarray  # the theme of each of that model's topics


def completed(themes: Themes, trained: TrainedModel) -> Themes:
    """The themes with exactly the model's topics, since a rerun adds and removes some."""
    known = set(trained.topic_ids.tolist())
    present = {name: [id_ for id_ in ids if id_ in known] for name, ids in themes.items()}
    if rest := known.difference(*present.values()):
        present[OTHER] = sorted([*present.get(OTHER, ()), *rest])
    return {name: ids for name, ids in present.items() if ids}


def rows_by_theme(rows: Rows, places: np.ndarray) -> Rows:
    """From counts by topic. `places` has the theme of each topic, and no theme is empty."""
    return Rows.from_entries(rows.row_indices(), places[rows.topics], rows.counts, (len(rows), int(places.max()) + 1))


def themed(trained: TrainedModel, themes: Themes) -> ThemedModel:
    """A theme's id is its place among the themes, and its label is its name."""
    model, themes = trained.model, completed(themes, trained)
    place_of = {id_: place for place, ids in enumerate(themes.values()) for id_ in ids}
    places = np.array([place_of[id_] for id_ in trained.topic_ids.tolist()])
    grouped = Model.of(rows_by_theme(model.rows, places), model.unit, np.bincount(places, model.alpha), model.eta)
    named = replace(trained, model=grouped, topic_ids=np.arange(len(themes)), labels=dict(enumerate(themes)))
    return ThemedModel(**vars(named), ungrouped=trained, places=places)


def ungrouped(trained: TrainedModel) -> TrainedModel:
    return trained.ungrouped if isinstance(trained, ThemedModel) else trained


def added_up(trained: TrainedModel, by_topic: np.ndarray) -> np.ndarray:
    """Add up the columns of each theme's topics. A model without themes leaves them as they are."""
    if not isinstance(trained, ThemedModel):
        return by_topic
    order = np.argsort(trained.places, kind="stable")
    return np.add.reduceat(by_topic[:, order], trained.places[order].searchsorted(trained.topic_ids), axis=1)
