"""What a run's files say of how it was made."""

from collections import Counter
from contextlib import suppress
from dataclasses import dataclass
from typing import Any

from lda_cluster.errors import InputError
from lda_cluster.paths import is_file
from lda_cluster.store.corpus import Corpus
from lda_cluster.store.home import Version
from lda_cluster.store.ledger import Ledger
from lda_cluster.store.run import IMPORTED, Run, RunInfo
from lda_cluster.store.trained import TrainedModel


@dataclass(frozen=True, eq=False)
class Facts:
    trained: TrainedModel
    info: RunInfo
    progress: dict[str, Any]
    corpus: Corpus | None  # None once it is gone
    nightly_settings: dict[str, Any] | None  # those of its config, if rerun made it
    is_update: bool  # whether rerun trained it from an earlier version

    @classmethod
    def of(cls, run: Run) -> Facts:
        trained, corpus = run.model(), None
        with suppress(InputError):
            corpus = run.corpus()
        return cls.given(run, trained, corpus)

    @classmethod
    def given(cls, run: Run, trained: TrainedModel, corpus: Corpus | None) -> Facts:
        """For a caller that has already opened the run's model and corpus."""
        version = Version(run.folder)
        nightly = (
            Ledger.read(version.ledger_path, lines=False).recipe["train"] if is_file(version.ledger_path) else None
        )
        is_update = nightly is not None and "previous" in version.changes()
        return cls(trained, run.info(), run.progress(), corpus, nightly, is_update)

    @property
    def is_imported(self) -> bool:
        return self.trained.method == IMPORTED

    @property
    def has_sizes(self) -> bool:
        """An import records no tokens if neither the model's files nor a corpus told its topics' sizes."""
        return not self.is_imported or self.progress["tokens"] is not None

    @property
    def notes(self) -> dict[str, Any]:
        return self.corpus.manifest.notes if self.corpus else {}

    @property
    def stages(self) -> Counter[str]:
        """The iterations that each has done."""
        return Counter(record["stage"] for record in self.progress["iterations"])


def counted(number: float, noun: str) -> str:
    return f"{number:,.0f} {noun}{'' if number == 1 else 's'}"


def listed(items: list[str]) -> str:
    return " and ".join(filter(None, [", ".join(items[:-1]), *items[-1:]]))


def was(number: int) -> str:
    return "was" if number == 1 else "were"
