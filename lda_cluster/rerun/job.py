"""What a rerun is asked to do, and the files that it finds."""

import json
import os
from contextlib import suppress
from dataclasses import dataclass, field
from functools import cache
from pathlib import Path
from typing import Any

from lda_cluster.cluster.placement import Placement
from lda_cluster.errors import InputError
from lda_cluster.ingest.files import InputFile, find_files, vocabulary_names
from lda_cluster.ingest.findings import Findings
from lda_cluster.ingest.provenance import MAY_NAME_A_FILE, checksum_of
from lda_cluster.methods.settings import Settings
from lda_cluster.paths import listed, status_of
from lda_cluster.rerun.options import PublishingOptions
from lda_cluster.store.home import Home
from lda_cluster.store.ledger import Stamp
from lda_cluster.training.tuning import CHECKPOINT_SECONDS

UNFINISHED_SUFFIXES = (".part", ".partial", ".crdownload", ".download", ".filepart", ".tmp")
# Changing one of these leaves the stored documents as they are.
KEEPS_DOCUMENTS = ("min_df", "max_df", "max_words", "duplicates", "shards", "partition")


@dataclass(frozen=True)
class Job(PublishingOptions):
    inputs: list[Path]
    split: dict[str, Any] = field(default_factory=dict)  # the options of `ingest.split.split`
    settings: Settings = field(default_factory=Settings)
    placement: Placement = field(default_factory=Placement)
    checkpoint_seconds: float = CHECKPOINT_SECONDS
    report: dict[str, Any] | None = None  # the options of the report, if one is published

    def recipe(self) -> dict[str, Any]:
        """All that decides a version apart from its input. It passes through JSON, to compare with a stored one."""
        words = {name: value for name, value in self.split.items() if name not in KEEPS_DOCUMENTS}
        for name in MAY_NAME_A_FILE:
            if checksum := checksum_of(words.get(name)):
                words[name] = checksum
        selection = {name: value for name, value in self.split.items() if name in KEEPS_DOCUMENTS}
        train = {name: value for name, value in self.settings.recorded().items() if name != "init"}
        return json.loads(json.dumps({"words": words, "selection": selection, "train": train}, default=os.fspath))

    def check(self, home: Path) -> None:
        for path in self.inputs:
            if str(path) == "-":
                raise InputError("rerun cannot read standard input, because it looks for changes in files or folders.")
            if home.is_relative_to(path.resolve()):
                raise InputError(
                    f"{home} is inside the input {path}, and would be read as documents. Choose another --out."
                )

    def survey(self, home: Home) -> dict[Stamp, InputFile]:
        """The input files, in order. They are stamped before they are read, so a later write is seen next time."""
        files, findings = {}, Findings()
        resolved, vocabularies_in = cache(Path.resolve), cache(_vocabulary_times)

        def is_own_output(path: Path) -> bool:
            """A pattern such as **/*.csv also matches what a rerun publishes."""
            return home.owns(resolved(path.parent), path.name)

        for file in find_files(self.inputs, findings, allow_empty=True, ignored=is_own_output):
            if not (file.label and file.path.name.endswith(UNFINISHED_SUFFIXES)):
                status = file.path.stat()
                changed = status.st_ctime_ns
                # Counts are read again when their vocabulary changes. The sum is only ever compared for equality.
                if times := vocabularies_in(file.path.parent):
                    changed += sum(times.get(name, 0) for name in vocabulary_names(file.path.name))
                files[Stamp(str(file.path), file.label, status.st_size, status.st_mtime_ns, changed)] = file
        findings.log_left_out()
        if not files:
            raise InputError(f"No files were found in {', '.join(map(str, self.inputs))}. Is the disk mounted?")
        return files


def _vocabulary_times(folder: Path) -> dict[str, int]:
    """When each file in the folder that could be a vocabulary was last changed."""
    with suppress(PermissionError):  # A folder's files may be readable where its list is not.
        paths = [path for path in listed(folder) if "vocab" in path.name or path.name.endswith(".tokens")]
        return {path.name: status.st_ctime_ns for path in paths if (status := status_of(path))}
    return {}
