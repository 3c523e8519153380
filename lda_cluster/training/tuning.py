"""The numbers that tune a run's bookkeeping. It imports nothing, so that the command line can read it."""

# Long enough for a short run to write no checkpoint, and short enough that a crash loses little work.
CHECKPOINT_SECONDS = 15.0
