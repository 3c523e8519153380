"""The corpora, and the one rule that scores every tool."""

import importlib.util
import os
import sys
import tempfile
from dataclasses import dataclass
from functools import cache, cached_property
from pathlib import Path

import numpy as np
from scipy import sparse

from lda_cluster.ingest.split import split
from lda_cluster.store.corpus import Corpus
from lda_cluster.store.run import Run
from scripts.bench.timing import ldacluster
from scripts.sampling import matrix_of, sample_like

OTHER_CORPORA = {
    "ap": "ap/ap.dat",
    "nips": "nips/docword.txt.gz",
    "tweets": "other/health-tweets.jsonl.gz",
    "german": "other/de-bundestag.jsonl.gz",
}


def data_folder() -> Path:
    if not os.environ.get("LDACLUSTER_DATA"):
        sys.exit("Set LDACLUSTER_DATA to the folder of reference corpora.")
    return Path(os.environ["LDACLUSTER_DATA"])


@cache
def judge():
    spec = importlib.util.spec_from_file_location("judge", data_folder().parent / "tools/judge.py")
    module = importlib.util.module_from_spec(spec)
    spec.loader.exec_module(module)
    return module


@dataclass
class Task:
    name: str
    train: sparse.csr_matrix
    test: sparse.csr_matrix
    work: Path

    @cached_property
    def tokens(self) -> int:
        return int(self.train.sum())

    @property
    def whole(self) -> sparse.csr_matrix:
        return sparse.vstack([self.train, self.test], "csr")

    @cached_property
    def corpus(self) -> Path:
        if not (self.work / "corpus").exists():
            split(self.train, self.work / "corpus")
        return self.work / "corpus"

    def token_lists(self):
        """Each document that has words, with the word ids as its words."""
        for start, stop in zip(self.train.indptr[:-1], self.train.indptr[1:], strict=True):
            if stop > start:
                yield np.repeat(self.train.indices[start:stop], self.train.data[start:stop]).astype(str).tolist()

    @cached_property
    def lines(self) -> Path:
        """Two names and then the words, as MALLET and WarpLDA read a document."""
        path = self.work / "lines.txt"
        if not path.exists():
            path.write_text("".join(f"{n} x {' '.join(words)}\n" for n, words in enumerate(self.token_lists())))
        return path

    def score(self, topics: np.ndarray) -> dict[str, float]:
        scores = {"perplexity": judge().perplexity(topics, self.train, self.test)}
        common = np.unique(np.argsort(-topics, axis=1, kind="stable")[:, :10])
        each = _npmi_of_each(topics[topics.sum(axis=1) > 0][:, common], self.train[:, common])
        diversity = len(common) / (10 * len(topics))
        return scores | {"npmi": float(each.mean()), "median_npmi": float(np.median(each)), "diversity": diversity}

    def run_ours(self, *options: object) -> tuple[float, dict, Run]:
        """The whole command's seconds, what it printed, and its run."""
        out = Path(tempfile.mkdtemp(dir=self.work))
        result = ldacluster("train", self.corpus, "--out", out, *options)
        return result.seconds, result.printed, Run(out)


def _npmi_of_each(topics: np.ndarray, train: sparse.csr_matrix) -> np.ndarray:
    by_word = train.tocsc()
    tops = np.argsort(-topics, axis=1, kind="stable")[:, :10]
    return np.array([judge().npmi(topic[None, top], by_word[:, top]) for topic, top in zip(topics, tops, strict=True)])


def load_task(name: str, work: Path) -> Task:
    """PubMed and the million drawn from a fit to it have 2,000 test documents. Of others, every tenth is held out.

    A name that is not one of ours is the path of anything that `split` reads.
    """
    source = data_folder() / OTHER_CORPORA[name] if name in OTHER_CORPORA else Path(name)
    name = Path(name).stem
    work = work / name
    work.mkdir(parents=True, exist_ok=True)
    if name == "pubmed":
        n_words = len((data_folder() / "pubmed/vocab.txt").read_bytes().splitlines())
        train, test = (
            judge().read_ldac(data_folder() / f"pubmed/{part}.ldac.gz", n_words) for part in ("train", "test")
        )
        return Task(name, train, test, work)
    if name == "million":
        if not (work / "counts.npz").exists():
            counts = sample_like(load_task("pubmed", work.parent).corpus, 1_002_000, work).astype(np.int32)
            sparse.save_npz(work / "counts.npz", counts, compressed=False)
        counts = sparse.load_npz(work / "counts.npz")
        return Task(name, counts[2000:], counts[:2000], work)
    if not (work / "whole").exists():
        split(source, work / "whole")
    matrix = matrix_of(Corpus(work / "whole")).astype(np.int32)
    held_out = np.arange(matrix.shape[0]) % 10 == 0
    return Task(name, matrix[~held_out], matrix[held_out], work)
