"""Which row of a sweep's table to recommend, and why, in that table's own figures."""

from collections.abc import Sequence
from dataclasses import dataclass

from lda_cluster.analysis.tuning import CLEARLY_LINKED, ENOUGH_HELD_OUT, FIT_MARGIN, LEAST_LINK_MARGIN, LINK_MARGIN
from lda_cluster.training.tuning import TOO_MANY_TOPICS_FACTOR


@dataclass(frozen=True)
class Row:
    """One number of topics: the perplexity of its best seed, and otherwise the means over its seeds."""

    topics: int
    used: int
    perplexity: float
    npmi: float | None
    stability: float | None  # the similarity of matched topics between seeds
    diversity: float
    best_run: str
    linked: float  # the mean over topics, where an unused one or a duplicate counts as 0
    flagged: float  # the share of the used topics


def _numbers(rows: Sequence[Row]) -> str:
    *others, last = (f"{row.topics:,}" for row in rows)
    return f"{', '.join(others)} and {last}" if others else last


def recommend(rows: Sequence[Row], held_out: int, suitable: int) -> tuple[int, str]:
    """`rows` rise by their number of topics. `suitable` is how many the corpus's size carries well."""
    if len(rows) == 1:
        return rows[0].topics, "It is the only number that was tried."
    best = max(row.linked for row in rows)
    margin = max(LEAST_LINK_MARGIN, LINK_MARGIN * best)
    readable = [row for row in rows if row.linked >= best - margin]
    if len(readable) == 1:
        second = sorted(row.linked for row in rows)[-2]
        chosen, reasons = readable[0], [f"Top words are linked best here: {best:.2f}, and next {second:.2f}."]
    else:
        chosen, reasons = _among(readable, held_out, suitable)
        reasons.insert(0, f"Top words are linked within {margin:.2f} of the best ({best:.2f}) at {_numbers(readable)}.")
    if chosen is rows[-1] and chosen.used < suitable:
        reasons.append("Try more, too.")
    elif chosen is rows[0] and chosen.topics > 2:
        reasons.append("Try fewer, too.")
    return chosen.topics, " ".join(reasons)


def _among(readable: list[Row], held_out: int, suitable: int) -> tuple[Row, list[str]]:
    """Of rows that read equally well, the one that fits best or, if that cannot be told, has most detail."""
    fit_tells = held_out >= ENOUGH_HELD_OUT or max(row.linked for row in readable) >= CLEARLY_LINKED
    # Perplexity is evidence, which can outweigh a rule of thumb.
    limit = suitable * (TOO_MANY_TOPICS_FACTOR if fit_tells else 1)
    size = f"The corpus's size allows about {limit:,} topics at most"
    carried = [row for row in readable if row.used <= limit]
    if not carried:
        return readable[0], [f"{size}, and this is the nearest."]
    reasons = [f"{size}, which leaves {_numbers(carried)}."] if len(carried) < len(readable) else []
    if len(carried) == 1:
        return carried[0], reasons
    if not fit_tells:
        few = f"too few documents ({held_out}) were held out to judge by perplexity"
        return carried[-1], [*reasons, f"Of those, this gives the most detail; {few}."]
    lowest = min(carried, key=lambda row: row.perplexity)
    enough = next(row for row in carried if row.perplexity <= lowest.perplexity * (1 + FIT_MARGIN))
    fit = "lowest here"
    if enough is not lowest:
        fit = f"within {FIT_MARGIN:.0%} of the lowest here, with fewer topics than {lowest.topics:,}"
    return enough, [*reasons, f"Of those, held-out perplexity is {fit}."]
