"""From the paths, folders and patterns that the user gave to a list of files."""

import os
import re
from collections import Counter, defaultdict
from collections.abc import Callable, Collection, Iterable, Iterator
from dataclasses import dataclass, replace
from itertools import filterfalse
from pathlib import Path

from lda_cluster.errors import InputError
from lda_cluster.ingest.findings import Findings
from lda_cluster.ingest.patterns import matches
from lda_cluster.paths import exists, is_folder

# What desktops, downloads, saved web pages and batch jobs leave beside the documents, by the reason for leaving it out.
NOT_DOCUMENTS = {
    "hidden or temporary": r"(\.|~\$).*|Thumbs\.db|desktop\.ini|__MACOSX",
    "about the other files": r"README.*|.*\.(md5|sha256|vocab|index)|_SUCCESS|_(common_)?metadata"
    r"|_(started|committed)_\d+|(pubmed|medline)\w+_stats\.html",
    "pictures, sound, fonts or scripts": r"(?i:.*\.(png|jpe?g|gif|webp|svg|ico|bmp|tiff?|mp[34]|wav|mov"
    r"|css|woff2?|ttf|js\.download))",
}
REASONS = list(NOT_DOCUMENTS)
NOT_DOCUMENT = re.compile("|".join(f"(?P<reason{n}>{names})" for n, names in enumerate(NOT_DOCUMENTS.values())), re.S)
SLACK_LIST = re.compile(  # its messages are in a folder for each channel
    r"(users|org_users|channels|groups|dms|mpims|canvases|lists|integration_logs|file_conversations|huddle_\w+)\.json"
)
COMPRESSED = (".gz", ".bz2", ".xz", ".zst")
NUMBER = re.compile("[0-9]+")
NUMBER_DIGITS = 20  # enough for a time in nanoseconds


@dataclass(frozen=True)
class InputFile:
    path: Path
    label: str  # names its documents where they have no ids; empty for a file that is the only input
    in_folder: bool = False


def _raise(error: OSError) -> None:
    raise InputError(f"Cannot read {error.filename}: {error.strerror}.")


def reason_to_leave_out(name: str, beside: Collection[str]) -> str | None:
    """Why to skip a file or folder that the user did not name, if at all. `beside` holds its folder's names."""
    if found := NOT_DOCUMENT.fullmatch(name):
        return REASONS[int(str(found.lastgroup).removeprefix("reason"))]
    if SLACK_LIST.fullmatch(name) and "users.json" in beside and "channels.json" in beside:
        return "Slack's lists of users and channels"
    if name.endswith("_files") and any(name.removesuffix("_files") + suffix in beside for suffix in (".html", ".htm")):
        return "parts of a saved web page"
    return None


def uncompressed_name(name: str) -> str:
    return name.rpartition(".")[0] if name.lower().endswith(COMPRESSED) else name


def vocabulary_names(counts_file: str) -> list[str]:
    """The names that the vocabulary beside a file of counts may have, in the order in which they are tried."""
    path = Path(uncompressed_name(counts_file))
    own = [f"{path.name}.vocab", f"{path.stem}.vocab", f"{path.stem}.tokens"]
    return own + [path.name.replace("docword", "vocab")] * ("docword" in path.name) + ["vocab.txt"]


def name_order(name: str | Path) -> tuple[str, str]:
    """A sort key under which `update9` comes before `update10`, since later files revise earlier ones."""
    return NUMBER.sub(lambda number: number[0].zfill(NUMBER_DIGITS), str(name)), str(name)


def _wanted(folder: Path, names: Iterable[str], beside: Collection[str], findings: Findings) -> Iterator[str]:
    for name in sorted(names, key=name_order):
        if reason := reason_to_leave_out(name, beside):
            findings.leave_out(str(folder / name), reason)
        else:
            yield name


def _walk(folder: Path, findings: Findings) -> Iterator[InputFile]:
    visited = set()
    for parent, folders, names in os.walk(folder, onerror=_raise, followlinks=True):
        if (real := os.path.realpath(parent)) in visited:
            folders.clear()
            continue
        visited.add(real)
        inside, beside = Path(parent), set(names)
        folders[:] = _wanted(inside, folders, beside, findings)
        below = "".join(f"{part}/" for part in inside.relative_to(folder).parts)
        for name in _wanted(inside, names, beside, findings):
            yield InputFile(inside / name, below + name, in_folder=True)


def _match(pattern: Path, findings: Findings) -> Iterator[InputFile]:
    found = matches(pattern)
    files = sorted(filterfalse(is_folder, found), key=name_order)
    for folder in sorted(set(found).difference(files)) if "**" not in pattern.parts else ():
        findings.leave_out(str(folder), "folders, which a pattern reads only with **")
    beside = defaultdict(set)
    for path in files:
        beside[path.parent].add(path.name)
    for path in files:
        for name in _wanted(path.parent, [path.name], beside[path.parent], findings):
            yield InputFile(path, name)


def _expand(given: Path, alone: bool, findings: Findings) -> list[InputFile]:
    if is_folder(given):
        return list(_walk(given, findings))
    if exists(given) or str(given) == "-":
        return [InputFile(given, "" if alone else given.name)]
    return list(_match(given, findings))


def without(files: list[InputFile], replaced: Collection[Path], findings: Findings) -> list[InputFile]:
    """Leave out the files of a corpus that is being overwritten. Only a file of the same name is resolved on disk."""
    names, real = {path.name for path in replaced}, {path.resolve() for path in replaced}
    own = [file for file in files if file.path.name in names and file.path.resolve() in real] if names else []
    for file in own:
        findings.leave_out(str(file.path), "the corpus that is overwritten")
    return list(filterfalse(set(own).__contains__, files)) if own else files


def find_files(
    inputs: Iterable[str | os.PathLike[str]],
    findings: Findings | None = None,
    *,
    allow_empty: bool = False,
    ignored: Callable[[Path], bool] = lambda path: False,
) -> list[InputFile]:
    """The input's files, in the order given.

    A folder's files and a pattern's matches are sorted by name. `findings` records those that are left out.
    """
    paths, findings = [Path(given) for given in inputs], findings or Findings()
    files: dict[Path, InputFile] = {}
    for path in paths:
        found = _expand(path, len(paths) == 1, findings)
        if not found and not allow_empty:
            raise InputError(f"{path}: no files were found.{findings.sentences_on_left_out()}")
        files |= {file.path: file for file in found if not ignored(file.path)}
    labels = Counter(file.label for file in files.values())
    return [file if labels[file.label] == 1 else replace(file, label=str(file.path)) for file in files.values()]
