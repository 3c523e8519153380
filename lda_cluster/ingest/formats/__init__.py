"""Each format is a module with `recognises(source, options)` and `read(source, options)`, which yields batches."""

from collections.abc import Callable, Iterator
from functools import cache
from importlib import import_module
from types import ModuleType
from typing import TYPE_CHECKING

from lda_cluster.errors import InputError

if TYPE_CHECKING:
    from lda_cluster.ingest.batch import Batch
    from lda_cluster.ingest.options import ReadOptions
    from lda_cluster.ingest.source import Source

# Each --format with its module, in the order in which they are tried.
MODULES = {
    "parquet": "parquet",
    "excel": "excel",
    "npz": "npz",
    "jsonl": "json_lines",
    "json": "json_document",
    "pubmed": "pubmed",
    "medline": "medline",
    "ris": "ris",
    "wos": "wos",
    "mm": "matrix_market",
    "uci": "uci",
    "lda-c": "ldac",
    "svmlight": "svmlight",
    "svmlight-0": "svmlight_zero",
    "mallet": "mallet",
    "csv": "delimited",
    "lines": "lines",
}
NAMES = [*MODULES, "files"]  # `files` makes each file one document


@cache
def _module(name: str) -> ModuleType:
    return import_module(f"{__name__}.{MODULES[name]}")


def recognise(source: Source, options: ReadOptions) -> str:
    return next(name for name in MODULES if _module(name).recognises(source, options))


def reader(name: str) -> Callable[[Source, ReadOptions], Iterator[Batch]]:
    if name not in MODULES:
        raise InputError(f"Unknown format {name!r}. The formats are: {', '.join(NAMES)}.")
    return _module(name).read
