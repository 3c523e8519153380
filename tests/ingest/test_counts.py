"""The bag-of-words formats."""

import io

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from hypothesis.extra.numpy import array_shapes, arrays
from scipy import sparse
from scipy.io import mmwrite
from sklearn.datasets import dump_svmlight_file

from lda_cluster.ingest import source


def written(write):
    data = io.BytesIO()
    write(data)
    return data.getvalue()


def ldac(matrix):
    return "".join(
        f"{np.count_nonzero(row)} " + " ".join(f"{i}:{row[i]}" for i in row.nonzero()[0]) + "\n" for row in matrix
    )


def uci(matrix):
    entries = [f"{row + 1} {word + 1} {matrix[row, word]}" for row, word in np.argwhere(matrix)]
    return "\n".join(map(str, [*matrix.shape, len(entries), *entries]))


def svmlight(matrix, zero_based):
    labels = np.arange(len(matrix))
    return written(
        lambda file: dump_svmlight_file(matrix, labels, file, zero_based=zero_based, query_id=labels, comment="x")
    )


FORMATS = {
    "lda-c": ldac,
    "uci": uci,
    "mm": lambda matrix: written(lambda file: mmwrite(file, sparse.csc_matrix(matrix), symmetry="general")),
    "npz": lambda matrix: written(lambda file: sparse.save_npz(file, sparse.csc_matrix(matrix))),
    "svmlight": lambda matrix: svmlight(matrix, False),
    "svmlight-0": lambda matrix: svmlight(matrix, True),
}
MATRICES = arrays(float, array_shapes(min_dims=2, max_dims=2), elements=st.sampled_from([0, 0, 1, 2.5, 1e6])).filter(
    np.any
)


@pytest.mark.parametrize("name", FORMATS)
@settings(max_examples=20)
@given(matrix=MATRICES, piece=st.sampled_from([9, 1000]))
def test_any_matrix_comes_back(corpus_of, save, name, matrix, piece):
    words = [f"w{word}" for word in range(matrix.shape[1])]
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(source, "BATCH_BYTES", piece)
        patch.setattr(source, "HEAD_BYTES", 100 if name == "mm" else piece)
        found = corpus_of(save("counts", FORMATS[name](matrix)), format=name, vocab=words)
    assert found.words == words
    assert found.bags == [{words[word]: row[word] for word in row.nonzero()[0]} for row in matrix]


@pytest.mark.parametrize("name", ["lda-c", "uci", "mm", "svmlight", "svmlight-0"])
def test_format_is_told_from_the_content(corpus_of, save, name):
    found = corpus_of(save("counts.txt", FORMATS[name](np.array([[1, 0, 2], [0, 0, 0], [0, 3, 0]]))))
    assert found.bags == [{"0": 1, "2": 2}, {}, {"1": 3}]


def test_repeated_words_add_up_and_zeros_go(corpus_of, save):
    assert corpus_of(save("a.ldac", "4 2:1 0:0 2:3 1:1\n")).bags == [{"2": 4, "1": 1}]


def test_vocabulary_beside_the_file_keeps_its_ids(corpus_of, save):
    path = save("docword.x.txt", "1\n4\n2\n1 3 5\n1 4 1\n")
    path.with_name("vocab.x.txt").write_bytes("\ufeffThe\r\nnull\r\nnull\r\nThe\r\n\r\n".encode())
    found = corpus_of(path)
    assert (found.words, found.corpus.shard(0).words.tolist()) == (["The", "null", "null", "The"], [2, 3])
    assert corpus_of(path, vocab="none").words == ["0", "1", "2", "3"]
    assert corpus_of(path, stopwords="english").bags == [{"null": 5}]


def test_svmlight_with_words(corpus_of, save):
    found = corpus_of(save("a.svmlight", "physics\tspin:2 C#:1 10:30:1\nstats\t\nstats\tmean:1 spin:1\n"))
    assert found.bags == [{"spin": 2, "C#": 1, "10:30": 1}, {}, {"mean": 1, "spin": 1}]
    assert [columns["label"] for columns in found.columns] == ["physics", "stats", "stats"]


def test_matrices_in_memory(corpus_of, refusal):
    matrix = np.array([[0, 2, 1], [3, 0, 0]])
    for given_matrix in matrix, sparse.coo_array(matrix), sparse.csr_matrix(matrix):
        found = corpus_of(given_matrix, vocab=np.array(["a", "b", "c"]))
        assert (found.ids, found.bags) == (["0", "1"], [{"b": 2, "c": 1}, {"a": 3}])
    assert "transpose" in refusal(matrix.T, vocab=["a", "b", "c"])
    assert "row 1" in refusal(-matrix)


@pytest.mark.parametrize(("last", "bags"), [("0:1", [{"gate": 1}, {"ion": 1}]), ("3:1", [{"ion": 1}, {"bone": 1}])])
def test_the_first_word_id_is_told_from_the_last_line(corpus_of, refusal, save, last, bags):
    lines, words = "0 1:1 # 0:1 3:1\n" * 10_000, ["ion", "gate", "bone"]
    found = corpus_of(save("a.svm", f"{lines}1\t{last}\n"), vocab=words)
    assert found.bags == [bags[0]] * 10_000 + [bags[1]]
    assert "line 10,002: the count -1" in refusal(save("a.svm", f"{lines}1 {last}\n1 1:-1\n"), vocab=words)


def test_without_a_vocabulary_only_a_zero_shows_the_first_word_id(corpus_of, refusal, save):
    lines = "0 1:1\n" * 20_000
    assert "--format svmlight for ids from 1, or --format svmlight-0" in refusal(save("a.svm", lines))
    assert corpus_of(save("a.svm", lines + "0 0:1\n")).bags[-2:] == [{"1": 1}, {"0": 1}]
