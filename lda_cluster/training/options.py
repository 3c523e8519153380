"""The options of training that do not change the model."""

from dataclasses import dataclass

from lda_cluster.options import Number, Options, option
from lda_cluster.training.tuning import CHECKPOINT_SECONDS


@dataclass(frozen=True)
class CheckpointOptions(Options):
    checkpoint_seconds: float = option(
        CHECKPOINT_SECONDS, Number(0), "SECONDS", "Save progress this often, so that an interrupted run can resume."
    )
