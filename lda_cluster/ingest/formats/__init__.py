"""Each format is a module with `recognises(source, options)` and `read(source, options)`, which yields batches."""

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


def recognise(source: "Source", options: "ReadOptions") -> str:
    modules = ((name, import_module(f"{__name__}.{module}")) for name, module in MODULES.items())
    return next(name for name, module in modules if module.recognises(source, options))


def reader(name: str) -> "Callable[[Source, ReadOptions], Iterator[Batch]]":
    if name not in MODULES:
        raise InputError(f"Unknown format {name!r}. The formats are: {', '.join(NAMES)}.")
    return import_module(f"{__name__}.{MODULES[name]}").read
