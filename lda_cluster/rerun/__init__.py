"""Keeping a model current: what changed, the warm start, the quality gate and publishing."""
