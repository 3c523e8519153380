"""What a map returns. Adding statistics is exact, so their order and grouping cannot matter."""

from collections.abc import Sequence
from dataclasses import dataclass, field

import numpy as np

from lda_cluster.store.bundle import Bundle
from lda_cluster.store.rows import Rows, add_rows


@dataclass(frozen=True, eq=False)
class Statistics:
    tables: dict[str, Rows] = field(default_factory=dict)  # added; "words" has a row for each word
    sums: dict[str, np.ndarray] = field(default_factory=dict)  # int64, added
    per_document: dict[str, np.ndarray] = field(default_factory=dict)  # joined in any order; "keys" says whose
    state_files: list[str] = field(default_factory=list)  # joined: where this step saved its token assignments

    def to_arrays(self) -> dict[str, np.ndarray]:
        arrays = {"state_files": np.array(self.state_files, "S")}
        for name, rows in self.tables.items():
            arrays |= rows.to_arrays(f"tables/{name}")
        arrays |= {f"sums/{name}": values for name, values in self.sums.items()}
        return arrays | {f"per_document/{name}": values for name, values in self.per_document.items()}

    @classmethod
    def from_bundle(cls, bundle: Bundle) -> Statistics:
        tables = {name.partition(".")[0] for name in bundle.names("tables/")}
        return cls(
            {name: Rows.from_bundle(bundle, f"tables/{name}") for name in tables},
            {name: bundle.array(f"sums/{name}") for name in bundle.names("sums/")},
            {name: bundle.array(f"per_document/{name}") for name in bundle.names("per_document/")},
            [name.decode() for name in bundle.array("state_files").tolist()],
        )


def add_statistics(parts: Sequence[Statistics], threads: int = 1) -> Statistics:
    """The sum of one or more results of the same step."""
    first = parts[0]
    return Statistics(
        {name: add_rows([part.tables[name] for part in parts], threads=threads) for name in first.tables},
        {name: np.sum([part.sums[name] for part in parts], axis=0) for name in first.sums},
        {name: np.concatenate([part.per_document[name] for part in parts]) for name in first.per_document},
        [name for part in parts for name in part.state_files],
    )
