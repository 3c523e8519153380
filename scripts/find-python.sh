#!/bin/sh
# Prints the path of a working Python with the first of the given versions, such as 3.14, that this machine has.
# Each candidate is run, because a pyenv shim exists even for a version that it cannot start.
IFS=:
for version in "$@"; do
  for folder in $PATH; do
    for python in "$folder/python$version" "$folder/python3"; do
      "$python" -c "import sys, ensurepip; assert sys.version.startswith('$version.'); print(sys.executable)" \
        2>/dev/null && exit 0
    done
  done
done
echo "This needs Python $1: install it from python.org or with 'uv python install $1', and run make again." >&2
exit 1
