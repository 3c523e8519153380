"""Topic proportions for a corpus or new documents, as a stream of rows in input order."""

from collections.abc import Generator, Iterable, Iterator, Sequence
from contextlib import closing
from dataclasses import replace
from functools import lru_cache
from itertools import pairwise
from pathlib import Path
from tempfile import TemporaryFile
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np

from lda_cluster.analysis.columns import Columns, cells_at, column_names
from lda_cluster.analysis.fitting import chunks, fit_each, infer_step
from lda_cluster.analysis.inferred import Inferred, whole_documents
from lda_cluster.analysis.matched import Piece, as_corpus, model_rows, pieces, preprocessing_of_new, write_view
from lda_cluster.analysis.tuning import WINDOW_CELLS
from lda_cluster.cluster.placement import Placement
from lda_cluster.cluster.runner import open_runner
from lda_cluster.core.blocks import blocks_of
from lda_cluster.core.documents import Documents
from lda_cluster.core.model import Model
from lda_cluster.core.statistics import Statistics
from lda_cluster.core.texts import Texts
from lda_cluster.errors import InputError
from lda_cluster.ingest.column_names import names_of
from lda_cluster.ingest.conditions import no_such_column
from lda_cluster.mapping.runner import Runner, StateLostError
from lda_cluster.methods.step import Step
from lda_cluster.progress import log
from lda_cluster.store.corpus import Corpus
from lda_cluster.store.files import private_scratch_folder
from lda_cluster.store.passages import is_chunked
from lda_cluster.store.themes import added_up, ungrouped
from lda_cluster.store.trained import TrainedModel

if TYPE_CHECKING:
    from lda_cluster.ingest.options import ReadOptions


class Work(NamedTuple):
    documents: Documents
    ids: Texts
    kept: list[Texts]  # their cells in the columns that were asked for


class Inference:
    """Iterate over it once. Afterwards `unknown_tokens` counts what the model has no word for.

    `inputs` is a corpus, or whatever `split` reads. A corpus's rows follow its keys, so those that a rerun added or
    revised come last. Scratch files go in `scratch`, which workers must be able to reach. They bear the `name` of
    the result, so that writing it again removes what a killed command left, even on another machine.

    The rows carry the columns `keep`. Those of a chunked corpus are whole documents, unless `passages` is set.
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
        *,
        keep: Sequence[str] = (),
        passages: bool = False,
    ) -> None:
        self.trained, self.inputs, self.reading, self.scratch, self.name = trained, inputs, reading, scratch, name
        self.placement = placement or Placement()
        self.fitted, self.keep = ungrouped(trained), keep
        self.step = step or infer_step(self.fitted.model.n_topics)
        self.corpus = as_corpus(inputs)
        self.unknown_tokens = 0.0
        chunked = self.corpus is not None and is_chunked(self.corpus)
        if passages and not chunked:
            raise InputError("--passages needs a corpus that was split with --chunk.")
        self.joins_passages = chunked and not passages
        if self.corpus and keep:
            self._require_columns(column_names(self.corpus), "corpus")

    def __iter__(self) -> Generator[Inferred]:
        with closing(self._stored_rows()) as rows:
            yield from whole_documents(rows) if self.joins_passages else rows

    def _require_columns(self, names: Sequence[str], holder: str) -> None:
        for name in self.keep:
            if not names_of(name, names):
                raise no_such_column(name, names, holder)

    def _stored_rows(self) -> Generator[Inferred]:
        if self.placement.resolved().launcher is not None:
            yield from self._on_workers()
        else:
            yield from self._of_stream() if self.corpus is None else self._of_corpus(self.corpus)

    def warn_if_mostly_unknown(self, known_tokens: float) -> None:
        if self.unknown_tokens > known_tokens:
            log.warning("Most of the input's words are unknown to the model. Is it the same kind of text?")

    def _match(self, corpus: Corpus) -> np.ndarray:
        rows = model_rows(self.fitted, corpus)
        self.unknown_tokens = float(corpus.vocabulary.token_counts[rows < 0].sum())
        return rows

    def _fit(self, work: Iterable[Work]) -> Iterator[Inferred]:
        for batch, tokens, proportions in fit_each(self.trained, work, self.placement.threads, self.step):
            yield Inferred(batch.documents.keys, batch.ids, tokens, proportions, batch.kept)

    def _of_stream(self) -> Iterator[Inferred]:
        from lda_cluster.ingest.spreading import Readers
        from lda_cluster.ingest.unseen import read_unseen

        def work() -> Iterator[Work]:
            names: dict[str, Any] = {}
            words, readers = (preprocessing_of_new(self.trained), self.trained.terms), Readers(self.placement.threads)
            for batch in read_unseen(self.inputs, *words, self.reading, readers):
                self.unknown_tokens += float(batch.unknown_tokens.sum())
                names |= dict.fromkeys(batch.columns)
                # Reading has already merged equivalent columns, so only the closest name is used.
                wanted = [next(map(batch.columns.get, names_of(name, batch.columns)), None) for name in self.keep]
                for chunk in chunks(len(batch.ids), self.fitted.model.n_topics):
                    rows = np.arange(len(batch.ids))[chunk]
                    kept = [cells_at([column], rows) for column in wanted]
                    yield Work(batch.documents.select(chunk), batch.ids.take(rows), kept)
            self._require_columns(list(names), "input")  # only now, since the last file may be the first to have one

        return self._fit(work())

    def _of_corpus(self, corpus: Corpus) -> Iterator[Inferred]:
        work = _described(corpus, pieces(corpus, self._match(corpus), self.fitted.model.n_topics), self.keep)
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
            self._require_columns(column_names(corpus), "input")
            rows = self._match(corpus)
            view = write_view(corpus, rows >= 0, folder / "view")
            with closing(self._map_windows(view, rows, folder)) as batches:
                yield from self._in_input_order(view, batches)

    def _map_windows(self, corpus: Corpus, rows: np.ndarray, folder: Path) -> Generator[Inferred]:
        model = self.fitted.model.restricted_to(rows[rows >= 0])
        size = max(1, WINDOW_CELLS // model.n_topics)
        with open_runner(corpus, self.placement, folder / "exchange", folder) as runner:
            runner.load(blocks_of(model.rows))
            for span in pairwise([*range(0, corpus.positions, size), corpus.positions]):
                results = _map_until_whole(runner, self.step, model, span).per_document
                by_key = np.argsort(results["keys"])
                sorted_keys = results["keys"][by_key]
                work = pieces(corpus, rows, model.n_topics, span=span)
                for documents, ids, kept in _described(corpus, work, self.keep):
                    found = by_key[np.searchsorted(sorted_keys, documents.keys)]
                    proportions = added_up(self.trained, results["proportions"][found])
                    yield Inferred(documents.keys, ids, results["tokens"][found], proportions, kept)

    def _in_input_order(self, corpus: Corpus, batches: Iterator[Inferred]) -> Iterator[Inferred]:
        """A corpus that is partitioned by similarity is not stored in that order, so its rows wait on disk."""
        if _stored_in_order(corpus):
            yield from batches
            return
        n_topics, parts = self.trained.model.n_topics, []
        with TemporaryFile(dir=self.scratch) as file:
            for batch in batches:
                file.write(batch.proportions.data)
                parts.append(replace(batch, proportions=np.empty((0, n_topics), np.float32)))
            file.flush()
            whole = Inferred.stacked(parts)
            proportions = np.asarray(np.memmap(file, np.float32, "r", shape=(len(whole.keys), n_topics)))
            whole, order = replace(whole, proportions=proportions), np.argsort(whole.keys)
            yield from (whole.take(order[chunk]) for chunk in chunks(len(order), n_topics))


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


def _described(corpus: Corpus, work: Iterable[Piece], keep: Sequence[str]) -> Iterator[Work]:
    every_row = [(index, np.arange(span.start, span.stop)) for index, span in corpus.locate() if keep]
    equivalents = [Columns(corpus, every_row).equivalent_names(name) for name in keep]
    texts_of = lru_cache(1)(lambda index: (corpus.shard(index).ids(), corpus.shard(index).columns() if keep else {}))
    for piece in work:
        ids, columns = texts_of(piece.shard)
        kept = [cells_at(map(columns.get, names), piece.rows) for names in equivalents]
        yield Work(piece.documents, ids.take(piece.rows), kept)
