"""A small collection with planted themes, and a folder in which to keep a model of it current."""

import json
import subprocess
import sys
from getpass import getuser

import numpy as np
import yaml

from lda_cluster.methods.settings import Settings
from lda_cluster.rerun.job import Job
from lda_cluster.rerun.rerun import rerun
from lda_cluster.store.home import Home
from lda_cluster.store.run import Run

THEMES = ("heart", "bone", "lung", "skin")
QUICK = Settings(topics=2, iterations=1)
LDACLUSTER = [sys.executable, "-m", "lda_cluster"]


def documents(count, first=0, themes=THEMES, length=40):
    """By id. Each is about one theme, whose words are its name with a number."""
    random = np.random.default_rng(first)
    weights = 1 / np.arange(3, 33)
    words = random.choice(30, (count, length), p=weights / weights.sum())
    return {
        str(first + row): " ".join(f"{themes[row % len(themes)]}{word}" for word in words[row]) for row in range(count)
    }


def pubmed(articles, deleted=()):
    article = (
        "<PubmedArticle><MedlineCitation><PMID>{}</PMID><Article><ArticleTitle>{}</ArticleTitle></Article>"
        "</MedlineCitation></PubmedArticle>"
    )
    body = "".join(article.format(*item) for item in articles.items())
    deletions = "".join(f"<PMID>{id_}</PMID>" for id_ in deleted)
    return f"<PubmedArticleSet>{body}<DeleteCitation>{deletions}</DeleteCitation></PubmedArticleSet>"


def contents(corpus):
    """Each living document's id and words, and each word's frequencies and whether it is kept."""
    vocabulary, found = corpus.vocabulary, []
    terms = vocabulary.terms.tolist()
    for index, rows in corpus.locate():
        shard = corpus.shard(index)
        for row in np.flatnonzero(corpus.members(shard, rows, "all")):
            span = slice(shard.offsets[row], shard.offsets[row + 1])
            bag = sorted(zip((terms[word] for word in shard.words[span]), shard.counts[span].tolist(), strict=True))
            found.append((shard.ids()[row], bag))
    words = zip(terms, vocabulary.document_counts, vocabulary.token_counts, vocabulary.kept, strict=True)
    manifest = corpus.manifest
    return sorted(found), sorted(word for word in words if word[1]), manifest.documents, manifest.tokens


def counts(result):
    return result["status"], result["added"], result["revised"], result["deleted"], result["documents"]


class Site:
    def __init__(self, folder):
        self.folder, self.input, self.config = folder, folder / "input", folder / "nightly.yaml"
        self.input.mkdir(parents=True, exist_ok=True)
        self.home = Home(folder / "home")
        self.environment = {"HOME": str(folder), "LOGNAME": getuser(), "SHELL": "/bin/sh", "PATH": "/usr/bin:/bin"}
        self.command = [*LDACLUSTER, "rerun", "--config", str(self.config)]
        self.configure()

    def configure(self, split=None, rerun=None, **train):
        sections = {"split": split or {}, "train": {"topics": 5} | train, "rerun": {"out": "home"} | (rerun or {})}
        self.config.write_text(yaml.safe_dump({"inputs": "input", **sections}))

    def write(self, name, texts):
        lines = (json.dumps({"id": id_, "text": text}) + "\n" for id_, text in texts.items())
        (self.input / f"{name}.jsonl").write_text("".join(lines))

    def cron(self, *options, status=0):
        """The command, in cron's bare environment."""
        where = {"env": self.environment, "cwd": "/", "stdin": subprocess.DEVNULL}
        result = subprocess.run([*self.command, *map(str, options)], capture_output=True, text=True, **where)
        assert result.returncode == status, result.stderr
        assert len(result.stderr.splitlines()) == bool(status)
        return result

    def rerun(self, *options, status=0):
        return json.loads(self.cron("--json", *options, status=status).stdout)

    def call(self, split=None, settings=None, **options):
        """The library, for tests that need many reruns."""
        return rerun(self.home, Job([self.input], split or {}, settings or Settings(topics=5), **options))

    @property
    def current(self):
        return Run(self.home.link)

    def themes(self):
        """By topic id, the theme of its best word."""
        model = self.current.model()
        best = model.model.probabilities().argmax(axis=1)
        return {int(id_): model.terms[row].rstrip("0123456789") for id_, row in zip(model.topic_ids, best, strict=True)}
