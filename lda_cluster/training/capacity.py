"""Refusing, before anything starts, a job that cannot fit in memory or on disk.

The figures are floors: a job that passes may still need more, and one that is refused would have failed.
"""

import os
import resource
import shutil
from contextlib import suppress
from pathlib import Path

import psutil

from lda_cluster.cluster.placement import Placement
from lda_cluster.errors import InputError
from lda_cluster.paths import exists, retried
from lda_cluster.store.corpus import Corpus
from lda_cluster.training import tuning

DENSE_METHODS = ("vem", "gibbs")  # they hold a float32 for each word and topic
CELL_BYTES = 4
ASSIGNMENT_BYTES = 2  # a token's topic
STORED_ENTRY_BYTES = 3  # a model's count and its topic, at their narrowest


def _size(amount: float) -> str:
    return f"{amount / 1e9:,.1f} GB" if amount >= 1e9 else f"{amount / 1e6:,.1f} MB"


def _cgroup_limits() -> list[int]:
    """Those of this process's group and its ancestors: how Slurm and containers limit memory."""
    limits = []
    with suppress(OSError):
        for line in Path("/proc/self/cgroup").read_text().splitlines():
            _, controller, group = line.split(":", 2)
            name = "memory.limit_in_bytes" if controller else "memory.max"
            for folder in (Path(group), *Path(group).parents):
                with suppress(OSError, ValueError):  # no such file, or "max"
                    limits.append(int(Path(f"/sys/fs/cgroup/{controller}{folder}", name).read_text()))
    return limits


def _process_limit() -> float:
    limits = [resource.getrlimit(kind)[0] for kind in (resource.RLIMIT_AS, resource.RLIMIT_DATA)]
    return min((limit for limit in limits if limit != resource.RLIM_INFINITY), default=float("inf"))


def check_capacity(corpus: Corpus, method: str, topics: int, placement: Placement, out: Path) -> None:
    """Raise InputError unless a stage of this method fits. Other machines are taken to be like this one."""
    placement = placement.resolved()
    words, nodes = corpus.manifest.words, placement.nodes or 1
    table = CELL_BYTES * words * topics if method in DENSE_METHODS else 0
    assignments = 0 if method == "vem" else ASSIGNMENT_BYTES * corpus.manifest.tokens
    # Every word is some worker's, so the fullest has at least an equal share of the rows.
    each = tuning.PROCESS_BYTES + (table + assignments) / nodes
    together = each * nodes if placement.launcher == "local" else each
    machine = min([psutil.virtual_memory().total, *_cgroup_limits()])
    for needed, limit in ((each, _process_limit()), (together, machine)):
        if needed > limit:
            sparse = "--method polya-urn, whose model is sparse, " if table > assignments else ""
            raise InputError(
                f"{method} with {topics:,} topics and {words:,} words needs at least {_size(needed)} of memory, "
                f"and the limit here is {_size(limit)}. Use {sparse}fewer topics or words, or more machines."
            )

    # A new checkpoint is written before the last is removed. A run that resumes already holds one.
    stored = (1 if exists(out) else 2) * (STORED_ENTRY_BYTES * words + assignments / ASSIGNMENT_BYTES)
    existing = next(folder for folder in (out.absolute(), *out.absolute().parents) if os.access(folder, os.F_OK))
    disk = retried(shutil.disk_usage)(existing)
    if disk.total and stored > disk.free:  # some FUSE filesystems report no size at all
        raise InputError(
            f"The checkpoints need at least {_size(stored)} in {out}, and {_size(disk.free)} is free there. "
            "Make room, or choose another --out."
        )
