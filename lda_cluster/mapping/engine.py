"""A step's tasks on the threads of one process: all of a run on a laptop, and each worker's share on a cluster."""

import time
from collections import Counter, deque
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import replace
from functools import lru_cache
from itertools import pairwise
from pathlib import Path

import numpy as np

from lda_cluster.core.blocks import Block
from lda_cluster.core.documents import Documents
from lda_cluster.core.model import Model
from lda_cluster.core.rows import PackedRows, Rows
from lda_cluster.core.statistics import Statistics, add_statistics
from lda_cluster.kernels import sparse
from lda_cluster.mapping import tuning
from lda_cluster.mapping.counting import Tallies, WordCounts
from lda_cluster.mapping.state import HeldState
from lda_cluster.methods.hashing import scramble, stream
from lda_cluster.methods.maps import MAPS, Map
from lda_cluster.methods.step import Step
from lda_cluster.methods.workspace import ModelRows, Workspace
from lda_cluster.parallel import parallel_map
from lda_cluster.store.blocks import write_block
from lda_cluster.store.corpus import Corpus, Span


@contextmanager
def timed(costs: Counter[str], phase: str) -> Iterator[None]:
    """Add the phase's time on the clock, and its time on the processor."""
    clock, processor = time.perf_counter(), time.process_time()
    yield
    costs.update({f"{phase}_seconds": time.perf_counter() - clock, f"{phase}_cpu": time.process_time() - processor})


class Engine:
    def __init__(self, corpus: Corpus, instruction_set: str, threads: int, state_folder: Path) -> None:
        self.corpus = corpus
        self.instruction_set = instruction_set
        self.threads = threads
        self.costs: Counter[str] = Counter()
        self._workspace = Workspace(instruction_set, threads, corpus.longest_document)
        self._state = HeldState(corpus, state_folder, threads)
        self._tallies = Tallies(threads)
        self._chunks = lru_cache(tuning.CACHED_CHUNK_LISTS)(self._open_chunks)
        self._words_of = lru_cache(tuning.CACHED_WORD_LISTS)(self._find_words)

    def map(
        self, step: Step, model: Model, blocks: Sequence[Rows | PackedRows], span: Span | None = None
    ) -> tuple[Statistics, WordCounts | None]:
        """The small sums, and the counts by word if the map has any. The blocks cover all words."""
        assert step.map
        span = span or (0, self.corpus.positions)
        with timed(self.costs, "open"):
            chunks = self._chunks(span, step.batches)
            words, places, word_rows = self._words_of(span, step.least_tokens)
            if step.state != "none":
                self._state.begin(step, chunks)
        with timed(self.costs, "prepare"):
            most_words = len(words)
            if step.batches > 1 and span != (0, self.corpus.positions):
                is_used = self._used(step, chunks)[words]
                words, places, word_rows = self._placed(words[is_used])
            task = MAPS[step.map](step, model, self._workspace, ModelRows(blocks, places, len(words)))
        with self._tallies.for_step(task.tables, most_words, every_topic=model.eta == 0) as tallies:
            with timed(self.costs, "compute"):
                results = self._run(step, task, chunks, word_rows, tallies)
            with timed(self.costs, "collect"):
                drained, counts = self._tallies.drain(tallies, task.tables, words, step.seed_words)
                saved_files = self._state.finish(step, chunks) if step.state != "none" else []
                return add_statistics([*results, replace(drained, saved_files=saved_files)]), counts

    def update(
        self, step: Step, ranges: Sequence[tuple[int, int]], block_at: Callable[[int, int], Block]
    ) -> tuple[list[Block], Statistics]:
        """The block of each range of words after the step, and the sum of their reports."""

        def update(words: tuple[int, int]) -> tuple[Block, Statistics]:
            block, statistics = step.update(block_at(*words))
            saved_files = [write_block(self._state.folder, step.number, block)] if step.save_blocks else []
            return block, replace(statistics, saved_files=saved_files)

        with timed(self.costs, "update"):
            blocks, reports = zip(*parallel_map(update, ranges, self.threads), strict=True)
            return list(blocks), add_statistics(reports)

    def _run(
        self, step: Step, task: Map, chunks: list[Span], word_rows: np.ndarray, tallies: dict[str, list[sparse.Tally]]
    ) -> list[Statistics]:
        waiting = deque(chunks)

        def work(thread: int) -> Statistics:
            own_tallies = {name: by_thread[thread] for name, by_thread in tallies.items()}
            results: list[Statistics] = []
            while True:
                try:
                    chunk = waiting.popleft()
                except IndexError:
                    return add_statistics(results)
                assignments = self._state.held[chunk].topics if step.state != "none" else None
                documents = replace(self._documents(step, chunk), word_rows=word_rows)
                results.append(task.run(documents, own_tallies, assignments))

        try:
            return parallel_map(work, range(min(self.threads, len(chunks))), self.threads)
        finally:
            waiting.clear()  # stops the other threads after an error or an interrupt

    def _documents(self, step: Step, chunk: Span) -> Documents:
        (documents,) = self.corpus.read(chunk, step.part)
        if step.batches > 1:
            hashes = scramble(documents.keys, stream(step.seed, "batches", step.shuffle))
            documents = documents.select(np.flatnonzero(hashes % np.uint64(step.batches) == step.batch))
        return documents

    def _open_chunks(self, span: Span, batches: int) -> list[Span]:
        """Check the span's shards, and cut it into chunks that each lie within one shard."""
        parallel_map(self.corpus.shard, [index for index, _ in self.corpus.locate(span)], self.threads)
        per_thread = max(tuning.FEWEST_CHUNKS_PER_THREAD, tuning.CHUNKS_PER_THREAD // batches)
        pieces = 1 if self.threads == 1 else self.threads * per_thread
        chunks: list[Span] = []
        for start, stop in self.corpus.cut(max(pieces, (span[1] - span[0]) // (tuning.LARGEST_CHUNK * batches)), span):
            sizes = [rows.stop - rows.start for _, rows in self.corpus.locate((start, stop))]
            chunks += pairwise(np.cumsum([start, *sizes]).tolist())
        return chunks

    def _find_words(self, span: Span, least_tokens: float) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        vocabulary = self.corpus.vocabulary
        wanted = vocabulary.token_counts[vocabulary.kept] >= least_tokens
        if span != (0, self.corpus.positions):
            wanted &= self._used(Step(part="all"), self._chunks(span, 1))
        return self._placed(np.flatnonzero(wanted))

    def _used(self, step: Step, chunks: list[Span]) -> np.ndarray:
        """Whether the step's documents in these chunks hold each word."""
        used = np.zeros(len(self.corpus.vocabulary.kept), np.uint8)
        parallel_map(lambda chunk: sparse.mark_words(self._documents(step, chunk), used), chunks, self.threads)
        return used[self.corpus.vocabulary.kept_ids].view(bool)

    def _placed(self, words: np.ndarray) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        """These word ids, in ascending order, and their places in the map's tables: by word, and by stored word id."""
        vocabulary = self.corpus.vocabulary
        words = words if len(words) else np.zeros(1, np.int64)  # the kernels' tables need a row
        places, word_rows = (
            np.full(length, -1, np.int32) for length in (len(vocabulary.kept_ids), len(vocabulary.kept))
        )
        places[words] = word_rows[vocabulary.kept_ids[words]] = np.arange(len(words))
        return words, places, word_rows
