"""The documents that the benchmark works on: real speeches, a synthetic corpus, or the user's own."""

import csv
import json
import shutil
import sys
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from itertools import batched, product
from pathlib import Path

import numpy as np
from scipy import sparse

import lda_cluster
from lda_cluster.store.corpus import Corpus
from scripts.bench.timing import time_command
from scripts.sampling import matrix_of

PASSAGE_WORDS = 200  # as in the demo
SYNTHETIC_TOPICS, SYNTHETIC_WORDS = 50, 20_000
SYNTHETIC_LENGTHS = 40, 201  # about those of abstracts
# With these, a document has a few main topics, and topics share their common words but not their rare ones.
SYNTHETIC_ALPHA, SYNTHETIC_CONCENTRATION = 0.1, 1000


@dataclass
class Input:
    name: str
    description: str
    path: Path  # anything that `split` reads
    work: Path
    # The benchmark's own inputs are JSON Lines with `id`, `text`, `year` and `party`. This file has 1% more of them.
    update: Path | None = None


@dataclass
class Counts:
    """Documents × words, in the forms that the peers read."""

    matrix: sparse.csr_matrix
    work: Path

    def token_lists(self) -> Iterator[list[str]]:
        """Each document that has words, with the word ids as its words."""
        matrix, names = self.matrix, np.arange(self.matrix.shape[1]).astype(str).astype(object)
        for start, stop in zip(matrix.indptr[:-1], matrix.indptr[1:], strict=True):
            if stop > start:
                yield np.repeat(names[matrix.indices[start:stop]], matrix.data[start:stop]).tolist()

    @cached_property
    def lines(self) -> Path:
        """Two names and then the words, as MALLET and WarpLDA read a document."""
        path = self.work / "lines.txt"
        path.write_text("".join(f"{n} x {' '.join(words)}\n" for n, words in enumerate(self.token_lists())))
        return path


def open_input(name: str, work: Path, synthetic_documents: int) -> Input:
    """`name` is "speeches", "synthetic" or a path."""
    if name == "speeches":
        records, kind = list(_passages(work)), "passages of State of the Union speeches"
    elif name == "synthetic":
        records, kind = list(_synthetic(synthetic_documents)), "**synthetic** documents"
    else:
        path = Path(name).resolve()
        return Input(path.name.partition(".")[0], f"`{path.name}`", path, work)
    path, update = work / "documents.jsonl", work / "update.jsonl"
    # The update is of shortened copies under new ids, so that the input itself has all the documents.
    added = [record | {"text": record["text"].partition(" ")[2]} for record in records[::100]]
    for file, part, first in ((path, records, 0), (update, added, len(records))):
        file.write_text("".join(json.dumps({"id": n} | record) + "\n" for n, record in enumerate(part, first)))
    return Input(name, f"{len(records):,} {kind}", path, work, update)


def _passages(work: Path) -> Iterator[dict[str, str]]:
    time_command("demo", "--speeches", "speeches.csv", cwd=work)
    csv.field_size_limit(sys.maxsize)
    with (work / "speeches.csv").open(encoding="utf-8-sig", newline="") as file:
        for speech in csv.DictReader(file):
            for words in batched(speech["text"].split(), PASSAGE_WORDS, strict=False):
                yield {"text": " ".join(words), "year": speech["year"], "party": speech["party"]}


def _synthetic(documents: int) -> Iterator[dict[str, str]]:
    """By LDA's own generative process, from made-up words whose frequencies follow Zipf's law."""
    random = np.random.default_rng(0)
    syllables = list(map("".join, product("bdfgklmnprtvz", "aiou")))
    vocabulary = random.choice(list(map("".join, product(syllables, repeat=3))), SYNTHETIC_WORDS, replace=False)
    zipf = 1 / np.arange(10, SYNTHETIC_WORDS + 10)
    topics = random.dirichlet(SYNTHETIC_CONCENTRATION * zipf / zipf.sum(), SYNTHETIC_TOPICS)
    lengths = random.integers(*SYNTHETIC_LENGTHS, documents)
    tokens = random.multinomial(lengths, random.dirichlet([SYNTHETIC_ALPHA] * SYNTHETIC_TOPICS, documents)).T
    words = [random.choice(SYNTHETIC_WORDS, row.sum(), p=topic) for row, topic in zip(tokens, topics, strict=True)]
    owners = np.concatenate([np.repeat(np.arange(documents), row) for row in tokens])
    in_order = vocabulary.astype(object)[np.concatenate(words)[np.argsort(owners, kind="stable")]]
    for text in np.split(in_order, lengths.cumsum()[:-1]):
        yield {"text": " ".join(text), "year": str(random.integers(1980, 2025)), "party": "ABCDE"[random.integers(5)]}


def counts_in(corpus: Path) -> sparse.csr_matrix:
    return matrix_of(Corpus(corpus)).astype(np.int32)


def read_counts(paths: list[Path], work: Path) -> sparse.csr_matrix:
    """The documents of these files in their order, as a default `split` counts them."""
    lda_cluster.split(paths, work / "counted", shards=1)
    counts = counts_in(work / "counted")
    shutil.rmtree(work / "counted")
    return counts
