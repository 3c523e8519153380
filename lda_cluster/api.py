"""The Python interface. Options are those of the commands, with underscores.

Each function imports what it needs when it is called: on a small job, imports are most of the time.
"""

# Without this, `inspect.signature`, and so the help in a notebook, fails on types that are imported only for checking.
from __future__ import annotations

import os
from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np

from lda_cluster.analysis.options import (
    DocumentOptions,
    EffectOptions,
    EvaluationOptions,
    InferenceOptions,
    ReportOptions,
    SweepOptions,
    TableOptions,
    TopicOptions,
)
from lda_cluster.analysis.tuning import BEST_DOCUMENTS, TOP_WORDS
from lda_cluster.cluster.placement import Placement
from lda_cluster.errors import InputError
from lda_cluster.ingest.options import SPLIT_OPTIONS, ReadOptions
from lda_cluster.options import grouped
from lda_cluster.store.run import Run
from lda_cluster.store.themes import ThemedModel, Themes, completed, themed, ungrouped

if TYPE_CHECKING:
    from lda_cluster.analysis.best import BestDocument
    from lda_cluster.analysis.description import Description
    from lda_cluster.analysis.effects.table import Effect
    from lda_cluster.analysis.evaluate import Evaluation
    from lda_cluster.analysis.group_words import GroupWords
    from lda_cluster.analysis.infer import Inference
    from lda_cluster.analysis.stability import Stability
    from lda_cluster.analysis.sweep import Sweep
    from lda_cluster.analysis.tables import TableAccount
    from lda_cluster.analysis.topics import Topic
    from lda_cluster.analysis.word_list import Word
    from lda_cluster.ingest.split import Account

PathLike = str | os.PathLike[str]
INFERENCE_OPTIONS = (InferenceOptions, ReadOptions, Placement)


def _path(given: PathLike | None) -> Path | None:
    return None if given is None else Path(given)


def _checked_threads(given: int | None) -> int | None:
    return Placement.checked("threads", given)


def split(inputs: Any, out: PathLike, **options: Any) -> Account:
    """Make the corpus `out` from a path, several `Path`s, or documents in memory.

    Documents in memory are strings, lists of tokens, dicts, a data frame, or a matrix of counts with its `vocab=`.
    """
    from lda_cluster.analysis.counts import refuse_frame_of_counts
    from lda_cluster.cluster.reading import readers_beside
    from lda_cluster.ingest import split as splitting

    refuse_frame_of_counts(inputs)
    placement, *groups = grouped(options, Placement, *SPLIT_OPTIONS)
    checked = {name: value for group in groups for name, value in vars(group).items()}
    readers = readers_beside(placement.on_the_master(), Path(out))
    return splitting.split(inputs, out, readers=readers, **checked)


def train(corpus: PathLike, out: PathLike, **options: Any) -> TopicModel:
    """Train into the folder `out`, or resume or load the run there if it has the same corpus and settings."""
    from lda_cluster.methods.settings import Settings
    from lda_cluster.training import train as training
    from lda_cluster.training.options import CheckpointOptions

    settings, placement, checkpoints = grouped(options, Settings, Placement, CheckpointOptions)
    run = training.train(Path(corpus), Path(out), settings, placement.on_the_master(), checkpoints.checkpoint_seconds)
    return TopicModel(run)


def sweep(corpus: PathLike, out: PathLike, *, topics: int | Iterable[int], **options: Any) -> Sweep:
    """Train `seeds` runs for each number of `topics` in the folder `out`, and recommend one of the numbers."""
    from lda_cluster.analysis import sweep as sweeping
    from lda_cluster.methods.settings import Settings

    settings, placement, runs = grouped(options, Settings, Placement, SweepOptions)
    if settings.init is not None:
        raise InputError("A sweep starts every run from nothing, so it does not take init.")
    numbers = list(topics) if isinstance(topics, Iterable) else [topics]
    result = sweeping.sweep(Path(corpus), Path(out), numbers, runs.seeds, settings, placement.on_the_master())
    assert result is not None  # Only the command hands a sweep over to a Slurm job.
    return result


def status(run: PathLike) -> dict[str, Any]:
    """Say how far a run has come, with the keys of `ldacluster status --json`."""
    from lda_cluster.training.status import run_status

    return run_status(Path(run))


def load(run: PathLike, *, themes: bool = False) -> TopicModel:
    """Load the model of a finished run. With `themes`, the run's themes take the place of its topics."""
    return TopicModel(Run(Path(run)), themes=themes)


def vocab(corpus: PathLike, out: PathLike | None = None) -> list[Word]:
    """List every word of the corpus, with its forms and counts, and whether it was kept. `out` gets them as CSV."""
    from lda_cluster.analysis.word_list import list_words

    return list(list_words(Path(corpus), _path(out)))


def import_model(model: PathLike, out: PathLike, **options: Any) -> TopicModel:
    """Make the run `out` from the file of a MALLET, lda-c or NumPy model."""
    from lda_cluster.analysis.importing import run as importing

    importing.import_model(Path(model), Path(out), **options)
    return load(out)


class TopicModel:
    """A trained model. Wherever a method takes `documents`, it takes whatever `split` does, or a corpus folder."""

    def __init__(self, run: Run, *, themes: bool = False) -> None:
        self.run = run
        self.trained = themed(run.model(), run.themes()) if themes else run.model()
        self._first_labels = self.trained.labels

    def __repr__(self) -> str:
        model = self.trained.model
        return f"<TopicModel of {model.n_topics:,} topics and {model.n_words:,} words, from {self.run.folder}>"

    @property
    def topic_ids(self) -> np.ndarray:
        """The id of each column of `transform`, and of each row of `topic_word`."""
        return self.trained.topic_ids

    @property
    def vocabulary(self) -> list[str]:
        """The word of each column of `topic_word`."""
        return self.trained.spellings.tolist()

    def topic_word(self) -> np.ndarray:
        """P(word | topic), as a dense topics × words array."""
        return self.trained.model.probabilities()

    def topics(
        self,
        words: int = TOP_WORDS,
        relevance: float = 1.0,
        *,
        topic: int | Sequence[int] = (),
        sort: str | None = None,
        overview: bool = False,
    ) -> list[Topic]:
        """List the topics with their top words. A relevance below 1 favours words that are rare in other topics.

        They come in the order of `topic_ids`, unless `sort` is "id" or "size". `topic` chooses some of them by id,
        and `overview` chooses five large, five medium and five small ones.
        """
        from lda_cluster.analysis import topics

        (chosen,) = grouped({"words": words, "relevance": relevance, "sort": sort, "topic": topic}, TopicOptions)
        topics.require_topics(self.trained, chosen.topic)
        described = topics.describe(self.trained, chosen.words or TOP_WORDS, chosen.relevance)
        found = [one for one in described if not chosen.topic or one.id in chosen.topic]
        if overview:
            return [one for group in topics.overview(found).values() for one in group]
        if sort == "id":
            return sorted(found, key=lambda one: one.id)
        return topics.by_size(found) if sort else found

    def search(self, word: str) -> dict[int, float]:
        """Map the id of each topic that uses the word to its share of the word's tokens, largest first."""
        from lda_cluster.analysis.search import search

        return search(self.trained, word)

    def best_documents(
        self, count: int = BEST_DOCUMENTS, *, threads: int | None = None
    ) -> dict[int, list[BestDocument]]:
        """Map each topic's id to the corpus's documents that have the highest proportion of that topic."""
        from lda_cluster.analysis.best import best_documents

        return best_documents(
            self.trained, self.run.corpus(), TopicOptions.checked("documents", count), _checked_threads(threads)
        )

    def documents(self, *, out: PathLike | None = None, **options: Any) -> list[dict[str, Any]]:
        """Find the documents that are about a `topic`, `like` a document or like a `text`. The best come first."""
        from lda_cluster.analysis.documents import find_documents

        (search,) = grouped(options, DocumentOptions)
        return find_documents(self.trained, self.run.corpus(), search, _path(out))

    def label(self, labels: Mapping[int, str | None] | PathLike) -> None:
        """Name topics by id, or from a table that `write_topics` wrote. None or an empty string removes a label."""
        from lda_cluster.analysis.topics import require_topics, valid_label

        if isinstance(self.trained, ThemedModel):
            raise InputError("Themes cannot be labelled. To name them, run: ldacluster themes RUN --file themes.yaml")
        if not isinstance(labels, Mapping):
            from lda_cluster.analysis.topic_sheet import read_labels

            labels = read_labels(Path(labels), self.trained)
        require_topics(self.trained, labels)
        self.run.change_labels({int(topic_id): valid_label(label or "") for topic_id, label in labels.items()})
        self.trained = self.run.model()

    def write_topics(self, out: PathLike, topics: Sequence[Topic] | None = None) -> None:
        """Write a CSV file with the id, label, share and words of every topic, or of the ones given."""
        from lda_cluster.analysis.topic_sheet import write_sheet

        write_sheet(Path(out), self.topics() if topics is None else topics, self.trained, self._first_labels)

    def group_words(
        self, by: str, words: int = TOP_WORDS, *, threads: int | None = None
    ) -> dict[int, list[GroupWords]]:
        """Map each topic's id to the words that each group of the column `by` favours within that topic."""
        from lda_cluster.analysis.group_words import group_words

        return group_words(
            self.trained, self.run.corpus(), by, TopicOptions.checked("words", words), _checked_threads(threads)
        )

    def correlations(self, out: PathLike | None = None, *, threads: int | None = None) -> np.ndarray:
        """Correlate the topics' proportions over the documents, as a square array. `out` gets the pairs as CSV."""
        from lda_cluster.analysis.correlations import correlations

        return correlations(self.trained, self.run.corpus(), _path(out), _checked_threads(threads))

    def themes(self, groups: int | None = None, named: Mapping[str, Any] | None = None) -> Themes:
        """Map each theme to the ids of its topics. With an argument, first make themes and store them in the run."""
        from lda_cluster.analysis.themes import by_names, by_similarity

        trained = ungrouped(self.trained)
        if groups is not None and named is not None:
            raise InputError("Give either --groups or --file (`named` in Python), and not both.")
        if groups is not None or named is not None:
            self.run.write_themes(by_names(trained, named) if groups is None else by_similarity(trained, groups))
        return completed(self.run.themes(), trained)

    def effects(self, *, out: PathLike | None = None, plot: PathLike | None = None, **options: Any) -> list[Effect]:
        """Estimate how the topics' shares differ `by` a column's groups, or change `over` its dates."""
        from lda_cluster.analysis.effects import figure, table

        (chosen,) = grouped(options, EffectOptions)
        if out:
            table.check_effects_path(Path(out))
        if plot:
            figure.check_figure_path(Path(plot))
        found = table.find_effects(self.trained, self.run.corpus(), chosen, Path(out).parent if out else None)
        rows = found.rows()
        if out:
            table.write_effects(Path(out), rows)
        if plot:
            figure.write_figure(Path(plot), found)
        return rows

    def transform(self, documents: Any = None, **options: Any) -> np.ndarray:
        """Return the topic proportions as documents × topics, in input order. The default is the run's corpus."""
        inference, parts, tokens = self._inference(documents, *grouped(options, *INFERENCE_OPTIONS)), [], 0.0
        for batch in inference:
            parts.append(batch.proportions)
            tokens += float(batch.tokens.sum())
        inference.warn_if_mostly_unknown(tokens)
        return np.concatenate(parts) if parts else np.empty((0, len(self.topic_ids)), np.float32)

    def infer(self, documents: Any = None, *, out: PathLike, **options: Any) -> TableAccount:
        """Write the topic proportions, with ids and the columns to `keep`, to a .csv, .jsonl or .parquet file."""
        from lda_cluster.analysis.tables import TableColumns, check_table_path, write_table

        table, *others = grouped(options, TableOptions, *INFERENCE_OPTIONS)
        columns = TableColumns(self.trained, **vars(table))
        check_table_path(Path(out), documents, columns)
        return write_table(self._inference(documents, *others, out=Path(out), keep=table.keep), Path(out), columns)

    def evaluate(self, documents: Any = None, **options: Any) -> Evaluation:
        """Measure perplexity, coherence and diversity, and flag the topics that seem faulty."""
        from lda_cluster.analysis.evaluate import evaluate

        chosen, reading = grouped(options, EvaluationOptions, ReadOptions)
        return evaluate(self.run, documents, self._reading(documents, reading), chosen.words, chosen.threads)

    def compare(self, *against: PathLike) -> Stability:
        """Say which of the topics these other runs have found too, as `evaluate --against` does."""
        from lda_cluster.analysis.stability import compare

        return compare(self.run, list(map(Path, against)))

    def describe(self, out: PathLike | None = None) -> Description:
        """Give a methods `paragraph`, the `citations`, and a `config` that reproduces the run, which `out` gets."""
        from lda_cluster.analysis.description import describe_run

        return describe_run(self.run, _path(out))

    def report(self, out: PathLike, **options: Any) -> list[str]:
        """Write one HTML file that works offline. Returns sentences that list what it holds."""
        from lda_cluster.analysis.report import check_report_path, write_report

        check_report_path(Path(out))
        (chosen,) = grouped(options, ReportOptions)
        return write_report(self.run, Path(out), chosen, self.trained)

    def export(self, format: str, out: PathLike) -> list[str]:
        """Write a new folder of npy, lda-c, mallet, ldavis or counts files. Returns their names."""
        from lda_cluster.analysis.export import export

        return export(self.run, format, Path(out))

    def _reading(self, documents: Any, reading: ReadOptions) -> ReadOptions:
        if documents is None:
            return reading
        from lda_cluster.analysis.counts import checked_reading

        return checked_reading(self.run, self.trained, documents, reading)

    def _inference(
        self,
        documents: Any,
        chosen: InferenceOptions,
        reading: ReadOptions,
        placement: Placement,
        *,
        out: Path | None = None,
        keep: Sequence[str] = (),
    ) -> Inference:
        from lda_cluster.analysis.fitting import infer_step
        from lda_cluster.analysis.infer import Inference

        placement = placement.on_the_master()
        step = infer_step(ungrouped(self.trained).model.n_topics, chosen.inner_iterations, chosen.inner_tolerance)
        inputs = self.run.corpus() if documents is None else documents
        reading = self._reading(documents, reading)
        scratch, name = (out.parent, out.name) if out else (None, "infer")
        return Inference(
            self.trained, inputs, reading, placement, step, scratch, name, keep=keep, passages=chosen.passages
        )
