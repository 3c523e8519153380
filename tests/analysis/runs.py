"""Runs whose models are written down and not trained, so that the right answers are known."""

import base64
import gzip
import json
import re
from dataclasses import asdict

import numpy as np
from click.testing import CliRunner

import lda_cluster
from lda_cluster.cli import cli
from lda_cluster.core.model import Model
from lda_cluster.core.rows import Rows
from lda_cluster.methods.settings import Settings
from lda_cluster.progress import log
from lda_cluster.store.corpus import Corpus
from lda_cluster.store.run import Run
from lda_cluster.store.trained import TrainedModel

THEMES = [
    ["insulin", "glucose", "diabetes", "dose", "pancreas", "sugar"],
    ["retina", "scan", "cornea", "lens", "vision", "laser"],
    ["bone", "graft", "fracture", "marrow", "joint", "spine"],
]


def themed_records(count=240, seed=0):
    """Theme 0 is written until 2009, and the others after."""
    random = np.random.default_rng(seed)
    return [
        {
            "id": f"doc{number}",
            "text": " ".join([*random.choice(THEMES[number % 3], 30), *["patients"] * 6]),
            "year": 2000 + number % 10 + 10 * (number % 3 > 0),
            "journal": ["Endocrine", "Eye", "Bone"][number % 3],
        }
        for number in range(count)
    ]


def write_run(folder, corpus_folder, counts, ids=None, alpha=0.1, eta=0.01, labels=None):
    """`counts` is topics × the corpus's words."""
    corpus, run, counts = Corpus(corpus_folder), Run(folder), np.asarray(counts, float)
    folder.mkdir()
    ids = np.arange(len(counts)) if ids is None else np.array(ids)
    model = Model.of(Rows.from_dense(np.rint(counts.T * 256)), 1 / 256, np.full(len(counts), alpha), eta)
    words = corpus.vocabulary
    terms, spellings = words.terms.take(words.kept_ids), words.spellings.take(words.kept_ids)
    run.write_info(asdict(Settings()), corpus, "baseline")
    sizes = {"documents": corpus.manifest.documents, "tokens": corpus.manifest.tokens}
    run.write_progress({"finished": True, "iterations": [], **sizes})
    named = ids, int(ids.max()) + 1, labels or {}, terms, spellings, corpus.manifest.preprocessing
    TrainedModel(model, "vem", *named).write(run.model_path)
    return lda_cluster.load(folder)


def theme_counts(corpus_folder, sizes):
    """A topic for each theme, with that many tokens."""
    vocabulary = Corpus(corpus_folder).vocabulary
    words = vocabulary.spellings.take(vocabulary.kept_ids).tolist()
    counts = np.zeros((len(THEMES), len(words)))
    for row, theme, size in zip(counts, THEMES, sizes, strict=True):
        row[[words.index(word) for word in ["patients", *theme]]] = size * np.array([30, 20, 15, 12, 10, 8, 5]) / 100
    return counts


def printed(*arguments):
    """By a command in this process, which is quicker than another."""
    handlers, level = log.handlers, log.level
    try:
        result = CliRunner().invoke(cli, list(map(str, arguments)), catch_exceptions=False)
    finally:
        log.handlers = handlers
        log.setLevel(level)
    assert result.exit_code == 0, result.stderr
    return result.stdout


def data_of(page):
    return json.loads(gzip.decompress(base64.b64decode(re.search(r'id="data">(.*?)</script>', page.read_text())[1])))
