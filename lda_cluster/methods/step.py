"""One step, as it is told to threads or to workers: a map over the documents, then an update of each block of words."""

from collections.abc import Callable
from dataclasses import dataclass, field, replace
from functools import partial
from importlib import import_module
from typing import Any, Literal

from lda_cluster.core.blocks import Block
from lda_cluster.core.statistics import Statistics, add_statistics

# Each is a `block_function` with all arguments but the block given by name.
type Update = partial[Block]
type Report = partial[Statistics]

_BLOCK_FUNCTIONS: dict[str, Callable[..., Any]] = {}


def block_function[Function: Callable[..., Any]](function: Function) -> Function:
    """Let a step name this function of a module in `methods`. It must treat each word alike in any block."""
    _BLOCK_FUNCTIONS[_name(function)] = function
    return function


def _name(function: Callable[..., Any]) -> str:
    return f"{function.__module__.removeprefix(f'{__package__}.')}:{function.__name__}"


def _named(name: str, arguments: dict[str, Any]) -> partial[Any]:
    import_module(f"{__package__}.{name.partition(':')[0]}")
    return partial(_BLOCK_FUNCTIONS[name], **arguments)


@dataclass(frozen=True, eq=False)
class Step:
    map: str | None = None  # a key of `methods.maps.MAPS`, or None to only update
    number: int = 0  # of the iteration; it repeats after a roll-back
    seed: int = 0
    options: dict[str, Any] = field(default_factory=dict)  # the map's own
    part: Literal["training", "held_out", "all"] = "training"
    # Of the documents, dealt into `batches` by a hash of (seed, shuffle, key), only hand `batch` is mapped.
    batch: int = 0
    batches: int = 1
    shuffle: int = 0
    least_tokens: float = 0  # words with fewer in the corpus are passed over
    reads: Literal["counts", "drawn"] = "counts"  # the blocks' table that the map takes for the model's rows
    seed_words: list[int] = field(default_factory=list)  # the map returns their counts, as the table "seeds"
    # Token assignments: the map has none, makes them afresh, or carries on from those of iteration `number - 1`.
    state: Literal["none", "start", "continue"] = "none"
    saved_state: list[str] = field(default_factory=list)  # files that hold those, if that iteration saved them
    save_state: bool = False
    updates: tuple[Update, ...] = ()  # in this order
    reports: tuple[Report, ...] = ()  # of the updated blocks
    save_blocks: bool = False

    @property
    def movable(self) -> bool:
        """Whether any process can map any span, and not only the one that mapped it last."""
        return self.state != "continue" or bool(self.saved_state)

    @property
    def awaits_blocks(self) -> bool:
        """Otherwise the next step can be ordered while the blocks are still being updated."""
        return bool(self.reports) or self.save_blocks

    @property
    def visits_blocks(self) -> bool:
        return bool(self.updates) or self.awaits_blocks

    def update(self, block: Block) -> tuple[Block, Statistics]:
        for update in self.updates:
            block = update(block)
        return replace(block, mapped=None), add_statistics([report(block) for report in self.reports])

    def to_plain(self) -> dict[str, Any]:
        """With its functions by name."""
        calls = {key: [(_name(f.func), f.keywords) for f in getattr(self, key)] for key in ("updates", "reports")}
        return vars(self) | calls

    @classmethod
    def from_plain(cls, plain: dict[str, Any]) -> Step:
        calls: dict[str, Any] = {key: tuple(_named(*call) for call in plain[key]) for key in ("updates", "reports")}
        return cls(**plain | calls)
