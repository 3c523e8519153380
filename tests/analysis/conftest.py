import pytest

import lda_cluster
from tests.analysis.runs import theme_counts, themed_records, write_run


@pytest.fixture(scope="session")
def themed_corpus(tmp_path_factory):
    folder = tmp_path_factory.mktemp("themed") / "corpus"
    lda_cluster.split(themed_records(), folder, shards=3)
    return folder


@pytest.fixture
def themed(themed_corpus, tmp_path):
    """The model in `run`: topics 4, 7 and 9, with shares of 0.1, 0.7 and 0.2."""
    return write_run(tmp_path / "run", themed_corpus, theme_counts(themed_corpus, [1000, 7000, 2000]), ids=[4, 7, 9])
