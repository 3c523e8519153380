"""All that decides a model, apart from its corpus and instruction set."""
# ruff: noqa: RUF009

from collections.abc import Iterable, Mapping
from dataclasses import asdict, dataclass
from typing import Any

from lda_cluster.core.limits import MAX_TOPICS
from lda_cluster.methods.tuning import DEFAULT_TOPICS, HDP_MAX_TOPICS, INNER_ITERATIONS, INNER_TOLERANCE
from lda_cluster.options import Choice, File, FileOrContents, Number, Options, Text, WholeNumber, option, require

# The field's usual value of η. It holds where η is not learned, and it is the least that is learned.
DEFAULT_ETA = 0.01
# The range of each prior. A value outside it would leave the range of float32 in the kernels.
LIMITS = {"alpha": (1e-9, 1e6), "eta": (0, 1e6)}
# The kernels count iterations in 32 bits.
MAX_ITERATIONS = 10**9


class SeedWords(FileOrContents):
    """Each topic's name has a list of words, or one string of them with commas or spaces between."""

    def accept(self, value: Any) -> dict[str, list[str]]:
        requirement = "a name and words for each topic, such as {'heart': ['artery', 'cardiac']}"
        require(isinstance(value, Mapping), requirement)
        seeds = {}
        for name, words in value.items():
            require(isinstance(words, Iterable) and not isinstance(words, Mapping), requirement)
            seeds[name] = words.replace(",", " ").split() if isinstance(words, str) else list(words)
            require(all(isinstance(word, str) for word in seeds[name]), requirement)
        return seeds


@dataclass(frozen=True)
class Settings(Options):
    """None leaves a choice to the method. Runs record these fields, so their names and defaults must not change."""

    HEADING = "Options that decide the model"

    topics: int | None = option(
        None,
        WholeNumber(1, MAX_TOPICS),
        "K",
        f"Find this many topics, {DEFAULT_TOPICS} by default. For hdp, it is only the starting number.",
    )
    method: str = option(
        "auto",
        Text(),  # The registry of methods refuses an unknown name.
        "METHOD",
        "Train by this method. The auto method is LDA, tuned for readable topics, and hdp finds the number of topics "
        "by itself.",
    )
    seed: int = option(0, WholeNumber(), "N", "Seed the random numbers. The same seed gives the same model.")
    init: str | None = option(
        None, File(str), "MODEL", "Start from this model, which is a run or the prefix of lda-c's files."
    )
    iterations: int | None = option(
        None,
        WholeNumber(1, MAX_ITERATIONS),
        "N",
        "Pass over the corpus at most this many times, counting the warm-up. The default depends on the method.",
    )
    tolerance: float | None = option(
        None,
        Number(0),
        "SHARE",
        "End a stage of training when an iteration improves the fit by less than this share. With 0, training runs "
        "for all of --iterations.",
    )
    warmup: int | None = option(
        None,
        WholeNumber(0, MAX_ITERATIONS),
        "N",
        "Spend this many iterations on the warm-up, which finds a good starting point quickly. With 0, the method "
        "runs as it was published, and auto becomes vem. The default depends on the corpus.",
    )
    inner_iterations: int | None = option(
        None,
        WholeNumber(1, MAX_ITERATIONS),
        "N",
        "In variational EM, update a document's proportions at most this many times in an iteration, "
        f"{INNER_ITERATIONS} by default.",
    )
    inner_tolerance: float | None = option(
        None,
        Number(0),
        "CHANGE",
        "In variational EM, stop updating a document when its topic weights (γ) change by less than this on "
        f"average, {INNER_TOLERANCE} by default.",
    )
    inner_bound_tolerance: float = option(
        0.0,
        Number(0),
        "SHARE",
        "In variational EM, stop updating a document when its likelihood bound changes by less than this share, as "
        "lda-c does. With 0, this test is not used.",
    )
    alpha: float | None = option(
        None,
        Number(*LIMITS["alpha"]),
        "A",
        "Start α, the prior on each topic in a document, at this value. A lower α gives each document fewer topics. "
        "For hdp, this is the total over all topics. The default depends on the number of topics.",
    )
    alpha_mode: str | None = option(
        None,
        Choice(("fixed", "symmetric", "asymmetric")),
        "fixed|symmetric|asymmetric",
        "Keep α as it starts (fixed), learn one value for all topics (symmetric), or learn one for each topic "
        "(asymmetric). The default is asymmetric for the auto method, and symmetric for the others.",
    )
    eta: float | None = option(
        None,
        Number(*LIMITS["eta"]),
        "E",
        "Fix η, the prior on each word in a topic, at this value. Only variational EM takes 0, which means no "
        f"smoothing. By default, the auto method learns η and the others use {DEFAULT_ETA}.",
    )
    gamma: float = option(1.0, Number(1e-6, 1e6), "G", "For hdp, a higher value adds new topics more readily.")
    max_topics: int | None = option(
        None,
        WholeNumber(1, MAX_TOPICS),
        "K",
        f"For hdp, allow at most this many topics, {HDP_MAX_TOPICS:,} by default.",
    )
    holdout: float = option(
        0.0,
        Number(0, 0.9),
        "SHARE",
        "Keep this share of the documents, such as 0.05, out of training, so that the model can be scored on them.",
    )
    seed_words: dict[str, list[str]] = option(
        {},
        SeedWords(),
        "FILE",
        "Build some topics around your own words. Each line of the file names a topic and gives its words, as in "
        "'heart: artery, cardiac'.",
    )

    @property
    def fixed_eta(self) -> float:
        """The η of the stages that do not learn it."""
        return DEFAULT_ETA if self.eta is None else self.eta

    def recorded(self) -> dict[str, Any]:
        """For a sweep or a rerun home. Format 1 has a number for the default η, and an upgrade must not change it."""
        return asdict(self) | {"eta": self.fixed_eta}
