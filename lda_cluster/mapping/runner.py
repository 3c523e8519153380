"""What the loop needs from the place where its steps run, which also holds the model's blocks."""

from collections import Counter
from collections.abc import Iterable
from typing import Protocol

from lda_cluster.core.blocks import Block
from lda_cluster.core.model import Model
from lda_cluster.core.rows import Rows
from lda_cluster.core.statistics import Statistics
from lda_cluster.methods.step import Step
from lda_cluster.store.corpus import Span


class StateLostError(Exception):
    """Token assignments or blocks are gone, and cannot be made again. The caller loads its blocks afresh."""


class Runner(Protocol):
    instruction_set: str
    # Running totals by phase, named `<phase>_seconds` or `<phase>_bytes`. The loop records and clears them.
    costs: Counter[str]
    wants_checkpoint: bool  # Token assignments can move to another worker only through a checkpoint.

    def load(self, blocks: Iterable[Block]) -> None:
        """Start from these blocks, which cover all words in order."""
        ...

    def run(self, step: Step, model: Model, span: Span | None = None) -> Statistics:
        """Map the span or the whole corpus, then update the blocks. The model gives all but the rows."""
        ...

    def counts(self) -> list[Rows]:
        """The counts of each block, in order."""
        ...
