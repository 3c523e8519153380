"""Checkpoints: each is written once under a new name, and the last two are kept."""

import os
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from lda_cluster.errors import DamagedFileError
from lda_cluster.paths import listed
from lda_cluster.progress import log
from lda_cluster.store import assignments
from lda_cluster.store.bundle import Bundle, write_bundle
from lda_cluster.store.chain import Chain
from lda_cluster.store.lock import require_locks
from lda_cluster.store.partial import SUFFIX, remove

KIND, VERSION = "checkpoint", 1


@dataclass(frozen=True, eq=False)
class Checkpoint:
    chain: Chain
    iterations: int = 0
    state_files: list[str] = field(default_factory=list)


class Checkpoints:
    def __init__(self, folder: Path) -> None:
        self.folder = folder
        self._last_files: set[str] = set()
        folder.mkdir(exist_ok=True)
        for partial in listed(folder, f".*{SUFFIX}"):  # so that a stalled predecessor cannot publish it
            remove(partial)

    def save(self, checkpoint: Checkpoint, trace: list[dict[str, Any]]) -> None:
        """`trace` has one record for each iteration done."""
        meta = {"trace": trace, "state_files": checkpoint.state_files}
        name = f"{KIND}-{checkpoint.iterations:010}-{os.urandom(4).hex()}.bin"
        write_bundle(self.folder / name, KIND, VERSION, meta, checkpoint.chain.to_arrays())
        files = {name, *checkpoint.state_files}
        present = listed(self.folder)
        require_locks(self.folder)  # after the listing, which therefore holds no file of a successor
        for path in present:
            # NFS and FUSE hide a deleted file that is still open under a dotted name, and remove it themselves.
            if path.name not in files | self._last_files and not path.name.startswith((".nfs", ".fuse")):
                path.unlink(missing_ok=True)
        self._last_files = files

    def latest(self) -> tuple[Checkpoint, list[dict[str, Any]]] | None:
        """The newest one that is whole."""
        for path in reversed(listed(self.folder, f"{KIND}-*.bin")):
            try:
                checkpoint, trace = self._read(path)
            except (DamagedFileError, FileNotFoundError) as error:
                log.warning("Going back past a checkpoint that cannot be read. %s", error)
            else:
                self._last_files = {path.name, *checkpoint.state_files}
                return checkpoint, trace
        return None

    def _read(self, path: Path) -> tuple[Checkpoint, list[dict[str, Any]]]:
        bundle = Bundle(path, KIND, VERSION)
        meta = bundle.meta
        for name in meta["state_files"]:
            assignments.verify(self.folder / name)
        return Checkpoint(Chain.from_bundle(bundle), len(meta["trace"]), meta["state_files"]), meta["trace"]
