"""The corpus that split writes, the command, and new documents for a model."""

import gzip
import json
import subprocess
import sys

import numpy as np
import pytest
from scipy import sparse

from lda_cluster.errors import InputError
from lda_cluster.ingest import batch, shards, similarity
from lda_cluster.ingest.options import ReadOptions
from lda_cluster.ingest.unseen import read_unseen, write_unseen
from lda_cluster.store.tuning import DOCUMENT_COST


def themed(documents=600, themes=8):
    """Each document draws on one theme's own 40 words."""
    random = np.random.default_rng(0)
    words = [random.integers(40, size=random.integers(60)) + 40 * random.integers(themes) for _ in range(documents)]
    return [" ".join(f"w{word}" for word in document) for document in words]


def test_empty_documents_keep_their_rows(corpus_of, save):
    found = corpus_of(save("a.csv", "id,text\n101,insulin dose\n102,the of\n103,\n104,retina scan\n"))
    assert (found.keys, found.ids) == ([0, 1, 2, 3], ["101", "102", "103", "104"])
    assert [len(bag) for bag in found.bags] == [2, 0, 0, 2]
    assert (found.account.documents, found.account.empty, found.account.tokens) == (4, 2, 4)


@pytest.mark.parametrize(
    "options", [{"shards": 7}, {"partition": "similarity"}, {"partition": "similarity", "shards": 9}]
)
def test_layout_changes_no_key_id_or_word_order(corpus_of, monkeypatch, options):
    plain = corpus_of(themed())
    monkeypatch.setattr(batch, "BATCH_DOCUMENTS", 13)
    found = corpus_of(themed(), **options)
    assert (found.keys, found.ids, found.words, found.hashes) == (plain.keys, plain.ids, plain.words, plain.hashes)
    assert [list(bag.items()) for bag in found.bags] == [list(bag.items()) for bag in plain.bags]


def test_shards_are_balanced_and_never_empty(corpus_of):
    costs = [
        info.entries + DOCUMENT_COST * info.documents for info in corpus_of(themed(), shards=7).corpus.manifest.shards
    ]
    assert len(costs) == 7 and max(costs) - min(costs) <= 2 * (40 + DOCUMENT_COST)
    uneven = ["ion", " ".join(f"w{word}" for word in range(500)), "gate", "bone"]
    for asked in 4, 90:
        assert [info.documents for info in corpus_of(uneven, shards=asked).corpus.manifest.shards] == [1] * 4


def test_similarity_gathers_themes_in_memory_and_from_disk(corpus_of, monkeypatch):
    def words_per_span(corpus):
        return np.mean([len(np.unique(next(corpus.read(span)).entries()[1])) for span in corpus.cut(16)])

    held = corpus_of(themed(), partition="similarity", shards=1).corpus
    assert words_per_span(held) < 0.4 * words_per_span(corpus_of(themed()).corpus)
    monkeypatch.setattr(similarity, "SIMILARITY_HELD_ENTRIES", 2000)
    monkeypatch.setattr(shards, "SHARD_COST", 3000)
    assert corpus_of(themed(), partition="similarity", shards=1).corpus.fingerprint == held.fingerprint


@pytest.mark.parametrize(
    ("rule", "words"),
    [(None, "gate ion bone"), ("last", "ion bone"), ("first", "ion bone"), ("keep", "ion gate ion bone")],
)
def test_repeated_ids_in_one_file(corpus_of, save, rule, words):
    found = corpus_of(
        save("a.csv", "id,text\n1,ion\n1,gate\n1,ion\n2,bone\n"), duplicates=rule, id_column=None if rule else "id"
    )
    assert [word for bag in found.bags for word in bag] == words.split()
    assert found.account.duplicates == 2


def test_later_file_revises_unless_the_ids_only_look_alike(corpus_of, refusal, save, caplog):
    first = save("a.csv", "id,text\n" + "".join(f"{number},ion\n" for number in range(9)))
    found = corpus_of([first, save("b.csv", "id,text\n3,gate\n4,ion\n")])
    assert (found.ids[-2:], found.bags[-2], found.account.documents) == (["3", "4"], {"gate": 1}, 9)
    assert "1 of 11 records" in caplog.text
    others = save("b.csv", first.read_text().replace("ion", "gate"))
    assert "--duplicates keep" in refusal([first, others])
    assert corpus_of([first, others], duplicates="first").words == ["ion"]


def test_content_hash_follows_text_and_columns(corpus_of):
    records = [{"text": "ion"}, {"text": "ion", "year": ""}, {"text": "ion", "year": 1}, {"text": "Ion"}]
    hashes = corpus_of(records).hashes
    assert hashes[0] == hashes[1] == corpus_of(["gate", "ion"]).hashes[1] and len(set(hashes)) == 3


def test_command(ldacluster, tmp_path):
    (tmp_path / "a.jsonl.gz").write_bytes(gzip.compress(b'{"text": "ion gates"}\n{"text": "the"}\n'))
    (tmp_path / "ldacluster.yaml").write_text("inputs: [a.jsonl.gz]\ncorpus: first\nsplit: {stem: none}\n")
    result = ldacluster("split")
    assert "2, of which 1 empty" in result.stdout and "text from 'text'" in result.stderr
    assert "already exists" in ldacluster("split", status=2).stderr
    piped = ldacluster("split", "-", "--out", "second", "--json", input="id;text\n1;ion gate\n")
    assert json.loads(piped.stdout).items() >= {"documents": 1, "tokens": 2, "words": 2}.items()
    failed = ldacluster("split", "-", "--out", "third", "--format", "jsonl", input="{", status=2)
    assert "standard input, line 1" in failed.stderr and not (tmp_path / "third").exists()


def test_help_imports_no_heavy_library():
    command = [sys.executable, "-X", "importtime", "-m", "lda_cluster", "split", "--help"]
    imports = subprocess.run(command, capture_output=True, text=True, check=True).stderr
    assert not any(name in imports for name in ("numpy", "xopen", "chardet", "lxml", "pyarrow", "Stemmer"))


def model_of(found):
    vocabulary = found.corpus.vocabulary
    return json.loads(json.dumps(found.corpus.manifest.preprocessing)), vocabulary.terms.take(vocabulary.kept_ids)


def test_unseen_text_gets_the_corpus_treatment(corpus_of, tmp_path):
    trained = corpus_of(
        [f"w{n}x blood pressure and therapy in rats" for n in range(20)],
        phrases=True,
        min_df=2,
        extra_stopwords=["rat"],
    )
    assert trained.words == ["blood_pressure", "therapy"]
    records = [
        {"id": "a", "text": "Therapies for rats, mpox mpox w1x"},
        {"id": "a", "text": ""},
        {"id": "b", "text": "blood pressures"},
    ]
    (found,) = read_unseen(records, *model_of(trained))
    corpus = write_unseen(records, tmp_path / "new", *model_of(trained))
    assert (found.ids.tolist(), found.unknown_tokens.tolist()) == (["a", "a", "b"], [3, 0, 0])
    for documents in found.documents, next(corpus.read()):
        assert documents.to_csr(2).toarray().tolist() == [[0, 1], [0, 0], [1, 0]]
        assert documents.keys.tolist() == [0, 1, 2]


def test_unseen_counts_are_matched_by_word_or_refused(corpus_of):
    def counts(trained, **options):
        (found,) = read_unseen(sparse.csr_matrix([[1, 2, 3]]), *model_of(trained), ReadOptions(**options))
        return found.documents.to_csr(len(trained.words)).toarray()[0].tolist()

    matrix, words = np.array([[0, 1, 1]]), ["lung", "skin", "bone"]
    assert counts(corpus_of(matrix, vocab=words), vocab=["skin", "lung", "mpox"]) == [2, 1, 0]
    assert counts(corpus_of(matrix, vocab=words)) == [1, 2, 3]
    assert counts(corpus_of(matrix, min_df=1)) == [2, 3]
    for trained in corpus_of(matrix, vocab=words, min_df=1), corpus_of(["lung skin bone"]):
        with pytest.raises(InputError, match="--vocab"):
            counts(trained)
