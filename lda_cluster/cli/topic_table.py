"""Topics as text for a terminal."""

from lda_cluster.analysis.topics import Topic


def topic_table(groups: dict[str, list[Topic]]) -> str:
    """`groups` holds the topics under each heading."""
    lines = [f"{'Topic':>5}  {'Tokens':>11}  {'Share':>6}  Words"]
    for heading, topics in groups.items():
        if heading and topics:
            lines.append(f"{heading.capitalize()} topics")
        for topic in topics:
            words = "(unused)" if topic.unused else " ".join(topic.words)
            label = f"[{topic.label}] " if topic.label else ""
            lines.append(f"{topic.id:>5}  {topic.tokens:>11,.0f}  {topic.share:>6.1%}  {label}{words}")
    return "\n".join(lines)
