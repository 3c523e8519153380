"""Documents' topic proportions under a fixed model, by the same map that workers run."""

import threading
from collections.abc import Callable, Iterable, Iterator
from dataclasses import replace
from functools import cached_property
from typing import Protocol

import numpy as np

from lda_cluster.analysis.tuning import (
    CHUNK_CELLS,
    CHUNK_DOCUMENTS,
    CHUNKS_AHEAD,
    INFER_TOLERANCE,
    INFER_TOTAL_TOLERANCE,
    MOST_INFER_ITERATIONS,
    PART_TABLE_CELLS,
    WHOLE_TABLE_CELLS,
    WORDS_PER_ENTRY,
)
from lda_cluster.core.documents import Documents
from lda_cluster.core.model import Model
from lda_cluster.kernels import choose_instruction_set
from lda_cluster.methods.step import Step
from lda_cluster.methods.variational.estep import Infer
from lda_cluster.methods.workspace import ModelRows, Workspace
from lda_cluster.parallel import available_cores, map_ahead
from lda_cluster.store.themes import added_up, ungrouped
from lda_cluster.store.trained import TrainedModel


def ordered_map[Item, Result](
    function: Callable[[Item], Result], items: Iterable[Item], threads: int | None
) -> Iterator[Result]:
    """A lazy `map`, on all cores by default."""
    threads = threads or available_cores()
    return map(function, items) if threads == 1 else map_ahead(function, items, threads, CHUNKS_AHEAD * threads)


def chunks(length: int, n_topics: int) -> list[slice]:
    """Runs of documents that are each one call's worth."""
    size = max(1, min(CHUNK_DOCUMENTS, CHUNK_CELLS // n_topics))
    return [slice(start, start + size) for start in range(0, length, size)]


def infer_step(n_topics: int, inner_iterations: int | None = None, inner_tolerance: float | None = None) -> Step:
    tolerance = min(INFER_TOLERANCE, INFER_TOTAL_TOLERANCE / n_topics) if inner_tolerance is None else inner_tolerance
    sweeps = MOST_INFER_ITERATIONS if inner_iterations is None else inner_iterations
    return Step("infer", options={"inner_iterations": sweeps, "tolerance": tolerance}, part="all")


class Fitter:
    """Call it from any thread. It returns each document's tokens and its proportions."""

    def __init__(self, model: Model, step: Step | None = None) -> None:
        self.model = model
        self.step = step or infer_step(model.n_topics)
        self._instruction_set = choose_instruction_set()
        self._lock = threading.Lock()
        self._own = threading.local()

    @cached_property
    def _whole(self) -> Infer:
        return Infer(self.step, self.model, Workspace(self._instruction_set, 1), ModelRows.of(self.model))

    def __call__(self, documents: Documents) -> tuple[np.ndarray, np.ndarray]:
        n_words, n_topics = self.model.n_words, self.model.n_topics
        entries = np.cumsum(documents.stops - documents.starts)
        if n_words * n_topics <= WHOLE_TABLE_CELLS and WORDS_PER_ENTRY * entries[-1] >= n_words:
            with self._lock:
                whole = self._whole
            return self._run(whole, documents)
        edges = np.flatnonzero(np.diff(entries * n_topics // PART_TABLE_CELLS)) + 1
        parts = [self._with_own_table(documents.select(part)) for part in np.split(np.arange(len(documents)), edges)]
        tokens, proportions = zip(*parts, strict=True)
        return np.concatenate(tokens), np.concatenate(proportions)

    def _with_own_table(self, documents: Documents) -> tuple[np.ndarray, np.ndarray]:
        if not hasattr(self._own, "workspace"):
            self._own.workspace = Workspace(self._instruction_set, 1)
        offsets, rows, counts = documents.entries()
        # Row 0 keeps the table from being empty.
        used, words = np.unique(np.pad(rows, (0, 1)), return_inverse=True)
        packed = replace(documents, starts=offsets[:-1], stops=offsets[1:], counts=counts)
        packed = replace(packed, words=words.astype(np.int32), word_rows=np.arange(len(used), dtype=np.int32))
        part = self.model.restricted_to(used)
        return self._run(Infer(self.step, part, self._own.workspace, ModelRows.of(part)), packed)

    @staticmethod
    def _run(task: Infer, documents: Documents) -> tuple[np.ndarray, np.ndarray]:
        results = task.run(documents, {}, None).per_document
        return results["tokens"], results["proportions"]


class HasDocuments(Protocol):
    @property
    def documents(self) -> Documents: ...


def fit_each[Batch: HasDocuments](
    trained: TrainedModel, batches: Iterable[Batch], threads: int | None = None, step: Step | None = None
) -> Iterator[tuple[Batch, np.ndarray, np.ndarray]]:
    """Each batch with its documents' tokens and proportions. A theme's proportion is the sum of its topics'."""
    fitter = Fitter(ungrouped(trained).model, step)

    def fit(batch: Batch) -> tuple[Batch, np.ndarray, np.ndarray]:
        tokens, proportions = fitter(batch.documents)
        return batch, tokens, added_up(trained, proportions)

    return ordered_map(fit, batches, threads)
