"""Topic proportions for a corpus or new documents, as a stream of rows in input order."""

from collections.abc import Generator, Iterable, Iterator
from contextlib import closing
from dataclasses import dataclass
from functools import lru_cache
from itertools import pairwise
from pathlib import Path
from tempfile import TemporaryFile
from typing import TYPE_CHECKING, Any

import numpy as np

from lda_cluster.analysis.fitting import Fitter, chunks, infer_step, ordered_map
from lda_cluster.analysis.matched import Piece, as_corpus, model_rows, pieces, preprocessing_of_new, write_view
from lda_cluster.cluster.placement import Placement, open_runner
from lda_cluster.mapping.runner import Runner, StateLostError
from lda_cluster.methods.step import Step
from lda_cluster.progress import log
from lda_cluster.store.blocks import blocks_of
from lda_cluster.store.corpus import Corpus
from lda_cluster.store.documents import Documents
from lda_cluster.store.files import private_scratch_folder
from lda_cluster.store.model import Model
from lda_cluster.store.statistics import Statistics
from lda_cluster.store.texts import Texts
from lda_cluster.store.trained import TrainedModel

if TYPE_CHECKING:
    from lda_cluster.ingest.options import ReadOptions

# Documents × topics that the workers return at once.
WINDOW_CELLS = 1 << 26


@dataclass(frozen=True, eq=False)
class Inferred:
    """Some rows of the document-topic table."""

    keys: np.ndarray
    ids: Texts
    tokens: np.ndarray  # those that the model knows
    proportions: np.ndarray  # float32, documents × topics


class Inference:
    """Iterate over it once. Afterwards `unknown_tokens` counts what the model has no word for.

    `inputs` is a corpus, or whatever `split` reads. A corpus's rows follow its keys, so those that a rerun added or
    revised come last. Scratch files go in `scratch`, which workers must be able to reach. They bear the `name` of
    the result, so that writing it again removes what a killed command left, even on another machine.
    """

    def __init__(
        self,
        trained: TrainedModel,
        inputs: Any,
        reading: ReadOptions | None = None,
        placement: Placement | None = None,
        step: Step | None = None,
        scratch: Path | None = None,
        name: str = "infer",
    ) -> None:
        self.trained, self.inputs, self.reading, self.scratch, self.name = trained, inputs, reading, scratch, name
        self.placement = placement or Placement()
        self.step = step or infer_step(trained.model.n_topics)
        self.corpus = as_corpus(inputs)
        self.unknown_tokens = 0.0

    def __iter__(self) -> Generator[Inferred]:
        if self.placement.resolved().launcher is not None:
            yield from self._on_workers()
        else:
            yield from self._of_stream() if self.corpus is None else self._of_corpus(self.corpus)

    def warn_if_mostly_unknown(self, known_tokens: float) -> None:
        if self.unknown_tokens > known_tokens:
            log.warning("Most of the input's words are unknown to the model. Is it the same kind of text?")

    def _match(self, corpus: Corpus) -> np.ndarray:
        rows = model_rows(self.trained, corpus)
        self.unknown_tokens = float(corpus.vocabulary.token_counts[rows < 0].sum())
        return rows

    def _fit(self, work: Iterable[tuple[Texts, Documents]]) -> Iterator[Inferred]:
        fitter = Fitter(self.trained.model, self.step)
        return ordered_map(lambda item: Inferred(item[1].keys, item[0], *fitter(item[1])), work, self.placement.threads)

    def _of_stream(self) -> Iterator[Inferred]:
        from lda_cluster.ingest.spreading import Readers
        from lda_cluster.ingest.unseen import read_unseen

        def work() -> Iterator[tuple[Texts, Documents]]:
            words, readers = (preprocessing_of_new(self.trained), self.trained.terms), Readers(self.placement.threads)
            for batch in read_unseen(self.inputs, *words, self.reading, readers):
                self.unknown_tokens += float(batch.unknown_tokens.sum())
                for chunk in chunks(len(batch.ids), self.trained.model.n_topics):
                    yield batch.ids.take(np.arange(len(batch.ids))[chunk]), batch.documents.select(chunk)

        return self._fit(work())

    def _of_corpus(self, corpus: Corpus) -> Iterator[Inferred]:
        work = _with_ids(corpus, pieces(corpus, self._match(corpus), self.trained.model.n_topics))
        return self._in_input_order(corpus, self._fit(work))

    def _on_workers(self) -> Iterator[Inferred]:
        from lda_cluster.cluster.reading import readers_for
        from lda_cluster.ingest.unseen import write_unseen

        trained = self.trained
        with private_scratch_folder((self.scratch or Path()) / self.name) as folder:
            readers = readers_for(self.placement, folder / "reading")
            corpus = self.corpus or write_unseen(
                self.inputs, folder / "corpus", preprocessing_of_new(trained), trained.terms, self.reading, readers
            )
            rows = self._match(corpus)
            view = write_view(corpus, rows >= 0, folder / "view")
            with closing(self._map_windows(view, rows, folder)) as batches:
                yield from self._in_input_order(view, batches)

    def _map_windows(self, corpus: Corpus, rows: np.ndarray, folder: Path) -> Generator[Inferred]:
        model = self.trained.model.restricted_to(rows[rows >= 0])
        size = max(1, WINDOW_CELLS // model.n_topics)
        with open_runner(corpus, self.placement, folder / "exchange", folder) as runner:
            runner.load(blocks_of(model.rows))
            for span in pairwise([*range(0, corpus.positions, size), corpus.positions]):
                results = _map_until_whole(runner, self.step, model, span).per_document
                by_key = np.argsort(results["keys"])
                sorted_keys = results["keys"][by_key]
                for ids, documents in _with_ids(corpus, pieces(corpus, rows, model.n_topics, span=span)):
                    found = by_key[np.searchsorted(sorted_keys, documents.keys)]
                    yield Inferred(documents.keys, ids, results["tokens"][found], results["proportions"][found])

    def _in_input_order(self, corpus: Corpus, batches: Iterator[Inferred]) -> Iterator[Inferred]:
        """A corpus that is partitioned by similarity is not stored in that order, so its rows wait on disk."""
        if _stored_in_order(corpus):
            yield from batches
            return
        n_topics, keys, ids, tokens = self.trained.model.n_topics, [], [], []
        with TemporaryFile(dir=self.scratch) as file:
            for batch in batches:
                file.write(batch.proportions.data)
                keys.append(batch.keys)
                ids.append(batch.ids)
                tokens.append(batch.tokens)
            file.flush()
            all_keys, all_ids, all_tokens = np.concatenate(keys), joined(ids), np.concatenate(tokens)
            proportions = np.asarray(np.memmap(file, np.float32, "r", shape=(len(all_keys), n_topics)))
            order = np.argsort(all_keys)
            for rows in (order[chunk] for chunk in chunks(len(order), n_topics)):
                yield Inferred(all_keys[rows], all_ids.take(rows), all_tokens[rows], proportions[rows])


def _map_until_whole(runner: Runner, step: Step, model: Model, span: tuple[int, int]) -> Statistics:
    while True:
        try:
            return runner.run(step, model, span)
        except StateLostError:  # a file of the model was damaged; the runner gives up after a few of those
            runner.load(blocks_of(model.rows))


def _stored_in_order(corpus: Corpus) -> bool:
    """Whether the keys rise, within each shard and from one to the next."""
    last = -1
    for index, _ in corpus.locate():
        keys = corpus.shard(index).keys
        if int(keys[0]) < last or (keys[1:] < keys[:-1]).any():
            return False
        last = int(keys[-1])
    return True


def _with_ids(corpus: Corpus, work: Iterable[Piece]) -> Iterator[tuple[Texts, Documents]]:
    ids_of = lru_cache(1)(lambda index: corpus.shard(index).ids())
    return ((ids_of(piece.shard).take(piece.rows), piece.documents) for piece in work)


def joined(parts: list[Texts]) -> Texts:
    lengths = np.concatenate([[0], *(np.diff(part.offsets) for part in parts)])
    return Texts(np.cumsum(lengths), np.concatenate([part.utf8 for part in parts]))
