"""Effects as a figure that is fit to print."""

import math
import textwrap
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np

from lda_cluster.analysis.effects.table import Effects
from lda_cluster.analysis.outputs import require_replaceable
from lda_cluster.errors import InputError
from lda_cluster.store.files import atomic_file

if TYPE_CHECKING:
    from matplotlib.figure import Figure

MAKER = "ldacluster effects"  # in the file's metadata, by which an earlier figure is known
MAKER_FIELDS = {".pdf": "Creator", ".svg": "Creator", ".png": "Software"}
WIDTH_INCHES, DOTS_PER_INCH = 6.9, 300  # a journal's full page
# More do not fit a page.
MOST_ROWS, MOST_PANELS, PANEL_COLUMNS = 30, 12, 3
# Okabe and Ito's colours, which all readers can tell apart. The markers do so without colour.
COLOURS = ("#0072B2", "#D55E00", "#009E73", "#CC79A7", "#E69F00", "#56B4E9", "#000000", "#999999")
MARKERS = "os^Dv<>p"
STYLE = {
    "font.size": 8,
    "axes.titlesize": 8,
    "axes.spines.top": False,
    "axes.spines.right": False,
    "legend.frameon": False,
    "text.parse_math": False,  # a label with $ is text
    "pdf.fonttype": 42,  # publishers refuse the default kind of font
}
NAME_CHARACTERS = 38


def check_figure_path(out: Path) -> None:
    if out.suffix.lower() not in MAKER_FIELDS:
        raise InputError(f"--plot must end in one of {', '.join(MAKER_FIELDS)}, and is {out}.")
    require_replaceable(out, "a figure of effects", lambda path: MAKER.encode() in path.read_bytes())


def _short(name: str) -> str:
    return name if len(name) <= NAME_CHARACTERS else f"{name[: NAME_CHARACTERS - 1]}…"


def _shown_topics(effects: Effects, terms: list[int], most: int) -> tuple[list[int], str]:
    """Those whose estimates differ most, and a sentence that says so if any are left out."""
    if len(effects.topics) <= most:
        return effects.topics, ""
    values = effects.values[terms][:, effects.topics]
    weights = np.array([effects.terms[term].documents for term in terms], float)
    centre = 0 if effects.terms[terms[0]].reference else weights @ values / weights.sum()
    largest = np.sort(np.argsort(-(weights @ (values - centre) ** 2), kind="stable")[:most])
    return [effects.topics[index] for index in largest], f" The {most} of {len(effects.topics)} that differ most."


def _series(effects: Effects) -> tuple[dict[str | None, list[int]], str]:
    """The terms to draw, by group, and a sentence that names what is left out."""
    by_group: dict[str | None, list[int]] = {}
    for index, term in enumerate(effects.terms):
        if term.period or term.reference:
            by_group.setdefault(term.group, []).append(index)
    sizes = {group: sum(effects.terms[term].documents for term in terms) for group, terms in by_group.items()}
    shown = sorted(sizes, key=lambda group: -sizes[group])[: len(COLOURS)]
    note = f" The {len(shown)} largest of {len(sizes)} groups." * (len(shown) < len(sizes))
    return {group: terms for group, terms in by_group.items() if group in shown}, note


def _new_figure(height: float) -> Figure:
    from matplotlib.figure import Figure

    return Figure((WIDTH_INCHES, height), layout="constrained")


def _differences(effects: Effects, series: dict[str | None, list[int]]) -> tuple[Figure, str]:
    terms, values = [own[0] for own in series.values()], 100 * effects.values
    topics, note = _shown_topics(effects, terms, MOST_ROWS // math.ceil(len(terms) / 3))
    topics = sorted(topics, key=lambda topic: values[terms[0], topic])
    figure = _new_figure(1.1 + len(topics) * (0.13 + 0.05 * len(terms)))
    axes, rows = figure.subplots(), np.arange(len(topics))
    axes.axvline(0, color="black", linewidth=0.6)
    for number, term in enumerate(terms):
        places = rows - 0.7 * (number - (len(terms) - 1) / 2) / len(terms)
        axes.hlines(places, 100 * effects.lows[term, topics], 100 * effects.highs[term, topics], COLOURS[number], lw=1)
        axes.plot(values[term, topics], places, MARKERS[number], color=COLOURS[number], markersize=3.5)
    axes.set_yticks(rows, [_short(effects.names[topic]) for topic in topics])
    axes.set_ylim(-0.7, len(topics) - 0.3)
    axes.grid(axis="y", color="0.92", linewidth=0.5)
    compared = _short(str(next(iter(series)))) if len(series) == 1 else "Each group"
    axes.set_xlabel(f"{compared} minus {_short(str(effects.terms[terms[0]].reference))}: share, in percentage points")
    _add_legend(figure, axes.lines[1:], series)
    return figure, note


def _trends(effects: Effects, series: dict[str | None, list[int]]) -> tuple[Figure, str]:
    from matplotlib.ticker import MaxNLocator

    topics, note = _shown_topics(effects, [term for terms in series.values() for term in terms], MOST_PANELS)
    periods = sorted({term.period for term in effects.terms if term.period})
    columns = min(PANEL_COLUMNS, len(topics))
    rows = math.ceil(len(topics) / columns)
    figure = _new_figure(0.7 + rows * (1.5 if columns == PANEL_COLUMNS else 2.3))
    for place, topic in enumerate(topics, 1):
        axes = figure.add_subplot(rows, columns, place)
        for number, terms in enumerate(series.values()):
            # A period without documents leaves a gap.
            values, lows, highs = shares = np.full((3, len(periods)), np.nan)
            own = [periods.index(period) for term in terms if (period := effects.terms[term].period)]
            shares[:, own] = [100 * table[terms, topic] for table in (effects.values, effects.lows, effects.highs)]
            middles, colour = [period.middle for period in periods], COLOURS[number]
            axes.plot(middles, values, color=colour, marker=MARKERS[number], markersize=2, linewidth=1, clip_on=False)
            axes.fill_between(middles, lows, highs, color=colour, alpha=0.2, linewidth=0)
        axes.set_title("\n".join(textwrap.wrap(_short(effects.names[topic]), 100 // columns)), loc="left", y=1)
        axes.set_ylim(bottom=0)
        if periods[-1].middle - periods[0].middle < 3 or len(periods) < 4:
            ticks = periods[:: math.ceil(len(periods) / 3)]
            axes.set_xticks([period.middle for period in ticks], [period.label for period in ticks])
        else:
            axes.xaxis.set_major_locator(MaxNLocator(4, integer=True, steps=[1, 2, 5, 10]))
        axes.set_ylabel("Share (%)" if place % columns == 1 % columns else "")
        axes.set_xlabel(str(effects.options.over) if place > len(topics) - columns else "")
    _add_legend(figure, axes.lines, series)
    return figure, note


def _add_legend(figure: Figure, handles: Any, series: dict[str | None, list[int]]) -> None:
    if len(series) > 1:
        figure.legend(handles, [_short(str(group)) for group in series], loc="outside upper center", ncols=4)


def write_figure(out: Path, effects: Effects) -> None:
    import matplotlib
    from matplotlib.layout_engine import ConstrainedLayoutEngine

    series, groups_note = _series(effects)
    with matplotlib.rc_context(STYLE), atomic_file(out) as file:  # type: ignore[arg-type]
        figure, topics_note = (_trends if effects.options.over else _differences)(effects, series)
        controls = f" Adjusted for {', '.join(effects.options.control)}." * bool(effects.options.control)
        note = f"With 95% confidence intervals.{controls}{topics_note}{groups_note}"
        figure.supxlabel(note, x=0.01, ha="left", fontsize=7, color="0.3", wrap=True)
        # Left to `savefig`, the layout would draw the whole file twice.
        ConstrainedLayoutEngine().execute(figure)
        figure.set_layout_engine(None)
        suffix = out.suffix.lower()
        figure.savefig(file, format=suffix[1:], dpi=DOTS_PER_INCH, metadata={MAKER_FIELDS[suffix]: MAKER})
