"""The Python interface. Options are those of the commands, with underscores.

Each function imports what it needs when it is called: on a small job, imports are most of the time.
"""

import os
from collections.abc import Mapping
from dataclasses import fields
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np

from lda_cluster.cluster.placement import Placement
from lda_cluster.errors import InputError
from lda_cluster.store.run import Run

if TYPE_CHECKING:
    from lda_cluster.analysis.best import BestDocument
    from lda_cluster.analysis.evaluate import Evaluation
    from lda_cluster.analysis.infer import Inference
    from lda_cluster.analysis.tables import TableAccount
    from lda_cluster.analysis.topics import Topic
    from lda_cluster.ingest.options import ReadOptions
    from lda_cluster.ingest.split import Account

PathLike = str | os.PathLike[str]
MAX_LABEL = 200


def _grouped(options: dict[str, Any], *kinds: type) -> list[Any]:
    """An instance of each dataclass, from the options that name its fields."""
    names = [{field.name for field in fields(kind)} for kind in kinds]
    if unknown := set(options).difference(*names):
        raise InputError(f"There is no option {min(unknown)!r}. They are: {', '.join(sorted(set().union(*names)))}.")
    plain = {name: value.item() if isinstance(value, np.generic) else value for name, value in options.items()}
    for name in ("text_column", "slurm_options"):
        if isinstance(plain.get(name), str):
            plain[name] = (plain[name],)
    for name in ("ssh_key", "known_hosts"):
        if plain.get(name):
            plain[name] = Path(plain[name]).expanduser()
    if hosts := plain.get("hosts"):
        plain["hosts"] = str(hosts) if isinstance(hosts, str | os.PathLike) else ",".join(hosts)
    return [kind(**{name: plain[name] for name in own & set(plain)}) for kind, own in zip(kinds, names, strict=True)]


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


def load(run: PathLike) -> TopicModel:
    """The model of a finished run."""
    return TopicModel(Run(Path(run)))


class TopicModel:
    """A trained model. Wherever a method takes `documents`, it takes whatever `split` does, or a corpus folder."""

    def __init__(self, run: Run) -> None:
        self.run = run
        self.trained = run.model()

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
        from lda_cluster.analysis.topics import search

        return search(self.trained, word)

    def best_documents(self, count: int = 5, *, threads: int | None = None) -> dict[int, list[BestDocument]]:
        """By topic id: the corpus's documents with the highest proportion of it."""
        from lda_cluster.analysis.best import best_documents

        return best_documents(self.trained, self.run.corpus(), count, threads)

    def label(self, labels: Mapping[int, str | None]) -> None:
        """Name topics by id, in the run folder. None or an empty string removes a label."""
        from lda_cluster.analysis.topics import require_topics

        require_topics(self.trained, labels)
        changes = {int(topic_id): " ".join((label or "").split()) for topic_id, label in labels.items()}
        if any(len(label) > MAX_LABEL or label.encode(errors="ignore").decode() != label for label in changes.values()):
            raise InputError(f"A label must be valid text of at most {MAX_LABEL} characters.")
        self.run.change_labels(changes)
        self.trained = self.run.model()

    def transform(self, documents: Any = None, **options: Any) -> np.ndarray:
        """Topic proportions, documents × topics, in input order. Without documents, those of the run's corpus."""
        inference, parts, tokens = self._inference(documents, None, **options), [], 0.0
        for batch in inference:
            parts.append(batch.proportions)
            tokens += float(batch.tokens.sum())
        inference.warn_if_mostly_unknown(tokens)
        return np.concatenate(parts) if parts else np.empty((0, len(self.topic_ids)), np.float32)

    def infer(self, documents: Any = None, *, out: PathLike, **options: Any) -> TableAccount:
        """Stream the same proportions, with ids, to a .csv, .jsonl or .parquet file."""
        from lda_cluster.analysis.tables import check_table_path, write_table

        check_table_path(Path(out), documents)
        return write_table(self._inference(documents, Path(out), **options), Path(out))

    def evaluate(
        self, documents: Any = None, *, words: int = 10, threads: int | None = None, **options: Any
    ) -> Evaluation:
        """Perplexity, coherence, diversity and a diagnosis of each topic."""
        from lda_cluster.analysis.evaluate import evaluate
        from lda_cluster.ingest.options import ReadOptions

        (reading,) = _grouped(options, ReadOptions)
        return evaluate(self.run, documents, self._reading(documents, reading), words, threads)

    def report(self, out: PathLike, **options: Any) -> None:
        """Write one HTML file that works offline."""
        from lda_cluster.analysis.report import ReportOptions, check_report_path, write_report

        check_report_path(Path(out))
        write_report(self.run, Path(out), *_grouped(options, ReportOptions))

    def export(self, format: str, out: PathLike) -> list[str]:
        """Write a new folder of npy, lda-c, mallet or ldavis files. Returns their names."""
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
        **options: Any,
    ) -> Inference:
        from lda_cluster.analysis.fitting import infer_step
        from lda_cluster.analysis.infer import Inference
        from lda_cluster.ingest.options import ReadOptions

        reading, placement = _grouped(options, ReadOptions, Placement)
        placement = placement.on_the_master()
        step = infer_step(len(self.topic_ids), inner_iterations, inner_tolerance)
        inputs = self.run.corpus() if documents is None else documents
        reading = self._reading(documents, reading)
        if out is None:
            return Inference(self.trained, inputs, reading, placement, step)
        return Inference(self.trained, inputs, reading, placement, step, out.parent, out.name)
