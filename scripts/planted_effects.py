"""How well `effects` recovers a difference that was planted, and how often its intervals are right.

python -m scripts.planted_effects [--studies 40]

Each study draws a new corpus of ten topics and two groups, and trains the default model on it.
"""

import argparse
import tempfile
from pathlib import Path
from typing import NamedTuple

import numpy as np

import lda_cluster

TOPICS, WORDS, ETA, ALPHA = 10, 1000, 0.05, 0.2
AUTHOR_CONCENTRATION = 30  # The higher it is, the nearer an author's mean shares are to those of the group.


class Study(NamedTuple):
    model: lda_cluster.TopicModel
    differences: np.ndarray  # the true ones, for each of the model's topics
    clustered: bool


def planted_study(
    folder: Path, seed: int, length: int, documents: int, effect: float = 0.06, authors: int = 0
) -> Study:
    """Group B has `effect` more of each of the first half of the topics, and as much less of the others."""
    random = np.random.default_rng(seed)
    topics, differences = random.dirichlet(np.full(WORDS, ETA), TOPICS), effect * np.repeat([1, -1], TOPICS // 2)
    writers = np.arange(documents) % (authors or 2)
    means = 1 / TOPICS + np.outer(np.arange(authors or 2) % 2 - 0.5, differences)
    if authors:
        means = np.array([random.dirichlet(AUTHOR_CONCENTRATION * mean) for mean in means])
    mixtures = np.array([random.dirichlet(ALPHA * TOPICS * means[writer]) for writer in writers])
    words = np.array([f"w{word}" for word in range(WORDS)], object)
    records = [
        {"text": " ".join(np.repeat(words, counts).tolist()), "group": "AB"[writer % 2], "author": f"author {writer}"}
        for writer, counts in zip(writers, random.multinomial(length, mixtures @ topics), strict=True)
    ]
    lda_cluster.split(records, folder / "corpus", tokenised=True, min_df=1)
    model = lda_cluster.train(folder / "corpus", folder / "run", topics=TOPICS, seed=seed, threads=1)
    found = model.topic_word() @ topics[:, [int(word[1:]) for word in model.vocabulary]].T
    return Study(model, differences[found.argmax(axis=1)], bool(authors))


def coverage(studies: list[Study], clustered: bool = True) -> tuple[float, float, float]:
    """The share of the difference that is recovered, of intervals that hold the truth, and of those that exclude 0."""
    rows = [
        row
        for study in studies
        for row in study.model.effects(by="group", cluster="author" if study.clustered and clustered else None)
        if row.term == "group=B"
    ]
    truth = np.concatenate([study.differences for study in studies])
    values, low, high = np.array([(row.estimate, row.low, row.high) for row in rows]).T
    recovered = values @ truth / (truth @ truth) if truth.any() else np.nan
    return float(recovered), float(np.mean((low <= truth) & (truth <= high))), float(np.mean(low * high > 0))


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--studies", type=int, default=40)
    parser.add_argument("--documents", type=int, default=4000)
    arguments = parser.parse_args()
    for length in (20, 200):
        for design in ({}, {"effect": 0}, {"effect": 0, "authors": 80}):
            with tempfile.TemporaryDirectory() as work:
                seeds = range(arguments.studies)
                made = [planted_study(Path(work, str(n)), n, length, arguments.documents, **design) for n in seeds]
                figures = "recovered {:.1%}, covered {:.1%}, excluded zero {:.1%}".format(*coverage(made))
                print(f"{length} tokens, {design or 'an effect'}: {figures}", flush=True)
