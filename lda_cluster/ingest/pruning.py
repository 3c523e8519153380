"""Which words get a row in the model."""

from collections.abc import Iterable, Sequence

import numpy as np

from lda_cluster.errors import InputError
from lda_cluster.ingest.batch import Bags
from lda_cluster.ingest.options import PruningOptions
from lda_cluster.ingest.tuning import DEFAULT_MAX_WORDS, DEFAULT_MIN_DF
from lda_cluster.kernels.tokens import add_frequencies


def word_frequencies(parts: Iterable[Bags], n_words: int) -> tuple[np.ndarray, np.ndarray]:
    """The documents that hold each word, and its tokens."""
    documents, tokens = np.zeros(n_words, np.int64), np.zeros(n_words)
    for bags in parts:
        add_frequencies(bags.words, bags.counts, documents, tokens)
    return documents, tokens


class Pruning(PruningOptions):
    """A limit that is None gets its default. Counts are then not pruned, and text is pruned by its size."""

    def limits(self, documents: int, *, counts: bool) -> tuple[int, float, int | None]:
        """The fewest and the most documents that a word may be in, and the most words."""
        min_df = self.min_df
        if min_df is None:
            min_df = 0 if counts else max(value for size, value in DEFAULT_MIN_DF.items() if documents >= size)
        max_df = self.max_df or 1
        max_words = self.max_words or (None if counts else DEFAULT_MAX_WORDS)
        return min_df, max_df * documents if max_df <= 1 else max_df, max_words

    def kept(
        self,
        document_counts: np.ndarray,
        documents: int,
        *,
        counts: bool,
        stopped: Sequence[int] = (),
        protected: Sequence[int] = (),
    ) -> np.ndarray:
        """Whether each word stays. The `protected` words stay whatever the limits are."""
        min_df, max_df, max_words = self.limits(documents, counts=counts)
        kept = (document_counts >= min_df) & (document_counts <= max_df)
        kept[list(stopped)] = False
        if max_words and kept.sum() > max_words:
            kept[np.argsort(-document_counts * kept - kept, kind="stable")[max_words:]] = False
        kept[list(protected)] |= document_counts[list(protected)] > 0
        if not document_counts.any():
            raise InputError(
                f"None of the {documents:,} documents holds a word"
                + ("." if counts else " other than stop words and numbers. Check --format and --text-column.")
            )
        if not document_counts[kept].any():
            raise InputError(f"Pruning leaves no words. Lower --min-df, which is {min_df}, or raise --max-df.")
        return kept
