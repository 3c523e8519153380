"""The map of all samplers: one sweep over the tokens' topics, with Φ fixed."""

import numpy as np

from lda_cluster.core.documents import Documents
from lda_cluster.core.model import Model
from lda_cluster.core.statistics import Statistics
from lda_cluster.kernels.sparse import Tally
from lda_cluster.methods.hashing import stream
from lda_cluster.methods.samplers.sharpening import sharpened
from lda_cluster.methods.step import Step
from lda_cluster.methods.workspace import ModelRows, Workspace

# Up to this many vectors of topics, multiplying them all is faster than the sparse buckets.
DENSE_VECTORS = 16
# The unit of the even rows of the table "pairs".
PAIR_UNIT = 2.0**-8


class Sweep:
    """Options: `leave_out`, `pairs`, `scales` and `sharpening`, and the kernel's `sweeps` and `scatter_over`."""

    def __init__(self, step: Step, model: Model, workspace: Workspace, rows: ModelRows) -> None:
        self.kernel = workspace.kernel("sweep")
        self.options = step.options | {
            "seed": stream(step.seed, "sweep", step.number),
            "start": step.state == "start",
            "longest": workspace.longest_document,
        }
        if strength := self.options.pop("sharpening", 0):
            rows = sharpened(rows, model, strength)
        scales = self.options.pop("scales", 1.0)
        n_topics, inverse_mass = model.n_topics, model.inverse_mass(scales)
        self.alpha, self.base = model.alpha.astype(np.float32), (model.eta * inverse_mass).astype(np.float32)
        self.own = inverse_mass * scales if self.options.pop("leave_out", False) else None
        if n_topics <= DENSE_VECTORS * self.kernel.lanes:
            self.topics = workspace.dense_topics(model, rows, self.kernel.lanes, scales=scales)
        else:
            scale = (model.unit * inverse_mass * scales).astype(np.float32)
            shape = rows.length, rows.entries
            self.topics = self.kernel.SparseTopics(*shape, scale, self.base, self.alpha, workspace.memory)
            rows.each(self.topics.build, workspace.threads)
        self.tables = {
            "words": (rows.length, n_topics),
            "histogram": (workspace.longest_document + 1, n_topics + 1),
        }
        if self.options.pop("pairs", False):
            self.tables["pairs"] = (2 * n_topics, n_topics)

    def run(self, documents: Documents, tallies: dict[str, Tally], assignments: np.ndarray | None) -> Statistics:
        self.kernel.run(documents, assignments, self.topics, self.alpha, self.base, self.own, tallies, **self.options)
        return Statistics()
