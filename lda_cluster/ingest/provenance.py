"""What a corpus's notes say of how it was made. They stay in the corpus, since they hold paths."""

import os
from collections.abc import Mapping, Sequence
from dataclasses import asdict, fields
from glob import has_magic
from pathlib import Path
from typing import TYPE_CHECKING, Any

from xxhash import xxh3_64_hexdigest

from lda_cluster.paths import is_file
from lda_cluster.store.corpus import Manifest
from lda_cluster.store.passages import NOTE

if TYPE_CHECKING:
    from lda_cluster.ingest.choosing import ChosenRecords
    from lda_cluster.ingest.files import InputFile
    from lda_cluster.ingest.options import ReadOptions, TextOptions
    from lda_cluster.ingest.pruning import Pruning
    from lda_cluster.ingest.selection import Selection

MAY_NAME_A_FILE = ("vocab", "stopwords", "extra_stopwords", "keep_words", "replace")
MEMORY, PIPE, FILES = "memory", "pipe", "files"  # the kinds of input


def checksum_of(value: Any) -> str | None:
    """The checksum of the file that an option names, if it names one."""
    is_path = isinstance(value, str | os.PathLike) and is_file(value)
    return xxh3_64_hexdigest(Path(value).read_bytes()) if is_path else None


def _absolute(path: Path) -> str:
    return str((path.expanduser() if has_magic(str(path)) else path).absolute())


def _plain(value: Any) -> Any:
    if isinstance(value, str | int | float | os.PathLike):
        return os.fspath(value) if isinstance(value, os.PathLike) else value
    if isinstance(value, Mapping):
        return {str(key): str(item or "") for key, item in value.items()}
    return sorted(value) if isinstance(value, set | frozenset) else list(map(str, value))


def input_note(
    paths: Sequence[Path], files: Sequence[InputFile], reading: ReadOptions, text: TextOptions
) -> dict[str, Any]:
    """The note on input that can be read again: its paths, and the options that were given."""
    values = [(field, getattr(group, field.name)) for group in (reading, text) for field in fields(group)]
    options = {field.name: _plain(value) for field, value in values if value is not None and value is not False}
    options = {name: value for name, value in options.items() if value != [] or name == "stopwords"}
    checksums = {name: checksum for name in MAY_NAME_A_FILE if (checksum := checksum_of(options.get(name)))}
    options |= {name: _absolute(Path(options[name])) for name in checksums}
    note = {"kind": FILES, "paths": list(map(_absolute, paths)), "options": options, "checksums": checksums}
    # Files of one name are told apart by their paths as they were typed, which the ids then hold.
    if any("/" in file.label and file.label == str(file.path) and not file.path.is_absolute() for file in files):
        note["typed"] = list(map(str, paths))
    return note


def count_documents(manifest: Manifest) -> int:
    """The number of whole documents. In a chunked corpus, `manifest.documents` counts passages."""
    return manifest.notes.get("account", {}).get("documents", manifest.documents)


def corpus_notes(
    selection: Selection, pruning: Pruning, duplicates: str | None, choice: ChosenRecords, source: dict[str, Any]
) -> dict[str, Any]:
    """The notes that `split` and `rerun` both write. `source` is the note on the input."""
    filters = {"where": list(map(str, selection.conditions)), "min_tokens": selection.min_tokens}
    return {
        "pruning": asdict(pruning),
        "duplicates": duplicates,
        "selection": filters | {"same_paper": selection.same_paper},
        "account": {"records": choice.read, "documents": len(choice.records), "dropped": choice.dropped._asdict()},
        NOTE: selection.chunk,
        "input": source,
    }
