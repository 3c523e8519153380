"""Tells a list of file names, given by mistake as strings, from a list of documents."""

import re
from collections.abc import Sequence
from contextlib import suppress
from typing import Any

from lda_cluster.errors import InputError
from lda_cluster.paths import exists

# A name that is mistyped, or is a pattern, is known by its suffix.
DATA_FILE = re.compile(
    r"\S+\.(txt|[ct]sv|jsonl?|ndjson|xml|parquet|xlsx?|ods|ris|nbib|bib|pdf|docx|eml|mbox"
    r"|ldac|dat|mm|mtx|npz|svmlight|zip|tar|t?gz|bz2|xz|zst)",
    re.IGNORECASE,
)
LONGEST_PATH = 4096  # on Linux


def refuse_file_names(first: Sequence[Any]) -> None:
    """Most of the first items must be names, as a document here and there may look like one."""
    names = list(filter(_names_a_file, first))
    if 2 * len(names) > len(first):
        name = repr(str(names[0]))
        raise InputError(
            f"{name} looks like a file's name, but each string in a list is a document. To read files, pass Paths: "
            f"[Path({name}), ...]. If these are the documents, pass records: [{{'text': {name}}}, ...]."
        )


def _names_a_file(item: Any) -> bool:
    if not (isinstance(item, str) and len(item) < LONGEST_PATH and item.isprintable() and item.strip("./")):
        return False
    with suppress(PermissionError):  # texts must be readable from a working folder that is not
        if exists(item):
            return True
    return bool(DATA_FILE.fullmatch(item))
