"""The token assignments that one process holds between steps."""

from collections.abc import Sequence
from pathlib import Path

import numpy as np

from lda_cluster.kernels import sparse
from lda_cluster.mapping.runner import StateLostError
from lda_cluster.methods.step import Step
from lda_cluster.parallel import parallel_map
from lda_cluster.store.assignments import Assignments, read_assignments, write_assignments
from lda_cluster.store.corpus import Corpus, Span


class HeldState:
    def __init__(self, corpus: Corpus, folder: Path, threads: int) -> None:
        self.corpus = corpus
        self.folder = folder
        self.threads = threads
        self.held: dict[Span, Assignments] = {}
        self.after_step: dict[Span, int] = {}

    def begin(self, step: Step, chunks: Sequence[Span]) -> None:
        """Get the assignments that the step starts from. They are stale until `finish`, in case it fails midway."""
        # Other chunks stay only while they can still be of use: a worker may be given a step in several parts.
        current = {chunk for chunk, number in self.after_step.items() if number in (step.number - 1, step.number)}
        self.held = {chunk: self.held[chunk] for chunk in current}
        self.after_step = {chunk: self.after_step[chunk] for chunk in current}
        missing = [chunk for chunk in chunks if self.after_step.pop(chunk, None) != step.number - 1]
        if step.state == "start":
            new = [chunk for chunk in chunks if chunk not in self.held]
            self.held |= zip(new, parallel_map(self._blank, new, self.threads), strict=True)
        elif missing and step.saved_state:
            self.held |= read_assignments(self.folder, step.saved_state, missing)
        elif missing:
            raise StateLostError

    def finish(self, step: Step, chunks: Sequence[Span]) -> list[str]:
        """Returns the names of the files that were saved."""
        self.after_step |= dict.fromkeys(chunks, step.number)
        if not (step.save_state and chunks):
            return []
        return [write_assignments(self.folder, step.number, {chunk: self.held[chunk] for chunk in chunks})]

    def _blank(self, chunk: Span) -> Assignments:
        ((index, rows),) = self.corpus.locate(chunk)
        (documents,) = self.corpus.read(chunk)
        lengths = np.zeros(chunk[1] - chunk[0] + 1, np.int64)
        lengths[1:][self.corpus.members(self.corpus.shard(index), rows, "training")] = sparse.count_tokens(documents)
        return Assignments(np.cumsum(lengths), np.zeros(lengths.sum(), np.uint16))
