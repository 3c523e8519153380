"""Builds `workers/*.pyx` once, and `workers/vector/*.pyx` once for each instruction set."""

import os
import platform
from pathlib import Path

from Cython.Build import cythonize
from setuptools import Extension, setup

X86_SETS = {
    "baseline": [],
    "avx2": ["-mavx2", "-mfma", "-mbmi", "-mbmi2", "-mpopcnt"],
    "avx512": ["-mavx512f", "-mavx512dq", "-mavx512bw", "-mavx512vl", "-mfma", "-mbmi", "-mbmi2", "-mpopcnt"],
}
# NEON is part of the baseline on 64-bit Arm.
INSTRUCTION_SETS = X86_SETS if platform.machine() in ("x86_64", "AMD64") else {"baseline": []}
# No -ffast-math: the order of float operations is part of a run's result.
FLAGS = ["-O3", "-g0", "-fno-math-errno", "-fno-trapping-math", "-fno-wrapv", "-fno-strict-aliasing"]
FLAGS += ["-Wno-sign-compare", "-Wno-discarded-qualifiers"]  # of the C that Cython writes
# The vector kernels count on inlining to turn loops of constant length into registers.
ALWAYS_INLINE = "-DCYTHON_INLINE=inline __attribute__((always_inline))"
DIRECTIVES = {"language_level": 3, "boundscheck": False, "wraparound": False, "cdivision": True}
HEADERS = [str(path) for path in Path("workers").rglob("*.h")]


def extension(name: str, source: Path, flags: list[str]) -> Extension:
    return Extension(
        f"lda_cluster.kernels.{name}",
        [str(source)],
        include_dirs=["workers"],
        depends=HEADERS,
        extra_compile_args=FLAGS + flags,
    )


def extensions() -> list[Extension]:
    found = [extension(source.stem, source, []) for source in sorted(Path("workers").glob("*.pyx"))]
    for source in sorted(Path("workers/vector").glob("*.pyx")):
        for instruction_set, flags in INSTRUCTION_SETS.items():
            # Cython names its output after the source, so each build gets a one-line source of its own.
            variant = Path("build/variants", f"{source.stem}_{instruction_set}.pyx")
            if not variant.exists():
                variant.parent.mkdir(parents=True, exist_ok=True)
                variant.write_text(f'include "vector/{source.name}"\n')
            found.append(extension(variant.stem, variant, [*flags, ALWAYS_INLINE]))
    return found


setup(
    ext_modules=cythonize(extensions(), build_dir="build/c", include_path=["workers"], compiler_directives=DIRECTIVES),
    options={"build_ext": {"parallel": os.process_cpu_count()}},
)
