"""Builds `workers/*.pyx` once, and `workers/vector/*.pyx` once for each instruction set."""

import os
import sysconfig
from pathlib import Path

from Cython.Build import cythonize
from setuptools import Extension, setup

PACKAGE = "lda_cluster.kernels"
# Cython's support for arrays is most of the C of a small kernel, so it is compiled once, into this module.
SHARED_MODULE = f"{PACKAGE}._cyutility"

# Every flag must suit both gcc and clang. There is no -ffast-math: the order of float operations is part of a result.
FLAGS = ["-O3", "-g0", "-fno-math-errno", "-fno-trapping-math", "-fno-wrapv", "-fno-strict-aliasing"]
# Cython's C draws these warnings, and the two compilers name some of them differently.
FLAGS += ["-Wno-sign-compare", "-Wno-discarded-qualifiers", "-Wno-incompatible-pointer-types-discards-qualifiers"]
FLAGS += ["-Wno-unused-function", "-Wno-unknown-warning-option"]
# Arm would otherwise fuse a product with a sum, and round differently from an x86-64 processor that cannot.
UNFUSED = ["-ffp-contract=off"]
AVX2 = ["-mavx2", "-mfma", "-mbmi", "-mbmi2", "-mpopcnt"]
AVX512 = [*AVX2, "-mavx512f", "-mavx512dq", "-mavx512bw", "-mavx512vl"]
# The vector kernels count on inlining to turn loops of constant length into registers.
ALWAYS_INLINE = "-DCYTHON_INLINE=inline __attribute__((always_inline))"
DIRECTIVES = {"language_level": 3, "boundscheck": False, "wraparound": False, "cdivision": True}
HEADERS = [str(path) for path in Path("workers").rglob("*.h")]


def instruction_sets(platform: str) -> dict[str, list[str]]:
    """The compiler's flags for each set that a wheel for this platform holds. `workers/cpu.pyx` has the same sets."""
    x86, arm = {"avx2": AVX2, "avx512": AVX512}, {"neon": []}
    # A universal build on a Mac compiles each file for both processors, so each flag must say which it is for.
    universal = {name: [part for flag in flags for part in ("-Xarch_x86_64", flag)] for name, flags in x86.items()}
    by_processor = {"x86_64": x86, "aarch64": arm, "arm64": arm, "universal2": universal | arm}
    return {"baseline": UNFUSED} | by_processor.get(platform.rpartition("-")[2], {})


def extension(source: Path, flags: list[str]) -> Extension:
    return Extension(
        f"{PACKAGE}.{source.stem}",
        [str(source)],
        include_dirs=["workers"],
        depends=HEADERS,
        extra_compile_args=FLAGS + flags,
    )


def extensions() -> list[Extension]:
    found = []
    for source in sorted(Path("workers/vector").glob("*.pyx")):
        # This is the platform that is built for, which in a cross build is not this machine's.
        for instruction_set, flags in instruction_sets(sysconfig.get_platform()).items():
            # Cython names its output after the source, so each build gets a one-line source of its own.
            variant = Path("build/variants", f"{source.stem}_{instruction_set}.pyx")
            if not variant.exists():
                variant.parent.mkdir(parents=True, exist_ok=True)
                variant.write_text(f'include "vector/{source.name}"\n')
            found.append(extension(variant, [*flags, ALWAYS_INLINE]))
    found += [extension(source, UNFUSED) for source in sorted(Path("workers").glob("*.pyx"))]
    return [*found, Extension(SHARED_MODULE, ["_cyutility.c"], extra_compile_args=FLAGS)]


if __name__ == "__main__":
    setup(
        ext_modules=cythonize(
            extensions(),
            build_dir="build/c",
            include_path=["workers"],
            compiler_directives=DIRECTIVES,
            shared_utility_qualified_name=SHARED_MODULE,
        ),
        options={"build_ext": {"parallel": os.process_cpu_count()}},
    )
