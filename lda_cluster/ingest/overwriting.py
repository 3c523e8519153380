"""A new corpus in the place of an old one. Whenever it is stopped, the folder holds one of the two, whole."""

import os
import re
import shutil
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path

from lda_cluster.errors import InputError
from lda_cluster.paths import delete_file, is_file, is_folder, listed, make_folder
from lda_cluster.store.bundle import MAGIC
from lda_cluster.store.corpus import MANIFEST, SHARD_PREFIX, VOCABULARY_FILE, Manifest
from lda_cluster.store.files import atomic_folder, require_unused, share_file
from lda_cluster.store.lock import locked

OWN_NAME = re.compile(rf"{SHARD_PREFIX}-\d{{5,}}\.bin|{re.escape(VOCABULARY_FILE)}")
STAGING = ".next-corpus-"


def require_usable(out: Path, *, overwrite: bool) -> None:
    if not is_file(out / MANIFEST):
        if overwrite and listed(out):
            raise InputError(
                f"{out} already exists and is not a corpus, so --overwrite cannot replace it. Choose another --out."
            )
        require_unused(out)
    elif not overwrite:
        raise InputError(f"{out} already exists. Give --overwrite to replace that corpus, or choose another --out.")
    elif "updates" in Manifest.read(out).notes:
        raise InputError(f"{out} is a corpus that rerun keeps. Change its config and rerun, or choose another --out.")
    else:
        own_files(out)


def own_files(folder: Path) -> list[Path]:
    """A corpus's shards and vocabulary, with any that a killed split left. Other files are the user's."""
    paths = [path for path in listed(folder) if OWN_NAME.fullmatch(path.name)]
    for path in paths:
        with path.open("rb") as file:
            if not MAGIC.startswith(file.read(len(MAGIC))):
                raise InputError(f"{path} is not part of the corpus, and would be lost. Move it, or remove it.")
    return paths


@contextmanager
def corpus_folder(out: Path, *, overwrite: bool) -> Iterator[Path]:
    """Yield a hidden folder, whose corpus becomes that of `out` on success."""
    if not (overwrite and is_file(out / MANIFEST)):
        with atomic_folder(out) as folder:
            yield folder
        return
    with locked(out):
        staging = out / f"{STAGING}{os.urandom(4).hex()}"
        try:
            make_folder(staging)
            yield staging
            _take_over(out, staging)
        finally:
            in_use = (out / Manifest.read(out).vocabulary).parent
            for left in filter(is_folder, listed(out, f"{STAGING}*")):
                if left != in_use:
                    shutil.rmtree(left, ignore_errors=True)


def _take_over(out: Path, staging: Path) -> None:
    """Move the new corpus into `out`. The manifest first points into `staging`, so the old files can be deleted."""
    new, old = Manifest.read(staging), own_files(out)
    shards = [replace(info, name=f"{staging.name}/{info.name}") for info in new.shards]
    replace(new, shards=shards, vocabulary=f"{staging.name}/{new.vocabulary}").write(out)
    for path in old:
        delete_file(path)
    for name in (new.vocabulary, *(info.name for info in new.shards)):
        share_file(staging / name, out / name)
    new.write(out)
