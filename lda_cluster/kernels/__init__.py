"""The compiled kernels, whose sources are in `workers/`, and the choice among their instruction sets."""

import importlib
import os
from types import ModuleType

from lda_cluster.errors import InputError
from lda_cluster.kernels import cpu

INSTRUCTION_SETS = ("avx512", "avx2", "neon", "baseline")  # best first


def usable_instruction_sets() -> list[str]:
    """The sets that this machine can run, best first, or only the one that LDACLUSTER_ISA names."""
    supported = [name for name in INSTRUCTION_SETS if cpu.supports(name)]
    forced = os.environ.get("LDACLUSTER_ISA")
    if forced and forced not in supported:
        raise InputError(f"LDACLUSTER_ISA is {forced!r}, but this machine runs only: {', '.join(supported)}.")
    return [forced] if forced else supported


def choose_instruction_set(required: str | None = None) -> str:
    """The best usable set, unless a run that is being resumed requires another."""
    usable = usable_instruction_sets()
    if required and required not in usable:
        raise InputError(
            f"This run uses the {required} instruction set, and only {', '.join(usable)} can be used here. "
            "Resume it on a machine like the one that started it, or train afresh with another --out."
        )
    return required or usable[0]


def vector_kernel(name: str, instruction_set: str) -> ModuleType:
    return importlib.import_module(f"{__name__}.{name}_{instruction_set}")
