"""The change report: what a version has that the one before it had not, as data and as text."""

from typing import Any

import numpy as np

from lda_cluster.analysis.align import similarity
from lda_cluster.analysis.matched import rows_of_terms
from lda_cluster.analysis.topics import Topic, describe
from lda_cluster.store.trained import TrainedModel

SHOWN_WORDS = 20
RESIZED = 1.1  # times its share, either way
DRIFTED = 0.9  # similarity
KINDS = ("appeared", "ended", "drifted", "grew", "shrank")


def _only_in(model: TrainedModel, other: TrainedModel) -> np.ndarray:
    """Rows, the commonest first."""
    rows = np.flatnonzero(rows_of_terms(other.terms, model.terms) < 0)
    counts = model.model.rows.take(rows)
    return rows[np.argsort(-np.bincount(counts.row_indices(), counts.counts, len(rows)), kind="stable")]


def word_changes(old: TrainedModel, new: TrainedModel) -> dict[str, Any]:
    changes = {}
    for name, model, other in (("new", new, old), ("dropped", old, new)):
        rows = _only_in(model, other)
        changes[name] = {"count": len(rows), "commonest": model.spellings.take(rows[:SHOWN_WORDS]).tolist()}
    return changes


def topic_changes(old: TrainedModel, new: TrainedModel) -> dict[str, list[dict[str, Any]]]:
    def line(topic: Topic, **more: Any) -> dict[str, Any]:
        return {"id": topic.id, "label": topic.label, "share": topic.share, "words": topic.words, **more}

    before = {topic.id: (place, topic) for place, topic in enumerate(describe(old))}
    changes: dict[str, list[dict[str, Any]]] = {kind: [] for kind in KINDS}
    alike = similarity(old, new)
    for place, topic in enumerate(describe(new)):
        if topic.id not in before:
            changes["appeared"].append(line(topic))
            continue
        old_place, was = before.pop(topic.id)
        both = line(topic, share_before=was.share, words_before=was.words, similarity=float(alike[old_place, place]))
        if both["similarity"] < DRIFTED and not (topic.unused and was.unused):
            changes["drifted"].append(both)
        if topic.share > RESIZED * was.share:
            changes["grew"].append(both)
        elif was.share > RESIZED * topic.share:
            changes["shrank"].append(both)
    changes["ended"] = [line(topic) for _, topic in before.values()]
    return changes


def as_text(report: dict[str, Any]) -> str:
    lines = [
        f"Documents  {report['documents']:,}: {report['added']:,} added, "
        f"{report['revised']:,} revised, {report['deleted']:,} deleted"
    ]
    for name, words in report.get("words", {}).items():
        if words["count"]:
            lines.append(f"Words      {words['count']:,} {name}: {', '.join(words['commonest'][:10])}")
    if (gate := report.get("gate")) and gate["worsening"] is None:
        lines.append("Held out   too few documents to compare the models")
    elif gate:
        lines.append(
            f"Held out   perplexity {gate['before']:,.1f} -> {gate['after']:,.1f} ({gate['worsening']:+.2%}) "
            f"on {gate['documents']:,} documents"
        )
    for kind, topics in report.get("topics", {}).items():
        for topic in topics:
            name = f"{topic['id']} ({topic['label']})" if topic["label"] else topic["id"]
            share = f"{topic['share_before']:.2%} -> " * (kind in ("grew", "shrank")) if "similarity" in topic else ""
            lines.append(
                f"{kind.title():<10} topic {name}, {share}{topic['share']:.2%}: {' '.join(topic['words'][:8])}"
            )
    return "\n".join("".join(filter(str.isprintable, line)) for line in lines)
