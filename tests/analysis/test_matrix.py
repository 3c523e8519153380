"""`export --format counts`."""

import csv
from collections import Counter

import numpy as np
import pytest
from scipy.io import mmread

import lda_cluster
from lda_cluster.analysis import matrix
from lda_cluster.store.corpus import Corpus, Manifest
from tests.analysis.runs import themed_records, write_run
from tests.corpora import write_corpus
from tests.released.test_released import STORED


def exported(tmp_path, model=None):
    corpus = tmp_path / "corpus"
    model = model or write_run(tmp_path / "run", corpus, np.ones((1, Corpus(corpus).manifest.words)))
    model.export("counts", tmp_path / "out")
    with (tmp_path / "out/documents.csv").open(newline="", encoding="utf-8") as file:
        documents = list(csv.DictReader(file))
    words = (tmp_path / "out/vocab.txt").read_text("utf-8").splitlines()
    return mmread(tmp_path / "out/counts.mtx", spmatrix=False).toarray(), words, documents


@pytest.mark.parametrize("partition", ["balanced", "similarity"])
def test_rows_are_in_input_order_with_their_columns(tmp_path, monkeypatch, partition):
    monkeypatch.setattr(matrix, "BATCH_ENTRIES", 500)
    records = [*themed_records(60), {"id": "=1+1", "text": "rare", "journal": '@x,\r\n"é"', "tokens": "-3"}]
    lda_cluster.split(records, tmp_path / "corpus", shards=3, partition=partition, min_df=2)
    counts, words, documents = exported(tmp_path)
    assert counts.tolist() == [[Counter(record["text"].split())[word] for word in words] for record in records]
    assert counts.dtype.kind == "i" and "rare" not in words
    expected = [(record["id"], "36", str(record["year"])) for record in records[:-1]]
    assert [(row["id"], row["tokens"], row["year"]) for row in documents[:-1]] == expected
    assert documents[-1] == {"id": "'=1+1", "tokens": "0", "year": "", "journal": '\'@x,\r\n"é"', "column_tokens": "-3"}


def test_weights_survive_and_split_reads_the_matrix(tmp_path):
    weights = np.array([[0.1, 2], [2, 1e-7]], np.float32)
    write_corpus(tmp_path / "corpus", weights)
    assert np.array_equal(exported(tmp_path)[0].astype(np.float32), weights)
    lda_cluster.split(tmp_path / "out/counts.mtx", tmp_path / "again")
    assert np.array_equal(next(Corpus(tmp_path / "again").read()).to_csr(2).toarray(), weights)


def test_a_passage_names_its_document(tmp_path):
    lda_cluster.split([{"id": id_, "text": "bone"} for id_ in ("a#1#1", "a#1#2", "b#1")], tmp_path / "corpus")
    manifest = Manifest.read(tmp_path / "corpus")
    manifest.notes["chunk"] = 1
    manifest.write(tmp_path / "corpus")
    assert [row["document"] for row in exported(tmp_path)[2]] == ["a#1", "a#1", "b"]


def test_a_stored_rerun_has_the_rows_of_infer(tmp_path):
    model = lda_cluster.load(STORED / "home/current")
    counts, words, documents = exported(tmp_path, model)
    model.infer(out=tmp_path / "topics.csv")
    inferred = [line.split(",")[:2] for line in (tmp_path / "topics.csv").read_text().splitlines()[1:]]
    assert [[row["id"], row["tokens"]] for row in documents] == inferred
    assert model.transform(counts, vocab=words) == pytest.approx(model.transform(), abs=1e-3)
