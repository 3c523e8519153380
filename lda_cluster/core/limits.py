"""The limits of a model. This module imports nothing, so that the command line can read it."""

MAX_TOPICS = 65_000  # A topic's index is stored in 16 bits.
