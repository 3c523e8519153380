"""The benchmark that `make bench` runs. docs/performance.md has its method and its results."""
