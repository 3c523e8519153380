"""What a version was made from: its settings, its input files, and a line for each record in them."""

from dataclasses import dataclass, field
from itertools import accumulate
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from lda_cluster.store.bundle import Bundle, write_bundle

KIND, VERSION = "ledger", 2


class Stamp(NamedTuple):
    """A file is read again when any of this differs. The times are only ever compared for equality."""

    path: str
    label: str
    size: int
    modified: int
    changed: int


class Lines(NamedTuple):
    id_hashes: np.ndarray = np.empty(0, np.uint64)
    content_hashes: np.ndarray = np.empty(0, np.uint64)
    sources: np.ndarray = np.empty(0, np.int32)  # tells an archive's members apart; -1 where a repeat is a revision
    keys: np.ndarray = np.empty(0, np.int64)  # of its document, or -1 for a record that is superseded or withdrawn
    refusals: np.ndarray = np.empty(0, np.int16)  # the number of the filter that refuses it, or 0
    papers: np.ndarray = np.empty((0, 0), np.uint64)  # two hashes under `--same-paper drop`, and otherwise none


@dataclass
class Entry:
    """One input file."""

    stamp: Stamp
    records: int = 0
    withdrawn: dict[str, int] = field(default_factory=dict)  # ids, with the file's records before each deletion


@dataclass(frozen=True, eq=False)
class Ledger:
    recipe: dict[str, Any] = field(default_factory=dict)
    entries: list[Entry] = field(default_factory=list)
    lines: Lines = field(default_factory=Lines)  # the entries' records, end to end
    # Format 1 has none of these.
    accepted: list[str] = field(default_factory=list)  # digests of the clashes of ids that were found to be revisions
    fitted_documents: int = 0  # the corpus's size when the topics were last free to move far
    roles: dict[str, Any] = field(default_factory=dict)  # of the columns, by kind of table

    def spans(self) -> dict[str, slice]:
        """Each file's lines, by its path."""
        ends = accumulate(entry.records for entry in self.entries)
        return {
            entry.stamp.path: slice(end - entry.records, end) for entry, end in zip(self.entries, ends, strict=True)
        }

    def write(self, path: Path) -> None:
        files = [(entry.stamp, entry.records, entry.withdrawn) for entry in self.entries]
        meta = {name: getattr(self, name) for name in ("recipe", "accepted", "fitted_documents", "roles")}
        write_bundle(path, KIND, VERSION, meta | {"files": files}, self.lines._asdict())

    @classmethod
    def read(cls, path: Path, *, lines: bool = True) -> Ledger:
        bundle = Bundle(path, KIND, VERSION, mapped=not lines)
        entries = [Entry(Stamp(*stamp), *rest) for stamp, *rest in bundle.meta.pop("files")]
        arrays = {name: bundle.array(name) for name in bundle.names()} if lines else {}
        length = len(arrays.get("keys", ()))
        unfiltered: dict[str, Any] = {
            "refusals": np.zeros(length, np.int16),
            "papers": np.empty((length, 0), np.uint64),
        }
        return cls(entries=entries, lines=Lines(**unfiltered | arrays), **bundle.meta)
