"""Each format is a module with `recognises(source) -> bool` and `read(source, options) -> Iterator[Batch]`."""

from collections.abc import Callable, Iterator
from importlib import import_module
from typing import TYPE_CHECKING

from lda_cluster.errors import InputError

if TYPE_CHECKING:
    from lda_cluster.ingest.batch import Batch
    from lda_cluster.ingest.options import ReadOptions
    from lda_cluster.ingest.source import Source

# Each --format with its module, in the order in which they are tried.
MODULES = {
    "jsonl": "json_lines",
    "lda-c": "ldac",
    "lines": "lines",
}
NAMES = [*MODULES, "files"]  # `files` makes each file one document


def recognise(source: "Source") -> str:
    return next(name for name, module in MODULES.items() if import_module(f"{__name__}.{module}").recognises(source))


def reader(name: str) -> "Callable[[Source, ReadOptions], Iterator[Batch]]":
    if name not in MODULES:
        raise InputError(f"Unknown format {name!r}. The formats are: {', '.join(NAMES)}.")
    return import_module(f"{__name__}.{MODULES[name]}").read
