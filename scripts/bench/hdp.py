"""How many topics the HDP finds under the settings of Terenin, Magnusson and Jonsson (2020)."""

from pathlib import Path

import numpy as np
import yaml

import lda_cluster
from scripts.bench.inputs import Input, read_counts
from scripts.bench.timing import print_table

CONFIG = Path(__file__).parents[2] / "configs/terenin-2020.yaml"
FEWEST_TOKENS = 10  # The paper drops the words, and then the documents, that have fewer.
ITERATIONS, SEEDS = (100, 1000), 5


def measure(source: Input) -> None:
    counts, corpus = read_counts([source.path], source.work), source.work / "pruned"
    counts = counts[:, np.ravel(counts.sum(axis=0)) >= FEWEST_TOKENS]
    counts = counts[np.ravel(counts.sum(axis=1)) >= FEWEST_TOKENS]
    lda_cluster.split(counts, corpus)
    settings, rows = yaml.safe_load(CONFIG.read_text("utf-8"))["train"], []
    for iterations in ITERATIONS:
        runs = [
            settings | {"out": source.work / f"hdp-{iterations}-{seed}", "iterations": iterations, "seed": seed}
            for seed in range(SEEDS)
        ]
        found = sorted(len(lda_cluster.train(corpus, **options).topic_ids) for options in runs)
        rows.append([f"{iterations:,}", ", ".join(map(str, found))])
    caption = f"{source.description}, with {counts.shape[1]:,} words and {counts.sum():,} tokens."
    print_table(f"hdp-{source.name}", caption, ["Iterations", f"Topics in each of {SEEDS} runs"], rows)
