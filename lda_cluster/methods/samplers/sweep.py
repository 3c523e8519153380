"""The map of all samplers: one sweep over the tokens' topics, with Φ fixed."""

from typing import Any

import numpy as np

from lda_cluster.core.documents import Documents
from lda_cluster.core.model import Model
from lda_cluster.core.statistics import Statistics
from lda_cluster.kernels.sparse import Tally
from lda_cluster.methods import tuning
from lda_cluster.methods.hashing import stream
from lda_cluster.methods.samplers.sharpening import sharpened
from lda_cluster.methods.step import Step
from lda_cluster.methods.workspace import ModelRows, Workspace

# The unit of the even rows of the table "pairs".
PAIR_UNIT = 2.0**-8


class Sweep:
    """Draws a new topic for each token, and counts them.

    Options: `leave_out` leaves each token out of the Φ that it is drawn from, `pairs` also counts what merging topics
    needs, `scales` multiplies each topic's counts, and `sharpening` is the strength of that. `sweeps` and
    `scatter_over` are those of `run` in workers/vector/sweep.pyx.
    """

    def __init__(self, step: Step, model: Model, workspace: Workspace, rows: ModelRows) -> None:
        self.kernel = workspace.kernel("sweep")
        self.options = step.options | {
            "seed": stream(step.seed, "sweep", step.number),
            "start": step.state == "start",
            "longest_document": workspace.longest_document,
        }
        if strength := self.options.pop("sharpening", 0):
            rows = sharpened(rows, model, strength)
        scales = self.options.pop("scales", 1.0)
        n_topics, inverse_mass = model.n_topics, model.inverse_mass(scales)
        alpha, smoothing = model.alpha.astype(np.float32), (model.eta * inverse_mass).astype(np.float32)
        one_token = inverse_mass * scales if self.options.pop("leave_out", False) else None
        phi: Any
        if n_topics <= tuning.DENSE_VECTORS * self.kernel.lanes:
            phi = workspace.dense_topics(model, rows, self.kernel.lanes, scales=scales)
        else:
            phi = self.kernel.SparseTopics(
                length=rows.length,
                entries=rows.entries,
                scale=(model.unit * inverse_mass * scales).astype(np.float32),
                smoothing=smoothing,
                alpha=alpha,
                allocate=workspace.memory,
            )
            rows.each(phi.build, workspace.threads)
        self.options |= {"phi": phi, "alpha": alpha, "smoothing": smoothing, "one_token": one_token}
        self.tables = {
            "words": (rows.length, n_topics),
            "histogram": (workspace.longest_document + 1, n_topics + 1),
        }
        if self.options.pop("pairs", False):
            self.tables["pairs"] = (2 * n_topics, n_topics)

    def run(self, documents: Documents, tallies: dict[str, Tally], assignments: np.ndarray | None) -> Statistics:
        self.kernel.run(documents, assignments, tallies=tallies, **self.options)
        return Statistics()
