"""The map on the threads of one process: all of a run on a laptop, and each worker's share on a cluster."""

import time
from collections import Counter, deque
from collections.abc import Sequence
from dataclasses import replace
from functools import lru_cache
from itertools import pairwise
from pathlib import Path

import numpy as np

from lda_cluster.kernels import sparse
from lda_cluster.mapping.state import HeldState
from lda_cluster.methods.hashing import scramble, stream
from lda_cluster.methods.maps import MAPS, Map
from lda_cluster.methods.step import Step
from lda_cluster.methods.workspace import Workspace
from lda_cluster.parallel import parallel_map
from lda_cluster.store.corpus import Corpus, Span
from lda_cluster.store.documents import Documents
from lda_cluster.store.model import Model
from lda_cluster.store.rows import ENTRIES_PER_THREAD, Rows
from lda_cluster.store.statistics import Statistics, add_statistics

# Threads take chunks as they come free. More chunks even out the finish, and each costs a little Python.
CHUNKS_PER_THREAD = 8
# Bounds a chunk's memory, and the wait for an interrupt.
LARGEST_CHUNK = 8192


def _room(shape: tuple[int, int]) -> tuple[int, int]:
    """A tally's width is a power of two anyway, so one serves while the HDP's topics come and go."""
    return shape[0], 1 << (shape[1] - 1).bit_length()


class Engine:
    def __init__(self, corpus: Corpus, instruction_set: str, threads: int, state_folder: Path) -> None:
        self.corpus = corpus
        self.instruction_set = instruction_set
        self.threads = threads
        self.costs: Counter[str] = Counter()
        self._workspace = Workspace(instruction_set, threads, corpus.longest_document)
        self._state = HeldState(corpus, state_folder)
        self._tallies: dict[str, tuple[tuple[int, int], list[sparse.Tally]]] = {}
        self._chunks = lru_cache(64)(self._cut_chunks)
        self._words_in = lru_cache(4)(self._find_words)
        self._common_words = lru_cache(1)(self._find_common_words)

    def map(self, step: Step, model: Model, span: Span | None = None) -> Statistics:
        return self.map_spans(step, model, [span or (0, self.corpus.positions)])

    def words_in(self, spans: Sequence[Span]) -> np.ndarray:
        """The model's rows that these spans use, rising."""
        return self._words_in(tuple(map(tuple, spans)))

    def map_spans(self, step: Step, model: Model, spans: Sequence[Span], words: np.ndarray | None = None) -> Statistics:
        """With `words`, the model holds only those rows. The result has a row for every word all the same."""
        started = time.perf_counter()
        word_rows = self.corpus.vocabulary.word_rows
        if step.least_tokens:
            common = self._common_words(step.least_tokens)
            rows = common if words is None else np.flatnonzero(np.isin(words, common, kind="table"))
            model, words = model.restricted_to(rows), rows if words is None else words[rows]
        if words is not None:
            word_rows = np.full(len(word_rows), -1, np.int32)
            word_rows[self.corpus.vocabulary.kept_ids[words]] = np.arange(len(words))
        chunks = [chunk for start, stop in spans for chunk in self._chunks((start, stop), step.batches)]
        if step.state != "none":
            self._state.begin(step, chunks)
        task = MAPS[step.map](step, model, self._workspace)
        prepared = time.perf_counter()

        # Taken out while they are in use, so that a step that fails cannot leave counts behind for the next.
        tallies, self._tallies = self._take_tallies(task), {}
        results = self._run(step, task, chunks, word_rows, tallies)
        computed = time.perf_counter()

        tables = {name: self._drain(by_thread, task.tables[name][1]) for name, by_thread in tallies.items()}
        self._tallies = {name: (_room(task.tables[name]), by_thread) for name, by_thread in tallies.items()}
        if words is not None and "words" in tables:
            tables["words"] = tables["words"].placed_at(words, model.n_words)
        state_files = self._state.finish(step, chunks) if step.state != "none" else []
        seconds = np.diff([started, prepared, computed, time.perf_counter()]).tolist()
        self.costs.update(dict(zip(("prepare_seconds", "compute_seconds", "collect_seconds"), seconds, strict=True)))
        return replace(add_statistics(results), tables=tables, state_files=state_files)

    def _run(
        self, step: Step, task: Map, chunks: list[Span], word_rows: np.ndarray, tallies: dict[str, list[sparse.Tally]]
    ) -> list[Statistics]:
        waiting = deque(chunks)

        def work(thread: int) -> list[Statistics]:
            own_tallies = {name: by_thread[thread] for name, by_thread in tallies.items()}
            results: list[Statistics] = []
            while True:
                try:
                    chunk = waiting.popleft()
                except IndexError:
                    return results
                assignments = self._state.held[chunk].topics if step.state != "none" else None
                results.append(task.run(self._documents(step, chunk, word_rows), own_tallies, assignments))

        try:
            return [result for results in parallel_map(work, range(self.threads), self.threads) for result in results]
        finally:
            waiting.clear()  # stops the other threads after an error or an interrupt

    def _documents(self, step: Step, chunk: Span, word_rows: np.ndarray) -> Documents:
        (documents,) = self.corpus.read(chunk, step.part)
        if step.batches > 1:
            hands = scramble(documents.keys, stream(step.seed, "batches", step.shuffle)) % np.uint64(step.batches)
            documents = documents.select(np.flatnonzero(hands == step.batch))
        return replace(documents, word_rows=word_rows)

    def _cut_chunks(self, span: Span, batches: int) -> list[Span]:
        """Each lies within one shard."""
        pieces = 1 if self.threads == 1 else self.threads * max(2, CHUNKS_PER_THREAD // batches)
        chunks: list[Span] = []
        for start, stop in self.corpus.cut(max(pieces, (span[1] - span[0]) // (LARGEST_CHUNK * batches)), span):
            sizes = [rows.stop - rows.start for _, rows in self.corpus.locate((start, stop))]
            chunks += pairwise(np.cumsum([start, *sizes]).tolist())
        return chunks

    def _find_words(self, spans: tuple[Span, ...]) -> np.ndarray:
        vocabulary = self.corpus.vocabulary
        used = np.zeros(len(vocabulary.kept), bool)
        for span in spans:
            for chunk in self._chunks(span, 1):
                ((index, rows),) = self.corpus.locate(chunk)
                shard = self.corpus.shard(index)
                used[shard.words[shard.offsets[rows.start] : shard.offsets[rows.stop]]] = True
        return np.flatnonzero(used[vocabulary.kept])

    def _find_common_words(self, least_tokens: float) -> np.ndarray:
        vocabulary = self.corpus.vocabulary
        return np.flatnonzero(vocabulary.token_counts[vocabulary.kept] >= least_tokens)

    def _take_tallies(self, task: Map) -> dict[str, list[sparse.Tally]]:
        tallies = {}
        for name, shape in task.tables.items():
            kept_room, kept = self._tallies.pop(name, (None, []))
            tallies[name] = (
                kept if kept_room == _room(shape) else [sparse.Tally(*_room(shape)) for _ in range(self.threads)]
            )
        return tallies

    def _drain(self, tallies: list[sparse.Tally], width: int) -> Rows:
        running = np.cumsum(sum(tally.block_sizes() for tally in tallies))
        total = int(running[-1]) if len(running) else 0
        parts = max(1, min(self.threads, total // ENTRIES_PER_THREAD))
        edges = [0, *np.searchsorted(running, total * np.arange(1, parts) // parts).tolist(), len(running)]
        blocks = parallel_map(
            lambda span: sparse.drain(tallies, *span), pairwise(edges), self.threads if parts > 1 else 1
        )
        return Rows.stacked(blocks, width)
