"""`import`: another tool's model becomes a run."""
