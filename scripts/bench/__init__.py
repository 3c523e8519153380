"""Benchmarks of training beside its peers. See docs/performance.md."""
