"""All that decides a model, apart from its corpus and instruction set."""

import math
from dataclasses import asdict, dataclass, field
from typing import Any

from lda_cluster.core.rows import MAX_TOPICS
from lda_cluster.errors import InputError

ALPHA_MODES = ("fixed", "symmetric", "asymmetric")
# Where η is not learned, and the least that is learned: the field's usual value.
DEFAULT_ETA = 0.01
# The closed range of each number. Priors outside theirs would leave float32's range in the kernels.
LIMITS = {
    "topics": (1, MAX_TOPICS),
    "max_topics": (1, MAX_TOPICS),
    "iterations": (1, 10**9),
    "warmup": (0, 10**9),
    "inner_iterations": (1, 10**9),
    "tolerance": (0, math.inf),
    "inner_tolerance": (0, math.inf),
    "inner_bound_tolerance": (0, math.inf),
    "alpha": (1e-9, 1e6),
    "eta": (0, 1e6),
    "gamma": (1e-6, 1e6),
    "holdout": (0, 0.9),
}


@dataclass(frozen=True)
class Settings:
    """None leaves a choice to the method. docs/methods.md describes each."""

    topics: int | None = None
    method: str = "auto"
    seed: int = 0
    init: str | None = None  # a run folder, a model file or an lda-c prefix
    iterations: int | None = None
    tolerance: float | None = None
    warmup: int | None = None
    inner_iterations: int | None = None
    inner_tolerance: float | None = None
    inner_bound_tolerance: float = 0.0
    alpha: float | None = None
    alpha_mode: str | None = None
    eta: float | None = None
    gamma: float = 1.0
    max_topics: int | None = None
    holdout: float = 0.0
    seed_words: dict[str, list[str]] = field(default_factory=dict)  # by topic name

    @property
    def fixed_eta(self) -> float:
        """For the stages that do not learn η."""
        return DEFAULT_ETA if self.eta is None else self.eta

    def recorded(self) -> dict[str, Any]:
        """For a sweep or a rerun home. Format 1 has a number for the default η, and an upgrade must not change it."""
        return asdict(self) | {"eta": self.fixed_eta}

    def __post_init__(self) -> None:
        for name, (lowest, highest) in LIMITS.items():
            value = getattr(self, name)
            if value is not None and not lowest <= value <= highest:
                limit = f"at least {lowest:,}" if highest == math.inf else f"from {lowest:,} to {highest:,}"
                raise InputError(f"--{name.replace('_', '-')} must be {limit}, not {value}.")
        if self.alpha_mode not in (None, *ALPHA_MODES):
            raise InputError(f"--alpha-mode must be one of {', '.join(ALPHA_MODES)}, not {self.alpha_mode!r}.")
