"""The files through which a master and its workers talk. See docs/clusters.md.

Each is written once under a new name, and its rename is the sign that it is complete. Readers find files by listing
a folder and never by trying a name, because NFS remembers for up to a minute that a name did not exist.
"""

import os
import shutil
from dataclasses import asdict, dataclass, field
from pathlib import Path
from typing import Any, Literal

import numpy as np

from lda_cluster.errors import DamagedFileError
from lda_cluster.paths import is_file, is_folder
from lda_cluster.store.bundle import Bundle, write_bundle
from lda_cluster.store.corpus import Span
from lda_cluster.store.files import read_json, write_json
from lda_cluster.store.model import Model
from lda_cluster.store.statistics import Statistics

VERSION = 1
ATTEMPT_PREFIX = "attempt-"
ROSTER = "workers.json"
ESCAPE = 255  # stands for the next of the large counts

# A worker could not read a file of this map, lacks its token assignments, or has stopped with an error.
Trouble = Literal["damaged", "stateless", "failed"]


@dataclass(frozen=True)
class Job:
    """What holds for a master's whole life."""

    timeout: float
    corpus: str | None = None  # None when workers only answer, for `doctor`
    fingerprint: str = ""
    holdout: float = 0.0
    state_folder: str = ""


@dataclass(frozen=True)
class Hello:
    host: str
    process: int
    release: str
    instruction_sets: list[str]
    threads: int


@dataclass(frozen=True)
class Order:
    """One try at one map. A try that fails is never patched: it is repeated under the next number."""

    number: int
    step: dict[str, Any]
    instruction_set: str
    spans: dict[str, Span]  # by worker
    children: dict[str, list[str]]  # the workers whose results a worker adds to its own
    model: Model

    def spans_under(self, worker: str) -> list[Span]:
        below = (span for child in self.children.get(worker, []) for span in self.spans_under(child))
        return [self.spans[worker], *below]


@dataclass(frozen=True)
class Result:
    statistics: Statistics
    spans: list[Span]
    costs: dict[str, dict[str, float]] = field(default_factory=dict)  # by worker
    size: int = 0  # of its file, once it has been read


def _packed(arrays: dict[str, np.ndarray]) -> dict[str, np.ndarray]:
    """Most counts fit a byte and a few need many. Setting those few apart halves a file."""
    packed = dict(arrays)
    for name, counts in arrays.items():
        if (
            name.endswith(".counts")
            and counts.itemsize > 1
            and 2 * np.count_nonzero(large := counts >= ESCAPE) < len(counts)
        ):
            packed[name] = np.minimum(counts, ESCAPE).astype(np.uint8)
            packed[f"large/{name}"] = counts[np.flatnonzero(large)]
    return packed


class _PackedBundle(Bundle):
    def array(self, name: str, *, verify: bool = True) -> np.ndarray:
        values = super().array(name, verify=verify)
        if name not in self.names("large/"):
            return values
        large = super().array(f"large/{name}", verify=verify)
        counts = values.astype(large.dtype)
        counts[np.flatnonzero(values == ESCAPE)] = large
        return counts


def _names(folder: Path) -> list[str]:
    """Without hidden ones: files in the making, and what NFS and FUSE leave of deleted ones."""
    return [name for name in os.listdir(folder) if not name.startswith(".")]  # noqa: PTH208


def attempts(scratch: Path) -> list[Exchange]:
    names = _names(scratch) if is_folder(scratch) else []
    return [Exchange(scratch / name) for name in names if name.startswith(ATTEMPT_PREFIX)]


def write_roster(scratch: Path, workers: list[dict[str, Any]]) -> None:
    write_json(scratch / ROSTER, "roster", VERSION, {"workers": workers}, durable=False)


def read_roster(scratch: Path) -> list[dict[str, Any]]:
    return read_json(scratch / ROSTER, "roster", VERSION)["workers"] if is_file(scratch / ROSTER) else []


class Exchange:
    """One master's folder. Its random name keeps out whatever an earlier master's workers may still write."""

    def __init__(self, folder: Path) -> None:
        self.folder = folder
        self.hellos, self.pulses = folder / "hellos", folder / "pulses"
        self.orders, self.results = folder / "orders", folder / "results"

    @classmethod
    def create(cls, scratch: Path, job: Job) -> Exchange:
        """The caller must be the only master of `scratch`: what others left there is removed."""
        for earlier in attempts(scratch):
            earlier.remove()
        exchange = cls(scratch.resolve() / f"{ATTEMPT_PREFIX}{os.urandom(6).hex()}")
        for folder in (exchange.hellos, exchange.pulses, exchange.orders, exchange.results):
            folder.mkdir(parents=True)
        write_json(exchange.folder / "job.json", "job", VERSION, asdict(job), durable=False)
        return exchange

    def remove(self) -> None:
        shutil.rmtree(self.folder, ignore_errors=True)

    def job(self) -> Job:
        return Job(**read_json(self.folder / "job.json", "job", VERSION))

    def say_hello(self, worker: str, hello: Hello) -> None:
        write_json(self.hellos / worker, "hello", VERSION, asdict(hello), durable=False)

    def greeters(self) -> list[str]:
        return _names(self.hellos)

    def hello(self, worker: str) -> Hello:
        return Hello(**read_json(self.hellos / worker, "hello", VERSION))

    def beat(self, name: str, count: int) -> None:
        (self.pulses / f"{name}.{count}").touch(exist_ok=False)
        (self.pulses / f"{name}.{count - 1}").unlink(missing_ok=True)

    def beats(self) -> dict[str, int]:
        """Each process's latest count."""
        pairs = (name.partition(".")[::2] for name in _names(self.pulses))
        return dict(sorted((name, int(count)) for name, count in pairs if count.isdecimal()))

    def write_order(self, order: Order) -> int:
        """Withdraws the order before it. Returns the file's size."""
        meta = {name: value for name, value in vars(order).items() if name != "model"}
        path = self.orders / str(order.number)
        write_bundle(
            path,
            "order",
            VERSION,
            meta | {"attempt": self.folder.name},
            _packed(order.model.to_arrays("model")),
            durable=False,
        )
        (self.orders / str(order.number - 1)).unlink(missing_ok=True)
        return path.stat().st_size

    def newest_order(self) -> int:
        return max(map(int, filter(str.isdecimal, _names(self.orders))), default=0)

    def _open(self, path: Path, kind: str, number: int) -> Bundle:
        bundle = _PackedBundle(path, kind, VERSION)
        if (bundle.meta.pop("attempt"), bundle.meta["number"]) != (self.folder.name, number):
            raise DamagedFileError(f"{path} belongs to another run or iteration.")
        return bundle

    def read_order(self, number: int) -> Order:
        bundle = self._open(self.orders / str(number), "order", number)
        spans = {worker: tuple(span) for worker, span in bundle.meta.pop("spans").items()}
        return Order(spans=spans, model=Model.from_bundle(bundle, "model"), **bundle.meta)

    def write_result(self, number: int, worker: str, result: Result) -> Path:
        path = self.results / f"{number}.{worker}.result"
        meta = {"attempt": self.folder.name, "number": number, "spans": result.spans, "costs": result.costs}
        write_bundle(path, "result", VERSION, meta, _packed(result.statistics.to_arrays()), durable=False)
        return path

    def read_result(self, order: Order, worker: str) -> Result:
        """Only if it covers exactly the spans that it was meant to."""
        bundle = self._open(self.results / f"{order.number}.{worker}.result", "result", order.number)
        spans = [(start, stop) for start, stop in bundle.meta["spans"]]
        if sorted(spans) != sorted(order.spans_under(worker)):
            raise DamagedFileError(f"{bundle.path} holds the statistics of other documents.")
        return Result(Statistics.from_bundle(bundle), spans, bundle.meta["costs"], bundle.size)

    def write_trouble(self, number: int, worker: str, trouble: Trouble, message: str) -> Path:
        path = self.results / f"{number}.{worker}.{trouble}"
        write_json(path, "trouble", VERSION, {"message": message}, durable=False)
        return path

    def read_trouble(self, number: int, worker: str, trouble: str) -> str:
        return read_json(self.results / f"{number}.{worker}.{trouble}", "trouble", VERSION)["message"]

    def answers(self, number: int) -> dict[str, str]:
        """For each worker that has answered the order: "result", or its trouble."""
        prefix = f"{number}."
        return dict(
            name.removeprefix(prefix).partition(".")[::2] for name in _names(self.results) if name.startswith(prefix)
        )
