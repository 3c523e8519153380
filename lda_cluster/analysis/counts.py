"""Counts that are given to a trained model. A column's place alone does not say which word it is."""

from contextlib import suppress
from dataclasses import replace
from typing import Any

from lda_cluster.analysis.matched import has_numbers_for_words, rows_of_words
from lda_cluster.errors import InputError
from lda_cluster.ingest.columns import IDS, plain_name
from lda_cluster.ingest.counts import load_vocabulary
from lda_cluster.ingest.options import ReadOptions
from lda_cluster.store.run import Run
from lda_cluster.store.trained import TrainedModel


def refuse_frame_of_counts(documents: Any) -> None:
    """It would be read as records, and the counts of a word such as `text` or `title` as their text."""
    if not hasattr(documents, "select_dtypes"):
        return
    others = documents.select_dtypes(exclude=["number", "bool"]).columns
    if len(documents) and len(others) < len(documents.columns) and all(plain_name(str(name)) in IDS for name in others):
        raise InputError(
            "The data frame holds numbers and no text. If its columns are the counts of words, give them as a matrix: "
            "frame.to_numpy(), with vocab=frame.columns."
        )


def checked_reading(run: Run, trained: TrainedModel, documents: Any, reading: ReadOptions) -> ReadOptions:
    """The options, with the words of a given vocabulary as the model's terms."""
    refuse_frame_of_counts(documents)
    is_matrix = len(getattr(documents, "shape", ())) == 2 and not hasattr(documents, "columns")
    if has_numbers_for_words(trained.preprocessing):
        if is_matrix:
            _require_training_width(run, trained, documents.shape[1])
        return reading
    words = load_vocabulary(reading)
    if not words:
        if is_matrix:
            raise InputError(
                "The matrix has no vocabulary, so its columns cannot be matched to the model's words. Give their words "
                "as vocab=, such as vectorizer.get_feature_names_out() or, for the model's own, model.vocabulary."
            )
        return reading
    terms, rows = trained.terms.tolist(), rows_of_words(trained, words)
    return replace(reading, vocab=[terms[row] if row >= 0 else word for word, row in zip(words, rows, strict=True)])


def _require_training_width(run: Run, trained: TrainedModel, width: int) -> None:
    # Without its corpus, the model does not know of columns that were pruned after its last.
    expected = max(width, int(trained.terms[len(trained.terms) - 1]) + 1)
    with suppress(InputError):
        expected = len(run.corpus().vocabulary.terms)
    if width != expected:
        raise InputError(
            f"The matrix has {width:,} columns, and the model was trained on {expected:,} that had no vocabulary. "
            "Give counts with the same columns."
        )
