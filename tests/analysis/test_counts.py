"""Counts that are given to a trained model."""

import shutil

import numpy as np
import pandas as pd
import pytest
from scipy import sparse
from sklearn.feature_extraction.text import CountVectorizer

import lda_cluster
from lda_cluster import InputError
from tests.analysis.runs import themed_records, write_run

WORDS = ["lung", "text", "7"]
COUNTS = 9 * np.eye(3)
FILES = {"new.ldac": "1 2:9\n", "new.mtx": "%%MatrixMarket matrix coordinate real general\n1 3 1\n1 3 9\n"}


def model_of(tmp_path, documents, **options):
    """A topic for each word."""
    account = lda_cluster.split(documents, tmp_path / "corpus", **options)
    return write_run(tmp_path / "run", tmp_path / "corpus", 100 * np.eye(account.words))


@pytest.fixture
def count_files(tmp_path):
    """Each holds one document, of the third word."""
    sparse.save_npz(tmp_path / "new.npz", sparse.csr_matrix(COUNTS[2:]))
    for name, content in FILES.items():
        (tmp_path / name).write_text(content)
    return [tmp_path / name for name in ("new.npz", *FILES)]


@pytest.mark.parametrize(
    ("training", "options"), [(COUNTS, {"vocab": WORDS}), ([WORDS] * 3, {})], ids=["counts", "text"]
)
def test_a_model_of_words_refuses_counts_without_them(tmp_path, count_files, training, options):
    model = model_of(tmp_path, training, **options)
    lda_cluster.split(np.ones((2, 8)), tmp_path / "numbered")
    for counts in (COUNTS, sparse.csr_array(COUNTS), *count_files, tmp_path / "numbered"):
        for use in (model.transform, model.evaluate):
            with pytest.raises(InputError, match="no vocabulary"):
                use(counts)
        for placement in ({}, {"nodes": 1, "launcher": "local"}):
            with pytest.raises(InputError, match="no vocabulary"):
                model.infer(counts, out=tmp_path / "out.csv", **placement)
    for counts in (COUNTS[2:], *count_files):
        assert model.transform(counts, vocab=WORDS[::-1]).argmax(axis=1).tolist() == [0]
    (tmp_path / "vocab.txt").write_text("\n".join(WORDS[::-1]))
    assert model.transform(count_files[0]).argmax(axis=1).tolist() == [0]


def test_a_model_of_numbers_takes_counts_with_the_same_columns(tmp_path, count_files):
    model = model_of(tmp_path, np.array([[1, 1, 1], [0, 1, 1]]), min_df=2)
    assert model.vocabulary == ["1", "2"]
    for counts in (COUNTS[2:], *count_files):
        assert model.transform(counts).argmax(axis=1).tolist() == [1]
    for width in (2, 4):
        with pytest.raises(InputError, match=f"has {width} columns, and the model was trained on 3"):
            model.transform(np.ones((1, width)))
    shutil.rmtree(tmp_path / "corpus")
    assert model.transform(COUNTS[2:]).argmax(axis=1).tolist() == [1]
    with pytest.raises(InputError, match="has 2 columns"):
        model.transform(np.ones((1, 2)))


def test_a_vocabulary_is_matched_as_text_would_be(themed, tmp_path):
    texts = [record["text"] for record in themed_records(9)] + ["Fractures of the retinas"]
    vectoriser = CountVectorizer(lowercase=False, ngram_range=(1, 2))
    counts, words = vectoriser.fit_transform(texts), vectoriser.get_feature_names_out()
    lda_cluster.split(counts, tmp_path / "counts", vocab=words)
    for found in (themed.transform(counts, vocab=words), themed.transform(tmp_path / "counts")):
        assert found == pytest.approx(themed.transform(texts), abs=1e-5)
    for own in (themed.vocabulary, themed.trained.terms.tolist()):
        assert np.array_equal(themed.transform(np.eye(19), vocab=own), themed.transform(themed.vocabulary))


@pytest.mark.parametrize("columns", [WORDS, None, ["a", "b", "c"]])
@pytest.mark.parametrize("ids", [{}, {"id": ["a", "b", "c"]}])
def test_a_data_frame_of_counts_is_not_read_as_text(tmp_path, columns, ids):
    model, frame = model_of(tmp_path, COUNTS, vocab=WORDS), pd.DataFrame(COUNTS, columns=columns).assign(**ids)
    for use in (model.transform, model.evaluate, lambda frame: lda_cluster.split(frame, tmp_path / "other")):
        with pytest.raises(InputError, match=r"vocab=frame\.columns"):
            use(frame)


def test_a_data_frame_of_text_is_read_whatever_its_width(tmp_path):
    model = model_of(tmp_path, COUNTS, vocab=WORDS)
    assert model.transform(pd.DataFrame([{"id": 1, "year": 2000, "text": "text"}])).argmax(axis=1).tolist() == [1]


def test_transform_warns_when_most_words_are_unknown(themed, caplog):
    themed.transform(["retina scan zebra"])
    assert "unknown" not in caplog.text
    themed.transform(["retina zebra crossing"])
    assert "Most of the input's words are unknown" in caplog.text
