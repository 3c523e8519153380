"""The folder that `rerun` keeps: numbered versions, each a run with its corpus inside, and a link to one of them."""

import os
import shutil
from pathlib import Path
from typing import Any

from xxhash import xxh3_64_hexdigest

from lda_cluster.errors import InputError
from lda_cluster.paths import exists, is_file, is_folder, is_link, listed
from lda_cluster.store import partial
from lda_cluster.store.files import atomic_file, read_json, write_json
from lda_cluster.store.lock import require_locks
from lda_cluster.store.run import CURRENT, Run
from lda_cluster.store.trained import TrainedModel

KIND, VERSION = "home", 1
CHANGES_VERSION = 1


class Version(Run):
    def __init__(self, folder: Path) -> None:
        super().__init__(folder)
        self.corpus_folder = self.folder / "corpus"
        self.ledger_path = self.folder / "ledger.bin"
        self.changes_path = self.folder / "changes.json"
        self.summary_path = self.folder / "changes.txt"
        self.report_path = self.folder / "report.html"
        self.reading_folder = self.folder / "reading"  # the workers' scratch files, while they read the input

    @property
    def number(self) -> int:
        return int(self.folder.name)

    def changes(self) -> dict[str, Any]:
        return read_json(self.changes_path, "changes", CHANGES_VERSION)

    def summary(self) -> str:
        """The change report as text."""
        return self.summary_path.read_text("utf-8").strip()

    def write_changes(self, report: dict[str, Any], summary: str) -> None:
        write_json(self.changes_path, "changes", CHANGES_VERSION, report)
        with atomic_file(self.summary_path) as file:
            file.write(f"{summary}\n".encode())

    def table_path(self, format: str) -> Path:
        return self.folder / f"documents.{format}"


class Home:
    """Only the holder of the folder's lock may change it."""

    def __init__(self, folder: Path) -> None:
        self.folder = folder.resolve()
        self.info_path = self.folder / "home.json"
        self.link = self.folder / CURRENT
        self.versions = self.folder / "versions"
        self.refused = self.folder / "refused"
        self.log_path = self.folder / "rerun.log"
        self.slurm = self.folder / "slurm"  # the logs of submitted jobs
        self.work = self.folder / "work"
        self.training = self.work / "training"  # kept after a crash, so that training resumes
        self.loosening = self.work / "loosening"  # the same, for the run that precedes it after much growth
        self.draft = self.work / "version"
        self.cron_script = self.folder.parent / f"{self.folder.name}.cron.sh"
        self.scron_log = self.folder.parent / f"{self.folder.name}.scron.log"
        self._discarded = self.folder / ".discarded"

    def owns(self, folder: Path, name: str) -> bool:
        """Whether the file of this name in a resolved folder is one that reruns write."""
        beside = self.cron_script.name, self.scron_log.name
        return folder.parts[: len(self.folder.parts)] == self.folder.parts or (
            name in beside and folder == self.folder.parent
        )

    def check(self) -> None:
        """Refuse a folder that rerun did not make, because rerun deletes files in its home."""
        names = [path.name for path in self.folder.iterdir()] if is_folder(self.folder) else []
        foreign = any(not name.startswith(".") for name in names) and self.info_path.name not in names
        if foreign or is_file(self.folder):
            raise InputError(f"{self.folder} already exists and was not made by rerun. Choose another --out.")

    def create(self) -> None:
        self.folder.mkdir(parents=True, exist_ok=True)
        if not exists(self.info_path):
            self._write_counters(1, 0)

    def counters(self) -> tuple[int, int]:
        """The next version number and topic id. Both only rise, whatever is rolled back or removed."""
        content = read_json(self.info_path, KIND, VERSION)
        return content["next_version"], content["next_topic_id"]

    def _write_counters(self, version: int, topic_id: int) -> None:
        write_json(self.info_path, KIND, VERSION, {"next_version": version, "next_topic_id": topic_id})

    def numbers(self) -> list[int]:
        return sorted(int(path.name) for path in listed(self.versions, "*") if path.name.isdecimal())

    def version(self, number: int) -> Version:
        return Version(self.versions / f"{number:06}")

    def current(self) -> Version | None:
        if is_link(self.link) and is_folder(self.link):
            return Version(self.link)
        if is_link(self.link) or exists(self.link):
            raise InputError(f"{self.link} is no longer a link to a version. Restore one with --rollback-to NUMBER.")
        return None

    def store_start(self, run_folder: Path, model: TrainedModel) -> Path:
        """Store a run's starting model beside its folder.

        The file's name holds its checksum, so a run that was killed is resumed only from the very same model.
        """
        path = run_folder.with_suffix(".bin")
        model.write(path)
        named = path.with_stem(f"{run_folder.name}-{xxh3_64_hexdigest(path.read_bytes())}")
        for stale in listed(self.work, f"{run_folder.name}-*.bin"):
            stale.unlink()
        return path.replace(named)

    def publish(self, next_topic_id: int) -> Version:
        """Make the draft the current version."""
        number, least_id = self.counters()
        self._write_counters(number + 1, max(least_id, next_topic_id))
        self.versions.mkdir(exist_ok=True)
        _move(self.draft, self.version(number).folder)
        return self.point_to(number)

    def point_to(self, number: int) -> Version:
        version, link = self.version(number), self.folder / ".current"
        for folder in (version.corpus_folder, version.folder, self.versions):
            _sync(folder)
        require_locks(self.folder)
        link.unlink(missing_ok=True)
        link.symlink_to(version.folder.relative_to(self.folder))
        if not is_link(self.link):  # a copy of the home may have followed the link
            self.discard(self.link)
        _move(link, self.link)
        _sync(self.folder)
        return version

    def keep_refused(self) -> None:
        self.discard(self.refused)
        _move(self.draft, self.refused)

    def discard(self, folder: Path) -> None:
        """It is renamed first, so that it is never seen half removed."""
        require_locks(self.folder)
        if exists(folder):
            self._discarded.mkdir(exist_ok=True)
            folder.rename(self._discarded / os.urandom(6).hex())
        shutil.rmtree(self._discarded, ignore_errors=True)  # NFS keeps what is still open, until next time

    def tidy(self, keep: int) -> None:
        """Leave the current version and the newest others, `keep` in all."""
        current = self.current()
        others = [number for number in self.numbers() if current is None or number != current.number]
        for number in others[: max(0, len(others) - keep + 1)]:
            self.discard(self.version(number).folder)
        for folder in (self.refused, self.work):
            self.discard(folder)
        for folder in (self.folder, self.link):
            for left in listed(folder, f".*{partial.SUFFIX}"):  # by a rerun that was killed
                require_locks(self.folder)
                partial.remove(left)


def _move(source: Path, target: Path) -> None:
    require_locks(source.parent)
    source.replace(target)


def _sync(folder: Path) -> None:
    """Flush the folder, so that after a power cut the link names only what reached the disk."""
    descriptor = os.open(folder, os.O_RDONLY)
    try:
        os.fsync(descriptor)
    finally:
        os.close(descriptor)
