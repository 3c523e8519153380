"""A scikit-learn transformer from word counts to topic proportions."""

from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import numpy as np
from scipy.sparse import csr_matrix

from lda_cluster import api
from lda_cluster.analysis.fitting import Fitter, chunks, ordered_map
from lda_cluster.analysis.perplexity import Completion, complete, learned_rows
from lda_cluster.core.documents import Documents
from lda_cluster.errors import InputError
from lda_cluster.ingest.counts import COUNT_LIMIT
from lda_cluster.parallel import available_cores

try:
    from sklearn.base import BaseEstimator, ClassNamePrefixFeaturesOutMixin, TransformerMixin
    from sklearn.utils import check_random_state
    from sklearn.utils.validation import check_is_fitted, check_non_negative, validate_data
except ImportError as error:
    raise ImportError("lda_cluster.LDA needs scikit-learn 1.10 or later: pip install scikit-learn") from error


class LDA(ClassNamePrefixFeaturesOutMixin, TransformerMixin, BaseEstimator):
    """A replacement for scikit-learn's LatentDirichletAllocation, with the same names for its parameters.

    `method` is auto, vem, gibbs, polya-urn or hdp. The HDP starts from `n_components` topics and ends with
    `n_components_`. `n_jobs=None` uses every core, and has no effect on the result. For the other parameters, None
    means the default of `ldacluster train`.
    """

    def __init__(
        self,
        n_components: int = 10,
        *,
        method: str = "auto",
        doc_topic_prior: float | None = None,
        topic_word_prior: float | None = None,
        max_iter: int | None = None,
        n_jobs: int | None = None,
        random_state: Any = 0,
    ) -> None:
        self.n_components = n_components
        self.method = method
        self.doc_topic_prior = doc_topic_prior
        self.topic_word_prior = topic_word_prior
        self.max_iter = max_iter
        self.n_jobs = n_jobs
        self.random_state = random_state

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.input_tags.positive_only = tags.input_tags.sparse = True
        tags.transformer_tags.preserves_dtype = ["float64", "float32"]
        return tags

    def fit(self, X: Any, y: Any = None) -> LDA:
        counts, seed = self._counts(X, reset=True), self.random_state
        if not isinstance(seed, int | np.integer):
            seed = check_random_state(seed).randint(2**31 - 1)
        options = {"alpha": self.doc_topic_prior, "eta": self.topic_word_prior, "iterations": self.max_iter}
        options |= {"topics": self.n_components, "seed": seed, "threads": self._threads()}
        with TemporaryDirectory(ignore_cleanup_errors=True) as folder:
            api.split(counts, Path(folder, "corpus"))
            fitted = api.train(Path(folder, "corpus"), Path(folder, "run"), method=self.method, **options)
            self.n_iter_ = len(fitted.run.progress()["iterations"])
        self.model_ = fitted.trained.model
        self.n_components_ = self._n_features_out = self.model_.n_topics
        self.doc_topic_prior_, self.topic_word_prior_ = self.model_.alpha, self.model_.eta
        return self

    @property
    def components_(self) -> np.ndarray:
        """The tokens of each word in each topic plus the prior, as topics × words. Each use builds the dense array."""
        return self.model_.rows.to_dense().T * self.model_.unit + self.model_.eta

    def transform(self, X: Any) -> np.ndarray:
        check_is_fitted(self)
        counts = self._counts(X)
        results = ordered_map(Fitter(self.model_), self._batches(counts), self._threads())
        return np.concatenate([proportions for _, proportions in results], dtype=counts.dtype)

    def score(self, X: Any, y: Any = None) -> float:
        """The log-likelihood of half of each document, given the other half. Higher is better."""
        return self._complete(X).log_likelihood

    def perplexity(self, X: Any) -> float:
        """The perplexity of half of each document, given the other half. Lower is better."""
        if (perplexity := self._complete(X).perplexity) is None:
            raise InputError("These documents hold no word that the model was trained on.")
        return perplexity

    def _complete(self, X: Any) -> Completion:
        check_is_fitted(self)
        rows = learned_rows(self.model_, np.arange(self.model_.n_words))
        batches = (replace(batch, word_rows=rows) for batch in self._batches(self._counts(X)))
        return complete(self.model_, batches, self._threads())

    def _batches(self, counts: csr_matrix) -> Iterator[Documents]:
        return map(Documents.from_csr(counts).select, chunks(counts.shape[0], self.model_.n_topics))

    def _counts(self, X: Any, *, reset: bool = False) -> csr_matrix:
        X = validate_data(self, X, reset=reset, accept_sparse="csr", dtype=[np.float64, np.float32])
        check_non_negative(X, type(self).__name__)
        counts = csr_matrix(X, copy=True)
        counts.sum_duplicates()
        counts.eliminate_zeros()
        if counts.nnz and counts.data.max() > COUNT_LIMIT:
            raise InputError(f"A count is over the limit of {COUNT_LIMIT:,}.")
        return counts

    def _threads(self) -> int:
        jobs = self.n_jobs or -1
        return jobs if jobs > 0 else max(1, available_cores() + 1 + jobs)
