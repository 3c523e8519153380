"""Measure what each remedy for the master's bottleneck saves, and how memory grows with the corpus.

python -m scripts.footprint ABSTRACTS --work DIR
"""

import argparse
import shutil
import sys
import time
from collections import Counter
from contextlib import suppress
from pathlib import Path
from statistics import fmean

import psutil

from lda_cluster.ingest.split import split
from lda_cluster.methods.settings import Settings
from lda_cluster.store.corpus import Corpus
from lda_cluster.store.run import Run
from lda_cluster.training.train import train
from scripts.measuring import record_iterations
from scripts.sampling import corpus_of_size

TABLE_ROW_BYTES = 4 * 64  # 50 topics in float32, padded to whole vectors


def bytes_moved(corpus: Path, start: Path, nodes: int) -> str:
    settings = Settings(method="vem", warmup=0, iterations=2, tolerance=0)
    (costs,) = record_iterations(corpus, start, settings, 1, nodes)[-1]["maps"]
    master = costs.pop("master")
    words, all_words = fmean(cost["words"] for cost in costs.values()), Corpus(corpus).manifest.words
    leaf = fmean(cost["write_bytes"] for cost in costs.values() if not cost["gather_bytes"])
    figures = {
        "the model's file": master["write_bytes"],
        "a table of all words": all_words * TABLE_ROW_BYTES,
        "a worker's table": words * TABLE_ROW_BYTES,
        "a worker's own result": leaf,
        "all of those": leaf * nodes,
        "what the master reads": master["gather_bytes"],
    }
    return ", ".join(f"{name} {size / 1e6:.2f} MB" for name, size in figures.items())


def peak_memory(corpus: Path, out: Path) -> str:
    """Anonymous memory, sampled every millisecond, of a run with a warm-up on two workers."""
    shutil.rmtree(out, ignore_errors=True)
    options = [
        "--method",
        "vem",
        "--topics",
        "50",
        "--warmup",
        "2",
        "--iterations",
        "4",
        "--nodes",
        "2",
        "--launcher",
        "local",
        "--quiet",
    ]
    master = psutil.Popen([sys.executable, "-m", "lda_cluster", "train", corpus, "--out", out, *options])
    peaks, workers = Counter(), []
    while master.poll() is None:
        with suppress(psutil.Error):
            workers = workers if len(workers) == 2 else master.children()
            for role, process in [("master", master), *(("worker", worker) for worker in workers)]:
                memory = process.memory_info()
                peaks[role] = max(peaks[role], memory.rss - memory.shared)
        time.sleep(0.001)
    counts = len(Run(out).model().model.rows.counts)
    stored = sum(8 * shard.entries for shard in Corpus(corpus).manifest.shards)
    held = ", ".join(f"{role} {peak / 1e6:.0f} MB" for role, peak in peaks.items())
    return f"{held}; {stored / 1e6:.0f} MB of documents; {counts:,} non-zero counts in the model"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("abstracts", type=Path)
    parser.add_argument("--work", type=Path, required=True)
    arguments = parser.parse_args()
    work = arguments.work
    for partition in ("balanced", "similarity"):
        if not (work / partition).exists():
            split([arguments.abstracts], work / partition, partition=partition, min_df=1)
        train(work / partition, work / f"run-{partition}", Settings(topics=50, method="vem"))
        print(f"{partition}, 90 workers: {bytes_moved(work / partition, work / f'run-{partition}', 90)}", flush=True)
    for documents in (100_000, 1_000_000):
        corpus = corpus_of_size(work / "balanced", documents, work)
        print(f"{corpus.name}: {peak_memory(corpus, work / 'run-memory')}", flush=True)


if __name__ == "__main__":
    main()
