"""A step: the unit of work that a stage gives to threads or to workers. It has up to three parts, in this order.

1. The *map* goes over the documents with the model fixed, and counts their tokens by word and topic. The
   counts of all threads or workers are then added up.
2. The *updates* make each block's next rows, from its present rows and the map's counts.
3. The *reports* compute small sums from the updated blocks, such as the likelihood.

The stage gets back only the small sums of the map and the reports. The rows stay in their blocks.
"""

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
    """Let steps use this function of a module in `methods`. Its result must not depend on where blocks are cut."""
    _BLOCK_FUNCTIONS[_name(function)] = function
    return function


def _name(function: Callable[..., Any]) -> str:
    return f"{function.__module__.removeprefix(f'{__package__}.')}:{function.__name__}"


def _named(name: str, arguments: dict[str, Any]) -> partial[Any]:
    import_module(f"{__package__}.{name.partition(':')[0]}")
    return partial(_BLOCK_FUNCTIONS[name], **arguments)


@dataclass(frozen=True, eq=False)
class Step:
    """A stage says what to do. The loop fills in `number`, `seed`, `seed_words`, and what to load and save."""

    map: str | None = None  # a key of `methods.maps.MAPS`, or None for a step without a map
    number: int = 0  # of the iteration in the run, from 1; it repeats after going back to a checkpoint
    seed: int = 0  # the run's
    options: dict[str, Any] = field(default_factory=dict)  # described by the map's class
    part: Literal["training", "held_out", "all"] = "training"  # of the documents
    # A hash of (seed, shuffle, key) puts each document in one of `batches` mini-batches. Only `batch` is mapped.
    batch: int = 0
    batches: int = 1
    shuffle: int = 0
    least_tokens: float = 0  # Words with fewer tokens in the corpus are skipped.
    reads: Literal["counts", "drawn"] = "counts"  # The map reads the topics' counts, or a random draw made from them.
    seed_words: list[int] = field(default_factory=list)  # The map returns their counts, as the table "seeds".

    # A sampler's state is z, the topic of each token. A map has none, starts it, or continues the last iteration's.
    state: Literal["none", "start", "continue"] = "none"
    saved_state: list[str] = field(default_factory=list)  # the files that hold it, if the last iteration saved it
    save_state: bool = False

    # The work on each block.
    updates: tuple[Update, ...] = ()  # in this order
    reports: tuple[Report, ...] = ()
    save_blocks: bool = False

    @property
    def movable(self) -> bool:
        """Whether any process can map any range of documents, and not only the one that mapped it last."""
        return self.state != "continue" or bool(self.saved_state)

    @property
    def awaits_blocks(self) -> bool:
        """Whether its result comes from the blocks. If not, the next step can be ordered during the updates."""
        return bool(self.reports) or self.save_blocks

    @property
    def visits_blocks(self) -> bool:
        return bool(self.updates) or self.awaits_blocks

    def update(self, block: Block) -> tuple[Block, Statistics]:
        for update in self.updates:
            block = update(block)
        return replace(block, mapped=None), add_statistics([report(block) for report in self.reports])

    def to_plain(self) -> dict[str, Any]:
        """Its fields with each function replaced by its name, so that it can be sent to a worker."""
        calls = {key: [(_name(f.func), f.keywords) for f in getattr(self, key)] for key in ("updates", "reports")}
        return vars(self) | calls

    @classmethod
    def from_plain(cls, plain: dict[str, Any]) -> Step:
        calls: dict[str, Any] = {key: tuple(_named(*call) for call in plain[key]) for key in ("updates", "reports")}
        return cls(**plain | calls)
