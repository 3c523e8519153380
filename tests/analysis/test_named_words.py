"""Searches, seed words and new text find kinds, acronyms and names as `split` made them."""

import pytest

import lda_cluster
from lda_cluster.analysis.search import searched_rows
from lda_cluster.training.seeding import seed_topics

TEXT = "People in China with AIDS, Down syndrome or hepatitis B have T cells, and need aid with hepatitis C."


@pytest.fixture(scope="module")
def trained(tmp_path_factory):
    folder = tmp_path_factory.mktemp("named")
    lda_cluster.split([TEXT] * 4, folder / "corpus")
    return lda_cluster.train(folder / "corpus", folder / "run", topics=2, iterations=2).trained


@pytest.mark.parametrize(
    ("query", "words"),
    [
        ("AIDS", ["AIDS"]),
        ("aids", ["aid"]),
        ("china", ["China"]),
        ("Down syndrome", ["Down", "syndrome"]),
        ("down with hepatitis B", ["hepatitis_b"]),
        ("Hepatitis B", ["hepatitis_b"]),
        ("T-cell", ["t_cells"]),
    ],
)
def test_typed_words(trained, query, words):
    assert trained.spellings.take(searched_rows(trained, query)).tolist() == words
    _, anchors = seed_topics(trained, {"one": [query]}, is_trained=True)
    assert trained.spellings.take(anchors.words).tolist() == words
