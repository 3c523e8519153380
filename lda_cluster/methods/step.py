"""One map over the documents, as it is told to threads or to workers."""

from dataclasses import dataclass, field
from typing import Any, Literal


@dataclass(frozen=True)
class Step:
    """Plain JSON values, so `Step(**json.loads(json.dumps(asdict(step))))` is the same step."""

    map: str  # a key of `methods.maps.MAPS`
    number: int = 0  # counts a run's steps; it repeats after a roll-back
    seed: int = 0
    options: dict[str, Any] = field(default_factory=dict)  # the map's own
    part: Literal["training", "held_out", "all"] = "training"
    # Of the documents, dealt into `batches` by a hash of (seed, shuffle, key), only hand `batch` is mapped.
    batch: int = 0
    batches: int = 1
    shuffle: int = 0
    least_tokens: float = 0  # words with fewer in the corpus are passed over
    # Token assignments: the map has none, makes them afresh, or carries on from those of step `number - 1`.
    state: Literal["none", "start", "continue"] = "none"
    saved_state: list[str] = field(default_factory=list)  # files that hold those, if that step saved them
    save_state: bool = False

    @property
    def movable(self) -> bool:
        """Whether any process can map any span, and not only the one that mapped it last."""
        return self.state != "continue" or bool(self.saved_state)
