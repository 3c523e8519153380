"""Finding the user's seed words in the vocabulary, and giving each name a topic of the first model."""

from collections.abc import Mapping, Sequence
from dataclasses import replace

import numpy as np

from lda_cluster.core.model import Model
from lda_cluster.errors import InputError
from lda_cluster.methods.seed_words import SeedWords, credit_to_topics
from lda_cluster.progress import log
from lda_cluster.store.trained import TrainedModel
from lda_cluster.training import tuning


def _rows_of(words: Sequence[str], trained: TrainedModel) -> dict[str, list[int]]:
    """A word is taken as it is shown or stored, or else treated as the corpus's text was."""
    known = {word: row for texts in (trained.terms, trained.spellings) for row, word in enumerate(texts.tolist())}
    found = {word: [known[word]] if word in known else [] for word in words}
    if (missing := [word for word in found if not found[word]]) and not trained.preprocessing.get("counts", True):
        from lda_cluster.ingest.unseen import read_queries

        for batch in read_queries(missing, trained):
            offsets, rows, _ = batch.documents.entries()
            for index, key in enumerate(batch.documents.keys.tolist()):
                start, stop = offsets[index : index + 2]
                found[missing[key]] = rows[start:stop].tolist()
    return found


def seed_topics(
    start: TrainedModel, seed_words: Mapping[str, Sequence[str]], *, is_trained: bool
) -> tuple[TrainedModel, SeedWords]:
    """Named topics take the first places, in order. In a trained model they keep the ones that they had."""
    if not seed_words:
        return replace(start, seeded={}), SeedWords()
    ids, model = start.topic_ids.tolist(), start.model
    if len(seed_words) > len(ids):
        raise InputError(
            f"The seed words name {len(seed_words)} topics, but there are only {len(ids)}. Raise --topics."
        )
    seeded = {name: id_ for name, id_ in start.seeded.items() if name in seed_words and id_ in ids}
    rows_of = _rows_of([word for words in seed_words.values() for word in words], start)
    pairs, labels = [], dict(start.labels)
    for name, words in seed_words.items():
        if unknown := [word for word in words if not rows_of[word]]:
            log.warning("Unknown seed words for %r, not in the corpus's vocabulary: %s.", name, ", ".join(unknown))
        rows = sorted({row for word in words for row in rows_of[word]})
        if not rows:
            raise InputError(
                f"None of the seed words for {name!r} is in the corpus's vocabulary. "
                "`ldacluster vocab` lists the words that are."
            )
        if name not in seeded:
            # In a trained model, the name goes to the free topic that already has most of its words.
            affinity = model.rows.take(np.array(rows)).column_sums() * is_trained
            free = [place for place, id_ in enumerate(ids) if id_ not in seeded.values()]
            seeded[name] = ids[max(free, key=lambda place: affinity[place])]
            labels[seeded[name]] = name
        pairs += [(row, ids.index(seeded[name])) for row in rows]
    found = SeedWords(*np.array(pairs).T)
    least = round(tuning.SEED_WORD_TOKENS / model.unit)
    seeded_rows = credit_to_topics(model.rows, found.words, found.topics, least)
    model = Model.of(seeded_rows, model.unit, model.alpha, model.eta)
    return replace(start, model=model, labels=labels, seeded=seeded), found
