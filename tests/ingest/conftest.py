from itertools import count
from pathlib import Path
from types import SimpleNamespace

import numpy as np
import pytest

from lda_cluster.errors import InputError
from lda_cluster.ingest.split import split
from lda_cluster.store.corpus import Corpus


def contents(folder):
    """A corpus as plain Python, in the order of its keys. `bags` holds kept words, by spelling, in stored order."""
    corpus = Corpus(folder)
    spellings, kept, rows = corpus.vocabulary.spellings.tolist(), corpus.vocabulary.kept, []
    for index in range(len(corpus.manifest.shards)):
        shard = corpus.shard(index)
        columns = {name: values.tolist() for name, values in shard.columns().items()}
        for row, (id_, excerpt) in enumerate(zip(shard.ids().tolist(), shard.excerpts().tolist(), strict=True)):
            entries = range(shard.offsets[row], shard.offsets[row + 1])
            bag = {spellings[shard.words[i]]: float(shard.counts[i]) for i in entries if kept[shard.words[i]]}
            others = {name: values[row] for name, values in columns.items()}
            rows.append((int(shard.keys[row]), id_, bag, others, excerpt, int(shard.content_hashes()[row])))
    names = ("keys", "ids", "bags", "columns", "excerpts", "hashes")
    fields = dict(zip(names, map(list, zip(*sorted(rows), strict=True)), strict=True))
    return SimpleNamespace(corpus=corpus, words=list(np.array(spellings)[kept]), **fields)


@pytest.fixture(scope="module")
def scratch(tmp_path_factory):
    """A new empty folder for each call, so that property tests can use it."""
    root, numbers = tmp_path_factory.mktemp("ingest"), count()

    def make():
        (folder := root / str(next(numbers))).mkdir()
        return folder

    return make


@pytest.fixture(scope="module")
def save(scratch):
    def write(name, content):
        path = scratch() / name
        path.write_bytes(content if isinstance(content, bytes) else content.encode())
        return path

    return write


@pytest.fixture(scope="module")
def corpus_of(scratch):
    def make(inputs, **options):
        out = scratch() / "corpus"
        account = split(inputs, out, **options)
        found = contents(out)
        found.account = account
        return found

    return make


@pytest.fixture(scope="module")
def refusal(scratch):
    """The message with which split refuses, having left nothing behind."""

    def refuse(inputs, **options):
        folder = scratch()
        with pytest.raises(InputError) as error:
            split(inputs, Path(folder, "corpus"), **options)
        assert not list(folder.iterdir())
        return str(error.value)

    return refuse
