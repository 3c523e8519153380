#!/bin/sh
# Builds the kernels with clang, or for 64-bit Arm, and runs their tests. Arm is emulated by qemu.
# The build is made in a copy of the sources, so the checkout's own kernels stay as they are.
# Usage: scripts/check-kernels.sh clang|aarch64 PYTHON, where PYTHON is that of the development environment.
set -eu
target=$1
python=$("$2" -c 'import sys; print(sys.executable)')
cd "$(dirname "$0")/.."
version=$(cat .python-version)
copy=$PWD/build/check-$target

need() {
  command -v "$1" >/dev/null || { echo "This check needs $1. $2" >&2; exit 1; }
}

install_arm_python() {
  need micromamba "It installs a Python for Arm from conda-forge."
  micromamba create --quiet --yes --prefix "$1" --channel conda-forge --platform linux-aarch64 "python=$version"
  "$python" -c 'import tomllib; print(*tomllib.load(open(0, "rb"))["project"]["dependencies"], sep="\n")' \
    <pyproject.toml >"$1/requirements.txt"
  "$python" -m pip install --quiet --no-compile --only-binary :all: --target "$1/lib/python$version/site-packages" \
    $(seq -f --platform=manylinux_2_%g_aarch64 17 28) --requirement "$1/requirements.txt" pytest pytest-timeout
  touch "$1/installed"
}

case $target in
  clang)
    need clang "On Debian: apt install clang"
    export CC=clang
    set -- "$python"
    ;;
  aarch64)
    need aarch64-linux-gnu-gcc "On Debian: apt install gcc-aarch64-linux-gnu libc6-dev-arm64-cross"
    need qemu-aarch64 "On Debian: apt install qemu-user"
    arm=$PWD/build/python-$version-aarch64
    [ -e "$arm/installed" ] || install_arm_python "$arm"
    export CC=aarch64-linux-gnu-gcc LDSHARED="aarch64-linux-gnu-gcc -shared"
    export CFLAGS="-DNDEBUG -I$arm/include/python$version"
    export _PYTHON_HOST_PLATFORM=linux-aarch64 SETUPTOOLS_EXT_SUFFIX=.so
    set -- qemu-aarch64 -cpu neoverse-n1 -L /usr/aarch64-linux-gnu "$arm/bin/python$version"
    ;;
  *)
    echo "The target must be clang or aarch64, not $target." >&2
    exit 2
    ;;
esac

mkdir -p "$copy"
(cd "$copy" && rm -rf lda_cluster workers tests)
tar -c --exclude '*.so' --exclude __pycache__ setup.py pyproject.toml README.md lda_cluster workers tests/kernels |
  tar -x -C "$copy"
cd "$copy"
"$python" setup.py --quiet build_ext --inplace
# Emulated floating point is so slow that a sound test could pass the usual time limit.
"$@" -m pytest --timeout 0 tests/kernels
