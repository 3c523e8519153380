"""Time and peak memory of `train` at ten times the documents, words or topics, and past 2^31 tokens.

python -m scripts.bench.growth [--work FOLDER]

The larger corpora are sampled from a model of the PubMed set, or are that set with its documents dealt over ten copies
of its words, or repeated.
"""

import argparse
import tempfile
from dataclasses import replace
from pathlib import Path

import numpy as np
from scipy import sparse

from lda_cluster.ingest.split import split
from lda_cluster.store.corpus import Corpus
from lda_cluster.store.run import Run
from scripts.bench.data import Task, load_task
from scripts.bench.timing import ldacluster
from scripts.sampling import sample_like


def repeated(source: Path, times: int, folder: Path) -> Path:
    corpus = Corpus(source)
    manifest, words = corpus.manifest, corpus.vocabulary
    folder.mkdir()
    words = replace(words, document_counts=words.document_counts * times, token_counts=words.token_counts * times)
    replace(
        manifest,
        shards=[replace(info, name=str(corpus.folder / info.name)) for info in manifest.shards] * times,
        vocabulary_checksum=words.write(folder / manifest.vocabulary),
        documents=manifest.documents * times,
        tokens=manifest.tokens * times,
    ).write(folder)
    return folder


def widened(counts: sparse.csr_matrix, times: int, folder: Path) -> Path:
    documents, words = counts.shape
    shifts = np.repeat(np.arange(documents) % times * words, np.diff(counts.indptr))
    split(sparse.csr_matrix((counts.data, counts.indices + shifts, counts.indptr), (documents, words * times)), folder)
    return folder


def report(name: str, corpus: Path, work: Path, *options: object) -> None:
    out = Path(tempfile.mkdtemp(dir=work))
    seconds, megabytes, printed = ldacluster("train", corpus, "--out", out, *options)
    tokens = f"{Run(out).model().model.topic_tokens.sum():,.0f} of {printed['tokens']:,} tokens in the model"
    print(
        f"{name}: {seconds:.1f} s, {len(printed['iterations'])} iterations, {megabytes:,.0f} MB; {tokens}", flush=True
    )


def ten_times_the_documents(real: Task, work: Path) -> None:
    """Both corpora come from one model, and are scored on the same test documents."""
    documents, tested = real.train.shape[0], real.test.shape[0]
    counts = sample_like(real.corpus, 10 * documents + tested, work).astype(np.int32)
    for times in (1, 10):
        task = Task("sampled", counts[tested : tested + times * documents], counts[:tested], work / f"sampled-{times}")
        task.work.mkdir()
        for seed in range(3):
            seconds, _, run = task.run_ours("--seed", seed)
            print(f"sampled × {times}: {seconds:.1f} s, {task.score(run.model().model.probabilities())}", flush=True)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--work", type=Path, default=Path("build/bench"))
    task = load_task("pubmed", parser.parse_args().work)
    with tempfile.TemporaryDirectory(dir=task.work) as scratch:
        work = Path(scratch)
        report("as it is", task.corpus, work)
        ten_times_the_documents(task, work)
        report("words × 10", widened(task.train, 10, work / "words"), work)
        report("topics × 10", task.corpus, work, "--topics", 500)
        huge = repeated(task.corpus, 2**31 // task.tokens + 1, work / "huge")
        report("past 2^31 tokens", huge, work, "--iterations", 4, "--warmup", 2)
