import numpy as np
import pytest

import lda_cluster
from lda_cluster.store.corpus import Corpus
from lda_cluster.training.small_corpus import suitable_topics
from tests.corpora import planted, write_corpus


@pytest.mark.parametrize(
    ("documents", "words", "count", "holdout", "expected"),
    [
        (214, 100, 35, 0, 30),
        (214, 100, 35, 0.5, 15),
        (3000, 4, 1, 0, 12),
        (3000, 4, 0.125, 0, 12),
        (3, 4, 1, 0, 2),
    ],
)
def test_the_scarcer_of_documents_and_tokens_decides(tmp_path, documents, words, count, holdout, expected):
    corpus = write_corpus(tmp_path / "corpus", np.full((documents, words), count))
    assert suitable_topics(Corpus(corpus.folder, holdout)) == expected


def test_train_says_once_that_the_corpus_is_too_small(tmp_path, ldacluster, caplog):
    corpus = write_corpus(tmp_path / "corpus", planted(documents=58, length=130)[0]).folder
    said = ldacluster("train", "--iterations", 2, "--quiet").stderr
    assert said.count("too small for 50 topics") == 1 and "About 7 would suit its 58 documents" in said

    lda_cluster.train(corpus, tmp_path / "run", iterations=2)
    for name, options in {"few": {"topics": 14}, "hdp": {"method": "hdp"}, "next": {"init": tmp_path / "run"}}.items():
        lda_cluster.train(corpus, tmp_path / name, iterations=2, **options)
    assert "too small" not in caplog.text
    lda_cluster.train(corpus, tmp_path / "many", topics=15, iterations=2)
    assert "too small for 15 topics" in caplog.text
