"""Saved token assignments: the samplers' state. Any span can be read back, however the corpus was cut."""

import os
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from lda_cluster.errors import DamagedFileError
from lda_cluster.store.bundle import Bundle, write_bundle
from lda_cluster.store.corpus import Span

KIND, VERSION = "assignments", 1
PREFIX = "assignments-"


@dataclass(frozen=True, eq=False)
class Assignments:
    """The topic of each token in one span of documents."""

    offsets: np.ndarray  # int64: the first token of each position, then the end
    topics: np.ndarray  # uint16: one for each token


def write_assignments(folder: Path, step: int, held: Mapping[Span, Assignments]) -> str:
    """Returns the file's name, which is never used twice and tells the positions that it lies within."""
    spans = sorted(held)
    name = f"{PREFIX}{step}-{spans[0][0]}-{spans[-1][1]}-{os.urandom(4).hex()}.bin"
    arrays: dict[str, np.ndarray] = {}
    for index, span in enumerate(spans):
        arrays |= {f"{index}.offsets": held[span].offsets, f"{index}.topics": held[span].topics}
    write_bundle(folder / name, KIND, VERSION, {"spans": spans}, arrays)
    return name


def read_assignments(folder: Path, names: Sequence[str], spans: Sequence[Span]) -> dict[Span, Assignments]:
    pieces: dict[Span, dict[int, tuple[np.ndarray, np.ndarray]]] = {span: {} for span in spans}
    for name in names:
        low, high = map(int, name.split("-")[2:4])
        wanted = [span for span in spans if span[0] < high and low < span[1]]
        if not wanted:
            continue
        bundle = Bundle(folder / name, KIND, VERSION)
        for index, (first, end) in enumerate(bundle.meta["spans"]):
            for span in wanted:
                start, stop = max(first, span[0]), min(end, span[1])
                if start < stop:
                    offsets = bundle.array(f"{index}.offsets")[start - first : stop - first + 1]
                    topics = bundle.array(f"{index}.topics")[offsets[0] : offsets[-1]]
                    pieces[span][start] = np.diff(offsets), topics.copy()
    found = {}
    for span in spans:
        ordered = [piece for _, piece in sorted(pieces.pop(span).items())]
        if sum(len(lengths) for lengths, _ in ordered) != span[1] - span[0]:
            raise DamagedFileError(f"The token assignments in {folder} lack documents {span[0]} to {span[1]}.")
        lengths, topics = map(np.concatenate, zip(*ordered, strict=True))
        found[span] = Assignments(np.concatenate([[0], np.cumsum(lengths)]), topics)
    return found


def verify(path: Path) -> None:
    bundle = Bundle(path, KIND, VERSION, mapped=True)
    for name in bundle.names():
        bundle.array(name)
