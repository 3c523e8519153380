"""The options for finding the topic proportions of documents with a trained model."""

from dataclasses import dataclass

from lda_cluster.methods.settings import MAX_ITERATIONS
from lda_cluster.options import Flag, Number, Options, WholeNumber, option


@dataclass(frozen=True)
class InferenceOptions(Options):
    passages: bool = option(False, Flag(), None, "Give a row for each passage of a corpus that was split with --chunk.")
    inner_iterations: int | None = option(
        None,
        WholeNumber(1, MAX_ITERATIONS),
        "N",
        "Update a document's proportions at most this many times, 100 by default.",
    )
    inner_tolerance: float | None = option(
        None,
        Number(0),
        "CHANGE",
        "Stop updating a document when its topic weights (γ) change by less than this on average. The default is "
        "0.001, or 0.1 divided by the number of topics if that is less.",
    )
