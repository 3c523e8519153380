"""The Python interface. Options are those of the commands, with underscores.

Each function imports what it needs when it is called: on a small job, imports are most of the time.
"""

import os
from collections.abc import Mapping, Sequence
from dataclasses import fields
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np

from lda_cluster.cluster.placement import Placement
from lda_cluster.errors import InputError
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
    from lda_cluster.analysis.tables import TableAccount
    from lda_cluster.analysis.topics import Topic
    from lda_cluster.analysis.word_list import Word
    from lda_cluster.ingest.options import ReadOptions
    from lda_cluster.ingest.split import Account

PathLike = str | os.PathLike[str]


def _grouped(options: dict[str, Any], *kinds: type) -> list[Any]:
    """An instance of each dataclass, from the options that name its fields."""
    names = [{field.name for field in fields(kind)} for kind in kinds]
    if unknown := set(options).difference(*names):
        raise InputError(f"There is no option {min(unknown)!r}. They are: {', '.join(sorted(set().union(*names)))}.")
    plain = {name: value.item() if isinstance(value, np.generic) else value for name, value in options.items()}
    for name in ("text_column", "slurm_options", "control", "where"):
        if isinstance(plain.get(name), str):
            plain[name] = (plain[name],)
    for name in ("ssh_key", "known_hosts"):
        if plain.get(name):
            plain[name] = Path(plain[name]).expanduser()
    if hosts := plain.get("hosts"):
        plain["hosts"] = str(hosts) if isinstance(hosts, str | os.PathLike) else ",".join(hosts)
    return [kind(**{name: plain[name] for name in own & set(plain)}) for kind, own in zip(kinds, names, strict=True)]


def _path(given: PathLike | None) -> Path | None:
    return None if given is None else Path(given)


def split(inputs: Any, out: PathLike, **options: Any) -> Account:
    """Make the corpus `out` from a path, several `Path`s, or documents in memory.

    Those are strings, lists of tokens, dicts, a data frame, or a matrix of counts with `vocab=` its words.
    """
    from lda_cluster.analysis.counts import refuse_frame_of_counts
    from lda_cluster.cluster.reading import readers_beside
    from lda_cluster.ingest import split as splitting

    refuse_frame_of_counts(inputs)
    (placement,) = _grouped({name: options.pop(name) for name in vars(Placement()) if name in options}, Placement)
    readers = readers_beside(placement.on_the_master(), Path(out))
    return splitting.split(inputs, out, readers=readers, **options)


def train(corpus: PathLike, out: PathLike, **options: Any) -> TopicModel:
    """Train into the folder `out`, or resume or load the run there if it has the same corpus and settings."""
    from lda_cluster.methods.settings import Settings
    from lda_cluster.training import train as training

    settings, placement = _grouped(options, Settings, Placement)
    return TopicModel(training.train(Path(corpus), Path(out), settings, placement.on_the_master()))


def load(run: PathLike, *, themes: bool = False) -> TopicModel:
    """The model of a finished run. With `themes`, the run's themes take the place of its topics."""
    return TopicModel(Run(Path(run)), themes=themes)


def vocab(corpus: PathLike, out: PathLike | None = None) -> list[Word]:
    """Every word of the corpus, with its forms and counts, and whether it was kept. `out` is a CSV file of them."""
    from lda_cluster.analysis.word_list import list_words

    return list(list_words(Path(corpus), _path(out)))


def import_model(model: PathLike, out: PathLike, *, corpus: PathLike | None = None, **options: Any) -> TopicModel:
    """Make the run `out` from the file of a MALLET, lda-c or NumPy model."""
    from lda_cluster.analysis.importing import run as importing

    importing.import_model(Path(model), Path(out), corpus=_path(corpus), **options)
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

    def topics(self, words: int = 10, relevance: float = 1.0) -> list[Topic]:
        """Each topic with its best words. Relevance below 1 favours the words that are particular to it."""
        from lda_cluster.analysis.topics import describe

        return describe(self.trained, words, relevance)

    def search(self, word: str) -> dict[int, float]:
        """The ids of the topics that use the word, each with its share of the word's tokens, largest first."""
        from lda_cluster.analysis.search import search

        return search(self.trained, word)

    def best_documents(self, count: int = 5, *, threads: int | None = None) -> dict[int, list[BestDocument]]:
        """By topic id: the corpus's documents with the highest proportion of it."""
        from lda_cluster.analysis.best import best_documents

        return best_documents(self.trained, self.run.corpus(), count, threads)

    def documents(self, *, out: PathLike | None = None, **options: Any) -> list[dict[str, Any]]:
        """Those that are about a `topic`, `like` a document or like a `text`, the best first, with their columns."""
        from lda_cluster.analysis.documents import Search, find_documents

        (search,) = _grouped(options, Search)
        return find_documents(self.trained, self.run.corpus(), search, _path(out))

    def label(self, labels: Mapping[int, str | None] | PathLike) -> None:
        """Name topics by id, or from a table that `write_topics` wrote. None or an empty string removes a label."""
        from lda_cluster.analysis.topics import require_topics, valid_label

        if isinstance(self.trained, ThemedModel):
            raise InputError("Themes are named in their own file: ldacluster themes RUN --file themes.yaml")
        if not isinstance(labels, Mapping):
            from lda_cluster.analysis.topic_sheet import read_labels

            labels = read_labels(Path(labels), self.trained)
        require_topics(self.trained, labels)
        self.run.change_labels({int(topic_id): valid_label(label or "") for topic_id, label in labels.items()})
        self.trained = self.run.model()

    def write_topics(self, out: PathLike, topics: Sequence[Topic] | None = None) -> None:
        """Write a CSV file of ids, labels, shares and words: of `topics()`, or of the ones given."""
        from lda_cluster.analysis.topic_sheet import write_sheet

        write_sheet(Path(out), self.topics() if topics is None else topics, self.trained, self._first_labels)

    def group_words(self, by: str, words: int = 10, *, threads: int | None = None) -> dict[int, list[GroupWords]]:
        """By topic id: the words that each group of the column uses more than the others do, within that topic."""
        from lda_cluster.analysis.group_words import group_words

        return group_words(self.trained, self.run.corpus(), by, words, threads)

    def correlations(self, out: PathLike | None = None, *, threads: int | None = None) -> np.ndarray:
        """Topics × topics: how their proportions go together over the documents. `out` is a CSV file of the pairs."""
        from lda_cluster.analysis.correlations import correlations

        return correlations(self.trained, self.run.corpus(), _path(out), threads)

    def themes(self, groups: int | None = None, named: Mapping[str, Any] | None = None) -> Themes:
        """The ids of each theme's topics. With an argument, themes are first made and stored in the run."""
        from lda_cluster.analysis.themes import by_names, by_similarity

        trained = ungrouped(self.trained)
        if groups is not None and named is not None:
            raise InputError("Give either --groups or --file.")
        if groups is not None or named is not None:
            self.run.write_themes(by_names(trained, named) if groups is None else by_similarity(trained, groups))
        return completed(self.run.themes(), trained)

    def effects(
        self,
        *,
        out: PathLike | None = None,
        plot: PathLike | None = None,
        topic: int | Sequence[int] = (),
        threads: int | None = None,
        **options: Any,
    ) -> list[Effect]:
        """How shares differ `by` a column's groups or move `over` its dates, as the rows of the table."""
        from lda_cluster.analysis.effects import figure, table
        from lda_cluster.analysis.effects.design import Question

        (question,) = _grouped(options, Question)
        if out:
            table.check_effects_path(Path(out))
        if plot:
            figure.check_figure_path(Path(plot))
        topics, scratch = np.atleast_1d(topic).tolist(), Path(out).parent if out else None
        found = table.find_effects(self.trained, self.run.corpus(), question, topics, threads, scratch)
        rows = found.rows()
        if out:
            table.write_effects(Path(out), rows)
        if plot:
            figure.write_figure(Path(plot), found)
        return rows

    def transform(self, documents: Any = None, **options: Any) -> np.ndarray:
        """Topic proportions, documents × topics, in input order. Without documents, those of the run's corpus."""
        inference, parts, tokens = self._inference(documents, None, **options), [], 0.0
        for batch in inference:
            parts.append(batch.proportions)
            tokens += float(batch.tokens.sum())
        inference.warn_if_mostly_unknown(tokens)
        return np.concatenate(parts) if parts else np.empty((0, len(self.topic_ids)), np.float32)

    def infer(
        self,
        documents: Any = None,
        *,
        out: PathLike,
        keep: str | Sequence[str] = (),
        top: int | None = None,
        labels: bool = False,
        **options: Any,
    ) -> TableAccount:
        """Stream the same proportions, with ids and the columns to `keep`, to a .csv, .jsonl or .parquet file."""
        from lda_cluster.analysis.tables import Layout, check_table_path, write_table

        layout = Layout(self.trained, [keep] if isinstance(keep, str) else keep, top, labels)
        check_table_path(Path(out), documents, layout)
        return write_table(self._inference(documents, Path(out), keep=layout.keep, **options), Path(out), layout)

    def evaluate(
        self, documents: Any = None, *, words: int = 10, threads: int | None = None, **options: Any
    ) -> Evaluation:
        """Perplexity, coherence, diversity and a diagnosis of each topic."""
        from lda_cluster.analysis.evaluate import evaluate
        from lda_cluster.ingest.options import ReadOptions

        (reading,) = _grouped(options, ReadOptions)
        return evaluate(self.run, documents, self._reading(documents, reading), words, threads)

    def compare(self, *against: PathLike) -> Stability:
        """Which topics come back in these runs, as `evaluate --against` says."""
        from lda_cluster.analysis.stability import compare

        return compare(self.run, list(map(Path, against)))

    def describe(self, out: PathLike | None = None) -> Description:
        """The methods `paragraph`, the `citations`, and a `config` that reproduces the run, which `out` gets."""
        from lda_cluster.analysis.description import describe_run

        return describe_run(self.run, _path(out))

    def report(self, out: PathLike, **options: Any) -> list[str]:
        """Write one HTML file that works offline. Returns sentences that list what it holds."""
        from lda_cluster.analysis.report import ReportOptions, check_report_path, write_report

        check_report_path(Path(out))
        return write_report(self.run, Path(out), _grouped(options, ReportOptions)[0], self.trained)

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
        out: Path | None,
        inner_iterations: int | None = None,
        inner_tolerance: float | None = None,
        keep: Sequence[str] = (),
        passages: bool = False,
        **options: Any,
    ) -> Inference:
        from lda_cluster.analysis.fitting import infer_step
        from lda_cluster.analysis.infer import Inference
        from lda_cluster.ingest.options import ReadOptions

        reading, placement = _grouped(options, ReadOptions, Placement)
        placement = placement.on_the_master()
        step = infer_step(ungrouped(self.trained).model.n_topics, inner_iterations, inner_tolerance)
        inputs = self.run.corpus() if documents is None else documents
        reading = self._reading(documents, reading)
        scratch, name = (out.parent, out.name) if out else (None, "infer")
        return Inference(self.trained, inputs, reading, placement, step, scratch, name, keep=keep, passages=passages)
