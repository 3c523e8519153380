import pickle
import subprocess
import sys

import numpy as np
import pytest
from sklearn.feature_extraction.text import CountVectorizer
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import GridSearchCV
from sklearn.pipeline import make_pipeline
from sklearn.utils.estimator_checks import check_estimator

import lda_cluster
from lda_cluster.methods.registry import METHODS
from tests.analysis.runs import THEMES, themed_records
from tests.corpora import planted


def test_importing_the_package_loads_nothing_heavy():
    code = "import sys, lda_cluster; assert 'numpy' not in sys.modules; lda_cluster.load; print(*sys.modules)"
    loaded = subprocess.run([sys.executable, "-c", code], capture_output=True, text=True, check=True).stdout.split()
    assert not {"scipy", "sklearn", "pyarrow", "pandas", "plotly", "paramiko"} & set(loaded)


@pytest.mark.parametrize("method", METHODS)
def test_everything_works_for_each_method(themed_corpus, tmp_path, method):
    model = lda_cluster.train(themed_corpus, tmp_path / "run", topics=np.int64(6), method=method, holdout=0.1)
    proportions = model.transform([" ".join(theme) for theme in THEMES])
    assert proportions.sum(axis=1) == pytest.approx(1)
    topics, best = model.topics(7), model.best_documents(1)
    for theme, column in zip(THEMES, proportions.argmax(axis=1), strict=True):
        assert topics[column].id == model.topic_ids[column]
        assert len(set(topics[column].words) & set(theme)) >= 3
        assert best[topics[column].id][0].excerpt.split()[0] in theme
    assert model.evaluate().perplexity < 9  # of 19 words, seven to a theme
    model.report(tmp_path / "report.html")
    for name in ("npy", "lda-c", "mallet", "ldavis"):
        assert model.export(name, tmp_path / name)


def test_scikit_learns_estimator_checks():
    check_estimator(lda_cluster.LDA(3, max_iter=4))


def test_the_estimator_in_a_pipeline():
    records = themed_records(120)
    texts, journals = ([record[name] for record in records] for name in ("text", "journal"))
    pipeline = make_pipeline(CountVectorizer(), lda_cluster.LDA(6), LogisticRegression()).fit(texts[:90], journals[:90])
    assert pickle.loads(pickle.dumps(pipeline)).score(texts[90:], journals[90:]) == 1
    assert pipeline[:-1].get_feature_names_out().tolist() == [f"lda{topic}" for topic in range(6)]


def test_the_estimator_is_the_same_model_and_can_be_searched_over(tmp_path):
    matrix, _ = planted()
    lda_cluster.split(matrix, tmp_path / "corpus")
    model = lda_cluster.train(tmp_path / "corpus", tmp_path / "run", topics=5, seed=3)
    estimator = lda_cluster.LDA(5, random_state=3, n_jobs=1).fit(matrix.tocoo())
    assert np.array_equal(estimator.transform(matrix), model.transform())
    assert estimator.components_ / estimator.components_.sum(axis=1, keepdims=True) == pytest.approx(model.topic_word())
    assert estimator.perplexity(matrix) == pytest.approx(model.evaluate().perplexity)
    assert GridSearchCV(estimator, {"n_components": [1, 5]}, cv=2).fit(matrix).best_params_ == {"n_components": 5}
