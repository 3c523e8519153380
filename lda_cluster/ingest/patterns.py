"""Shell patterns. `glob` would take a folder that it cannot read for an empty one."""

from collections.abc import Iterator
from glob import has_magic
from pathlib import Path

from lda_cluster.errors import InputError
from lda_cluster.paths import exists, is_folder, listed


def matches(pattern: Path) -> set[Path]:
    """Leading folders that exist are names, not patterns, whatever characters they hold."""
    path = pattern.expanduser() if has_magic(str(pattern)) else pattern
    folder = next(filter(is_folder, path.parents), Path())
    parts = path.relative_to(folder).parts
    if not any(map(has_magic, parts)):
        raise InputError(f"{pattern} does not exist.")
    found = {folder}
    for part in (*parts, "*") if parts[-1] == "**" else parts:
        found = {match for parent in found for match in _step(parent, part)}
    return found


def _step(parent: Path, part: str) -> Iterator[Path]:
    if part == "**":
        return _folders_from(parent, frozenset())
    if has_magic(part):
        return (path for path in listed(parent, part) if part.startswith(".") or not path.name.startswith("."))
    return filter(exists, [parent / part])


def _folders_from(folder: Path, above: frozenset[Path]) -> Iterator[Path]:
    """`above` holds the real paths that led here, so that a link back to one of them is not followed."""
    if (real := folder.resolve()) not in above:
        yield folder
        for child in filter(is_folder, _step(folder, "*")):
            yield from _folders_from(child, above | {real})
