"""A run folder: its settings, progress, checkpoints and final model."""

import os
from dataclasses import asdict, dataclass, replace
from pathlib import Path
from typing import Any

import numpy as np

from lda_cluster.errors import DamagedFileError, InputError
from lda_cluster.paths import is_file, listed
from lda_cluster.store.corpus import MANIFEST, Corpus
from lda_cluster.store.files import read_json, write_json
from lda_cluster.store.lock import locked
from lda_cluster.store.themes import Themes
from lda_cluster.store.trained import TrainedModel
from lda_cluster.store.tuning import LABELS_WAIT_SECONDS
from lda_cluster.version import VERSION as RELEASE

RUN_VERSION, VERSION = 2, 1  # of run.json, and of the labels, the themes and the progress
CURRENT = "current"  # in a rerun's home, the link to its latest run
IMPORTED = "imported"  # the method of a model that another tool trained


@dataclass(frozen=True)
class RunInfo:
    settings: dict[str, Any]  # all that decides the model
    corpus: str  # absolute path; empty, as the next two are, for a model that was imported without one
    corpus_from_run: str  # the same, relative to the run: still right when both are moved together
    corpus_fingerprint: str
    instruction_set: str
    # What else decides the model's bits. Format 1 recorded none of it.
    plan: list[dict[str, Any]] | None = None
    release: str = "0.1.0"
    numpy: str | None = None


class Run:
    def __init__(self, folder: Path) -> None:
        # Resolved once, so that a reader stays on one version while a link such as `current` moves.
        self.folder = folder.resolve()
        self.info_path = self.folder / "run.json"
        self.model_path = self.folder / "model.bin"
        self.labels_path = self.folder / "labels.json"
        self.themes_path = self.folder / "themes.json"
        self.progress_path = self.folder / "progress.json"
        self.checkpoints = self.folder / "checkpoints"  # token assignments live here too
        self.exchange = self.folder / "exchange"  # the master's and workers' scratch files

    def holds_only_scratch(self) -> bool:
        """True of a new folder, and of one whose first process died before it wrote its settings."""
        if listed(self.checkpoints):
            return False
        scratch = (".lock-", ".run.json.", ".nfs", ".fuse")
        locked = listed(self.folder, ".lock-*")
        return all(
            path.name.startswith(scratch) or (locked and path in (self.checkpoints, self.exchange))
            for path in listed(self.folder)
        )

    def write_info(
        self,
        settings: dict[str, Any],
        corpus: Corpus | None,
        instruction_set: str,
        plan: list[dict[str, Any]] | None = None,
    ) -> None:
        place = "", "", ""
        if corpus:
            place = str(corpus.folder), os.path.relpath(corpus.folder, self.folder), corpus.fingerprint
        info = RunInfo(settings, *place, instruction_set, plan, RELEASE, np.__version__)
        write_json(self.info_path, "run", RUN_VERSION, asdict(info))

    def info(self) -> RunInfo:
        if not is_file(self.info_path):
            if is_file(self.folder / CURRENT / self.info_path.name):
                raise InputError(f"{self.folder} is a rerun's home. Its latest run is {self.folder / CURRENT}.")
            raise InputError(f"{self.folder} is not a run. Make one with: ldacluster train CORPUS --out RUN")
        try:
            return RunInfo(**read_json(self.info_path, "run", RUN_VERSION))
        except TypeError as error:
            raise DamagedFileError(f"{self.info_path} is damaged: a field is missing or unknown.") from error

    def corpus(self) -> Corpus:
        """The corpus that the run was trained on, with the same documents held out."""
        info = self.info()
        if not info.corpus:
            raise InputError(f"{self.folder} was imported without a corpus. To give it one, import it with --corpus.")
        for folder in (self.folder / info.corpus_from_run, Path(info.corpus)):
            if is_file(folder / MANIFEST):
                corpus = Corpus(folder, info.settings["holdout"])
                if corpus.fingerprint == info.corpus_fingerprint:
                    return corpus
        made = "imported with" if info.settings["method"] == IMPORTED else "trained on"
        raise InputError(f"The corpus that {self.folder} was {made} is no longer at {info.corpus}.")

    def model(self) -> TrainedModel:
        """The final model, with the user's labels over those that it was trained with."""
        if not is_file(self.model_path):
            self.info()
            raise InputError(f"{self.folder} has no model yet. Wait for its train command, or repeat it to resume.")
        model = TrainedModel.read(self.model_path)
        if not is_file(self.labels_path):
            return model
        labels = read_json(self.labels_path, "labels", VERSION)["labels"]
        return replace(model, labels={int(topic_id): label for topic_id, label in labels.items()})

    def write_labels(self, labels: dict[int, str]) -> None:
        """Replace all labels."""
        write_json(self.labels_path, "labels", VERSION, {"labels": labels})

    def change_labels(self, changes: dict[int, str]) -> None:
        """An empty label removes one. Changes that others make at the same time are kept."""
        with locked(self.folder, ".labels-lock-", LABELS_WAIT_SECONDS):
            merged = self.model().labels | changes
            self.write_labels({topic_id: label for topic_id, label in sorted(merged.items()) if label})

    def themes(self) -> Themes:
        if not is_file(self.themes_path):
            raise InputError(f"{self.folder} has no themes. Make some with: ldacluster themes RUN --groups 5")
        return dict(read_json(self.themes_path, "themes", VERSION)["themes"])

    def write_themes(self, themes: Themes) -> None:
        write_json(self.themes_path, "themes", VERSION, {"themes": themes})

    def write_progress(self, progress: dict[str, Any]) -> None:
        write_json(self.progress_path, "progress", VERSION, progress, durable=progress["finished"])

    def progress(self) -> dict[str, Any]:
        """`finished`, `iterations` and more, as docs/formats.md lists them."""
        if not is_file(self.progress_path):
            return {"finished": False, "iterations": []}
        return read_json(self.progress_path, "progress", VERSION)
