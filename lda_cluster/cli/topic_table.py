"""Topics as text for a terminal."""

from collections.abc import Mapping, Sequence
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from lda_cluster.analysis.topics import Topic


def printable(text: str) -> str:
    """Replace line ends, and other control characters that a terminal would obey, with spaces."""
    return text if text.isprintable() else "".join(letter if letter.isprintable() else " " for letter in text)


def named(label: str | None, words: Sequence[str]) -> str:
    return printable((f"[{label}] " if label else "") + (" ".join(words) or "(unused)"))


def topic_table(groups: Mapping[str, Sequence[Topic]], notes: Mapping[int, Sequence[str]] | None = None) -> str:
    """`groups` holds the topics under each heading, and `notes` the lines to put below a topic, by its id."""
    lines = [f"{'Topic':>5}  {'Tokens':>11}  {'Share':>6}  Words"]
    for heading, topics in groups.items():
        if heading and topics:
            lines.append(f"{heading.capitalize()} topics")
        for topic in topics:
            lines.append(
                f"{topic.id:>5}  {topic.tokens:>11,.0f}  {topic.share:>6.1%}  {named(topic.label, topic.words)}"
            )
            lines += [f"{'':20}{printable(note)}" for note in (notes or {}).get(topic.id, ())]
    return "\n".join(lines)


def figure(value: float | None, spec: str) -> str:
    return "-" if value is None else format(value, spec)
