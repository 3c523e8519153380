"""Input that looks lost by accident, as to a disk that is not mounted or a copy that is under way."""

from collections.abc import Iterable
from pathlib import Path
from typing import Any

import numpy as np

from lda_cluster.errors import InputError
from lda_cluster.paths import exists, is_folder, listed, status_of
from lda_cluster.rerun.changes import Changes
from lda_cluster.rerun.tuning import MOST_LOST_SHARE
from lda_cluster.store.ledger import Ledger, Lines, Stamp

ADVICE = "Is a disk not mounted, or a copy unfinished? If the loss is intended, rerun once with --allow-deletions."


def require_unchanged(stamps: Iterable[Stamp]) -> None:
    for stamp in stamps:
        status = status_of(stamp.path)
        if status is None or (status.st_size, status.st_mtime_ns) != (stamp.size, stamp.modified):
            raise InputError(
                f"{stamp.path} changed while it was read. Rerun when it is complete, "
                "or give --allow-deletions to take it as it is."
            )


def require_no_lost_input(inputs: list[Path], old: Ledger, changes: Changes) -> None:
    new, had = changes.ledger, int((old.lines.keys >= 0).sum())
    # Other filters drop records by design. They bring earlier ones back, as another rule for repeated ids does.
    same_filters = _filters(old) == _filters(new)
    same_rule = old.recipe["selection"].get("duplicates") == new.recipe["selection"].get("duplicates")
    deleted = changes.counts["deleted"] - (0 if same_filters else changes.filtered)
    undone = changes.undone if same_rule and same_filters else 0
    if not deleted and not undone:
        return
    cause = _emptied_input(inputs, old, new) or _cut_file(old, new)
    if cause or deleted + undone > MOST_LOST_SHARE * had:
        losses = f"{deleted:,} of {had:,} documents ({deleted / had:.0%}) would be deleted"
        losses += f", and {undone:,} revisions or deletions undone." if undone else "."
        raise InputError(" ".join(filter(None, [losses, cause or _most_shrunken(old, new), ADVICE])))


def _filters(ledger: Ledger) -> dict[str, Any]:
    """Under `min_tokens`, every option on words can change which documents stay."""
    words = ledger.recipe["words"]
    return words if words.get("min_tokens") else {name: words.get(name) for name in ("where", "same_paper")}


def _emptied_input(inputs: list[Path], old: Ledger, new: Ledger) -> str | None:
    """An input that has lost all of its files, or a folder inside one that is left empty, as a mount point is."""
    present = {entry.stamp.path for entry in new.entries}
    gone = [Path(entry.stamp.path) for entry in old.entries if entry.stamp.size and entry.stamp.path not in present]

    def yields(given: Path, paths: Iterable[Path]) -> bool:
        return any(path.is_relative_to(given) or path.full_match(given) for path in paths)

    for given in inputs:
        if yields(given, gone) and not yields(given, map(Path, present)):
            return f"{given} has no files left."
    for folder in dict.fromkeys(path.parent for path in gone):
        nearest = next(filter(exists, [folder, *folder.parents]))
        if is_folder(nearest) and not listed(nearest):
            return f"{nearest} is empty."
    return None


def _cut_file(old: Ledger, new: Ledger) -> str | None:
    """A file that has lost its last records, and only those."""
    old_spans = old.spans()
    for path, now in new.spans().items():
        was = old_spans.get(path, slice(0, 0))
        left, had = now.stop - now.start, was.stop - was.start
        if left < had and _begins_with(old.lines, slice(was.start, was.start + left), new.lines, now):
            return f"{path} has lost its end: it has {left:,} records, and had {had:,}."
    return None


def _begins_with(old: Lines, was: slice, new: Lines, now: slice) -> bool:
    # Ids that are line numbers also agree after a line is taken out, but the last lines have then moved.
    # The very last one may be cut short itself.
    in_place = (old.content_hashes[was] == new.content_hashes[now])[-2:]
    return np.array_equal(old.id_hashes[was], new.id_hashes[now]) and (in_place.any() or not len(in_place))


def _most_shrunken(old: Ledger, new: Ledger) -> str | None:
    now = {entry.stamp.path: entry.records for entry in new.entries}
    worst = max(old.entries, key=lambda entry: entry.records - now.get(entry.stamp.path, 0))
    path, left = worst.stamp.path, now.get(worst.stamp.path)
    if left is None:
        return f"{path} is gone."
    return f"{path} has {left:,} records, and had {worst.records:,}." if left < worst.records else None
