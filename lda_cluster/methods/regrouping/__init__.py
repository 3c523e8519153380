"""Splitting, merging and reordering topics, for the warm-up and the HDP."""
