"""Where a result may be written: never over other work, nor where it would be deleted."""

import re
from collections.abc import Callable
from pathlib import Path

from lda_cluster.errors import InputError
from lda_cluster.paths import is_file, is_link, status_of
from lda_cluster.store.home import Home
from lda_cluster.store.run import Run

# Enough for a table's heading and first row with the most topics that a model can have.
HEAD_BYTES = 4 << 20


def starts_like(path: Path, pattern: bytes) -> bool:
    with path.open("rb") as file:
        return re.match(pattern, file.read(HEAD_BYTES), re.DOTALL) is not None


def require_lasting_place(out: Path) -> None:
    """`train` and `rerun` delete some of their folders, with whatever is in them."""
    place = out.resolve()
    for folder in place.parents:
        run, home = Run(folder), Home(folder)
        for command, record, own_folders in [
            ("train", run.info_path, (run.checkpoints, run.exchange)),
            ("rerun", home.info_path, (home.versions, home.work, home.refused)),
        ]:
            for own in own_folders:
                if place.is_relative_to(own) and is_file(record):
                    raise InputError(f"{out} is in {own}, where {command} deletes files. Choose another --out.")


def require_replaceable(out: Path, kind: str, is_of_kind: Callable[[Path], bool]) -> None:
    """A file at `out` must be empty, or an earlier result of this `kind`."""
    if is_link(out):
        raise InputError(f"{out} is a link to {out.readlink()}, and would be lost. Choose another --out, or remove it.")
    require_lasting_place(out)
    if (status := status_of(out)) and not (is_file(out) and (status.st_size == 0 or is_of_kind(out))):
        raise InputError(f"{out} already exists and is not {kind} from ldacluster. Choose another --out, or remove it.")
