"""The change report: what a version has that the one before it had not, as data and as text."""

from dataclasses import replace
from typing import Any

import numpy as np

from lda_cluster.analysis.topics import Topic, describe
from lda_cluster.core.texts import Texts
from lda_cluster.rerun.start import lasting_topics
from lda_cluster.rerun.tuning import (
    PRINTED_TOPIC_WORDS,
    PRINTED_WORDS,
    REPORTED_DRIFT_SIMILARITY,
    REPORTED_SIZE_FACTOR,
    REPORTED_WORDS,
)
from lda_cluster.store.trained import TrainedModel
from lda_cluster.store.vocabulary import Vocabulary, rows_of_terms

KINDS = ("appeared", "ended", "drifted", "grew", "shrank")


def _only_in(model: TrainedModel, other: TrainedModel) -> np.ndarray:
    """The rows of the words that `other` lacks, the commonest first."""
    rows = np.flatnonzero(rows_of_terms(other.terms, model.terms) < 0)
    counts = model.model.rows.take(rows)
    return rows[np.argsort(-counts.row_sums(), kind="stable")]


def without_lost_words(old: TrainedModel, vocabulary: Vocabulary) -> TrainedModel:
    """The old model with the new corpus's spellings. Lost words are blank, so the report repeats no deleted text."""
    rows = rows_of_terms(vocabulary.terms, old.terms)
    return replace(old, spellings=Texts.of(vocabulary.spellings[row] if row >= 0 else "" for row in rows.tolist()))


def word_changes(old: TrainedModel, new: TrainedModel) -> dict[str, Any]:
    changes = {}
    for name, model, other in (("new", new, old), ("dropped", old, new)):
        rows = _only_in(model, other)
        named = [*filter(None, model.spellings.take(rows).tolist())]
        changes[name] = {"count": len(rows), "commonest": named[:REPORTED_WORDS]}
    return changes


def topic_changes(old: TrainedModel, new: TrainedModel) -> dict[str, list[dict[str, Any]]]:
    def line(topic: Topic, **more: Any) -> dict[str, Any]:
        return {"id": topic.id, "label": topic.label, "share": topic.share, "words": topic.words, **more}

    before = {topic.id: replace(topic, words=[*filter(None, topic.words)]) for topic in describe(old)}
    changes: dict[str, list[dict[str, Any]]] = {kind: [] for kind in KINDS}
    alike = dict(zip(*lasting_topics(old, new), strict=True))
    for place, topic in enumerate(describe(new)):
        if topic.id not in before:
            changes["appeared"].append(line(topic))
            continue
        was = before.pop(topic.id)
        both = line(topic, share_before=was.share, words_before=was.words, similarity=float(alike[place]))
        if both["similarity"] < REPORTED_DRIFT_SIMILARITY and not (topic.unused and was.unused):
            changes["drifted"].append(both)
        if topic.share > REPORTED_SIZE_FACTOR * was.share:
            changes["grew"].append(both)
        elif was.share > REPORTED_SIZE_FACTOR * topic.share:
            changes["shrank"].append(both)
    changes["ended"] = [line(topic) for topic in before.values()]
    return changes


def as_text(report: dict[str, Any]) -> str:
    lines = [
        f"Documents  {report['documents']:,}: {report['added']:,} added, "
        f"{report['revised']:,} revised, {report['deleted']:,} deleted"
    ]
    for name, words in report.get("words", {}).items():
        if words["count"]:
            lines.append(
                f"Words      {words['count']:,} {name}: {', '.join(words['commonest'][:PRINTED_WORDS])}".rstrip(": ")
            )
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
            before = f"{topic['share_before']:.2%} -> " if kind in ("grew", "shrank") else ""
            top_words = " ".join(topic["words"][:PRINTED_TOPIC_WORDS])
            lines.append(f"{kind.title():<10} topic {name}, {before}{topic['share']:.2%}: {top_words}")
    return "\n".join("".join(filter(str.isprintable, line)) for line in lines)
