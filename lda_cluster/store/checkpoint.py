"""Checkpoints: each names the files of its blocks and token assignments. It is written once, and the last two stay."""

import os
from collections.abc import Iterator
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import numpy as np

from lda_cluster.core.blocks import Block
from lda_cluster.core.chain import Chain
from lda_cluster.errors import DamagedFileError
from lda_cluster.paths import delete_file, listed, make_folder
from lda_cluster.progress import log
from lda_cluster.store import assignments
from lda_cluster.store.arrays import arrays_of_model, model_in
from lda_cluster.store.blocks import read_block
from lda_cluster.store.bundle import Bundle, write_bundle
from lda_cluster.store.lock import require_locks
from lda_cluster.store.partial import SUFFIX, remove

KIND, VERSION = "checkpoint", 2


@dataclass(frozen=True, eq=False)
class Checkpoint:
    chain: Chain
    iterations: int = 0
    state_files: list[str] = field(default_factory=list)  # of the token assignments
    block_files: list[str] = field(default_factory=list)  # in the order of their words


class Checkpoints:
    def __init__(self, folder: Path) -> None:
        self.folder = folder
        self._last_files: set[str] = set()
        make_folder(folder)
        for partial in listed(folder, f".*{SUFFIX}"):  # so that a stalled predecessor cannot publish it
            remove(partial)

    def save(self, checkpoint: Checkpoint, trace: list[dict[str, Any]]) -> None:
        """`trace` has one record for each iteration done."""
        chain = checkpoint.chain
        meta = {"trace": trace, "state_files": checkpoint.state_files, "block_files": checkpoint.block_files}
        arrays = {"origins": chain.origins, "has_assignments": np.array(chain.has_assignments)}
        name = f"{KIND}-{checkpoint.iterations:010}-{os.urandom(4).hex()}.bin"
        write_bundle(self.folder / name, KIND, VERSION, meta, arrays_of_model(chain.model, "model") | arrays)
        files = {name, *checkpoint.state_files, *checkpoint.block_files}
        present = listed(self.folder)
        require_locks(self.folder)  # after the listing, which therefore holds no file of a successor
        for path in present:
            # Dotted names are files in the making, and what NFS and FUSE keep of a deleted one that is still open.
            if path.name not in files | self._last_files and not path.name.startswith("."):
                delete_file(path)
        self._last_files = files

    def latest(self) -> tuple[Checkpoint, list[dict[str, Any]]] | None:
        """The newest checkpoint that is undamaged, with its trace."""
        for path in reversed(listed(self.folder, f"{KIND}-*.bin")):
            try:
                checkpoint, trace = self._read(path)
            except (DamagedFileError, FileNotFoundError) as error:
                log.warning("Going back past a checkpoint that cannot be read. %s", error)
            else:
                self._last_files = {path.name, *checkpoint.state_files, *checkpoint.block_files}
                return checkpoint, trace
        return None

    def blocks(self, checkpoint: Checkpoint) -> Iterator[Block]:
        """The checkpoint's blocks, read one at a time."""
        return (read_block(self.folder / name) for name in checkpoint.block_files)

    def _read(self, path: Path) -> tuple[Checkpoint, list[dict[str, Any]]]:
        bundle = Bundle(path, KIND, VERSION)
        meta, model = bundle.meta, model_in(bundle, "model").without_rows()
        chain = Chain(model, bundle.array("origins"), bool(bundle.array("has_assignments")))
        checkpoint = Checkpoint(chain, len(meta["trace"]), meta["state_files"], meta.get("block_files", [path.name]))
        for name in checkpoint.state_files:
            assignments.verify(self.folder / name)
        if sum(len(block.counts) for block in self.blocks(checkpoint)) != model.n_words:
            raise DamagedFileError(f"{path} is damaged: its blocks lack some words.")
        return checkpoint, meta["trace"]
