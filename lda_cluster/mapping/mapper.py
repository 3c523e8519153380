"""The seam between the loop and the place where its maps run."""

from collections import Counter
from typing import Protocol

from lda_cluster.methods.step import Step
from lda_cluster.store.corpus import Span
from lda_cluster.store.model import Model
from lda_cluster.store.statistics import Statistics


class StateLostError(Exception):
    """Token assignments are gone with their process. The loop goes back to its last checkpoint."""


class Mapper(Protocol):
    instruction_set: str
    threads: int  # what the caller may use for its own work between maps
    # Running totals by phase, named `<phase>_seconds` or `<phase>_bytes`. The loop records and clears them.
    costs: Counter[str]

    def map(self, step: Step, model: Model, span: Span | None = None) -> Statistics:
        """The step's statistics over the span, or the whole corpus, each document counted once."""
        ...
