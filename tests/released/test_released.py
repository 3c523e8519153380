"""What each release stored still opens whole. `write.py` made the folders beside this file."""

import json
import shutil
from pathlib import Path

import numpy as np
import pytest

import lda_cluster
from lda_cluster.store.checkpoint import Checkpoints
from lda_cluster.store.corpus import Corpus
from tests.ingest.conftest import contents
from tests.released.write import ENDLESS, NEW_TEXTS, write_records

STORED = Path(__file__).parent / "0.1.0"
EXPECTED = json.loads((STORED / "expected.json").read_text())


@pytest.fixture
def stored(tmp_path):
    return shutil.copytree(STORED, tmp_path, symlinks=True, dirs_exist_ok=True)


def test_the_corpus_holds_every_document_with_its_words_and_columns(stored):
    records = [json.loads(line) for line in (stored / "input/a.jsonl").read_text().splitlines()]
    found = contents(stored / "corpus")
    assert found.ids == [f"d{number}" for number in range(120)]
    assert found.excerpts[2:] == [record["text"] for record in records]
    assert found.columns[2:] == [{"year": str(record["year"]), "journal": record["journal"]} for record in records]
    assert found.bags[2:] == [
        {word: record["text"].split().count(word) for word in record["text"].split()} for record in records
    ]


@pytest.mark.parametrize("run", EXPECTED)
def test_a_run_gives_the_same_topics_and_proportions(stored, run):
    model, expected = lda_cluster.load(stored / run), EXPECTED[run]
    assert [[topic.id, topic.label, topic.tokens, topic.words] for topic in model.topics(4)] == expected["topics"]
    np.testing.assert_allclose(model.transform()[::10], expected["proportions"], atol=1e-4)
    np.testing.assert_allclose(model.transform(NEW_TEXTS), expected["new_proportions"], atol=1e-4)


def test_every_command_takes_a_stored_run(stored, ldacluster):
    for command in ("status", "evaluate", "report", "export --out npy", "infer --out t.csv"):
        name, *options = command.split()
        assert json.loads(ldacluster(name, "auto", *options, "--json").stdout)
    again = ["train", "corpus", "--out", "auto", "--topics", 3, "--iterations", 12, "--holdout", 0.1]
    assert "already trained" in ldacluster(*again).stderr
    ldacluster("train", "corpus", "--out", "next", "--init", "auto")
    assert lda_cluster.load(stored / "next").trained.labels == {1: "Named"}


@pytest.mark.parametrize("method", ["vem", "gibbs"])
def test_a_checkpoint_opens_whole_and_its_run_finishes(stored, ldacluster, method):
    checkpoints = Checkpoints(stored / f"stopped-{method}/checkpoints")
    checkpoint, trace = checkpoints.latest()
    (block,) = checkpoints.blocks(checkpoint)
    assert block.counts.column_sums().tolist() == checkpoint.chain.model.totals.tolist()
    assert checkpoint.iterations == len(trace) == 40
    assert checkpoint.chain.model.topic_tokens.sum() == pytest.approx(120 * 12, rel=1e-3)
    # The run was given thousands of iterations only so that it could be stopped.
    info = stored / f"stopped-{method}/run.json"
    info.write_text(info.read_text().replace('"iterations": 3000', '"iterations": 60'))
    options = ENDLESS.replace("3000", "60").split()[:-2]
    said = ldacluster("train", "corpus", "--out", f"stopped-{method}", "--method", method, *options).stderr
    assert "by ldacluster 0.1.0, so its training starts over" in said
    topics = lda_cluster.load(stored / f"stopped-{method}").topics()
    assert sum(topic.tokens for topic in topics) == pytest.approx(120 * 12, rel=1e-3)


def test_a_sweep_is_extended_without_training_its_runs_again(stored, ldacluster):
    before = json.loads((stored / "sweep/sweep.json").read_text())["rows"]
    model = (stored / "sweep/k3-seed0/model.bin").read_bytes()
    after = json.loads(ldacluster("sweep", "--topics", "2,3,4", "--seeds", 1, "--iterations", 6, "--json").stdout)[
        "rows"
    ]
    assert [row["topics"] for row in after] == [2, 3, 4]
    assert [row["perplexity"] for row in after[:2]] == pytest.approx([row["perplexity"] for row in before], rel=1e-3)
    assert (stored / "sweep/k3-seed0/model.bin").read_bytes() == model


def test_a_home_carries_on_and_rolls_back(stored, ldacluster):
    before = lda_cluster.load(stored / "home/current")
    write_records(stored / "input/c.jsonl", range(130, 140))
    result = json.loads(ldacluster("rerun", "--config", "nightly.yaml", "--json").stdout)
    assert [result[key] for key in ("version", "added", "revised", "deleted", "documents")] == [3, 10, 0, 0, 138]
    after = lda_cluster.load(stored / "home/current")
    assert after.topic_ids.tolist() == before.topic_ids.tolist()
    assert [after.search(word).keys() for word in ("retina", "bone")] == [
        before.search(word).keys() for word in ("retina", "bone")
    ]
    ldacluster("rerun", "--out", "home", "--rollback-to", 1)
    assert Corpus(stored / "home/current/corpus").manifest.documents == 120


@pytest.mark.parametrize("run", EXPECTED)
def test_a_study_can_be_made_of_a_stored_run(stored, run):
    model = lda_cluster.load(stored / run)
    first, documents = int(model.topic_ids[0]), len(model.transform())
    means = [row for row in model.effects(over="year", period=100) if row.topic == first]
    assert 100 <= sum(row.n for row in means) <= documents
    assert model.documents(topic=first)[0]["score"] == pytest.approx(model.transform()[:, 0].max(), abs=0.05)
    assert set(model.group_words("journal")) == set(model.topic_ids)
    model.themes(groups=2)
    assert lda_cluster.load(stored / run, themes=True).transform().shape == (documents, 2)
