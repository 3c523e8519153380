"""From the paths, folders and patterns that the user gave to a list of files."""

import glob
import os
from collections import Counter
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace
from pathlib import Path

from lda_cluster.errors import InputError
from lda_cluster.paths import exists, is_file, is_folder
from lda_cluster.progress import log

# What downloads and desktops leave beside the documents.
LITTER_SUFFIXES = (".md5", ".sha256", ".vocab", ".index")
LITTER_NAMES = ("Thumbs.db", "desktop.ini", "__MACOSX")


@dataclass(frozen=True)
class InputFile:
    path: Path
    label: str  # names its documents where they have no ids; empty for a file that is the only input
    in_folder: bool = False


def _raise(error: OSError) -> None:
    raise InputError(f"Cannot read {error.filename}: {error.strerror}.")


def is_litter(name: str) -> bool:
    return name.startswith((".", "~$", "README")) or name.endswith(LITTER_SUFFIXES) or name in LITTER_NAMES


def _walk(folder: Path) -> Iterator[InputFile]:
    visited, passed_over = set(), 0
    for parent, folders, names in os.walk(folder, onerror=_raise, followlinks=True):
        if (real := os.path.realpath(parent)) in visited:
            folders.clear()
            continue
        visited.add(real)
        passed_over += sum(map(is_litter, folders + names))
        folders[:] = sorted(name for name in folders if not is_litter(name))
        inside = Path(parent)
        below = "".join(f"{part}/" for part in inside.relative_to(folder).parts)
        for name in sorted(name for name in names if not is_litter(name)):
            yield InputFile(inside / name, below + name, in_folder=True)
    if passed_over:
        log.info("%s: passed over %s hidden, checksum, index or README files.", folder, f"{passed_over:,}")


def _expand(given: Path, alone: bool) -> list[InputFile]:
    if is_folder(given):
        return list(_walk(given))
    if exists(given) or str(given) == "-":
        return [InputFile(given, "" if alone else given.name)]
    if not glob.has_magic(str(given)):
        raise InputError(f"{given} does not exist.")
    matches = sorted(glob.glob(str(given.expanduser()), recursive=True))  # noqa: PTH207 (Path.glob takes no absolute pattern)
    return [InputFile(path, path.name) for path in map(Path, matches) if is_file(path) and not is_litter(path.name)]


def find_files(inputs: Iterable[str | os.PathLike[str]], *, allow_empty: bool = False) -> list[InputFile]:
    """In the order given; a folder's files and a pattern's matches by name."""
    paths = [Path(given) for given in inputs]
    files: dict[Path, InputFile] = {}
    for path in paths:
        found = _expand(path, alone=len(paths) == 1)
        if not found and not allow_empty:
            raise InputError(f"{path}: no files found.")
        files |= {file.path: file for file in found}
    labels = Counter(file.label for file in files.values())
    return [file if labels[file.label] == 1 else replace(file, label=str(file.path)) for file in files.values()]
