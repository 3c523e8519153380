"""From the paths, folders and patterns that the user gave to a list of files."""

import os
import re
from collections import Counter
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace
from itertools import filterfalse
from pathlib import Path

from lda_cluster.errors import InputError
from lda_cluster.ingest.patterns import matches
from lda_cluster.paths import exists, is_folder
from lda_cluster.progress import log

# What downloads and desktops leave beside the documents.
LITTER_SUFFIXES = (".md5", ".sha256", ".vocab", ".index")
LITTER_NAMES = ("Thumbs.db", "desktop.ini", "__MACOSX")
NUMBER = re.compile("[0-9]+")
NUMBER_DIGITS = 20  # enough for a time in nanoseconds


@dataclass(frozen=True)
class InputFile:
    path: Path
    label: str  # names its documents where they have no ids; empty for a file that is the only input
    in_folder: bool = False


def _raise(error: OSError) -> None:
    raise InputError(f"Cannot read {error.filename}: {error.strerror}.")


def is_litter(name: str) -> bool:
    return name.startswith((".", "~$", "README")) or name.endswith(LITTER_SUFFIXES) or name in LITTER_NAMES


def tell_of_litter(where: str | Path, files: int) -> None:
    if files:
        log.info("%s: passed over %s hidden, checksum, index or README files.", where, f"{files:,}")


def name_order(name: str | Path) -> tuple[str, str]:
    """A sort key under which `update9` comes before `update10`, since later files revise earlier ones."""
    return NUMBER.sub(lambda number: number[0].zfill(NUMBER_DIGITS), str(name)), str(name)


def _walk(folder: Path) -> Iterator[InputFile]:
    visited, passed_over = set(), 0
    for parent, folders, names in os.walk(folder, onerror=_raise, followlinks=True):
        if (real := os.path.realpath(parent)) in visited:
            folders.clear()
            continue
        visited.add(real)
        passed_over += sum(map(is_litter, folders + names))
        folders[:] = sorted(filterfalse(is_litter, folders), key=name_order)
        inside = Path(parent)
        below = "".join(f"{part}/" for part in inside.relative_to(folder).parts)
        for name in sorted(filterfalse(is_litter, names), key=name_order):
            yield InputFile(inside / name, below + name, in_folder=True)
    tell_of_litter(folder, passed_over)


def _match(pattern: Path) -> list[InputFile]:
    found = matches(pattern)
    files = sorted(filterfalse(is_folder, found), key=name_order)
    if len(files) < len(found) and "**" not in pattern.parts:
        log.info("%s: passed over %s folders. To read them too, use **.", pattern, f"{len(found) - len(files):,}")
    wanted = [InputFile(path, path.name) for path in files if not is_litter(path.name)]
    tell_of_litter(pattern, len(files) - len(wanted))
    return wanted


def _expand(given: Path, alone: bool) -> list[InputFile]:
    if is_folder(given):
        return list(_walk(given))
    if exists(given) or str(given) == "-":
        return [InputFile(given, "" if alone else given.name)]
    return _match(given)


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
