"""Topics as a reader sees them."""

from dataclasses import dataclass

from lda_cluster.analysis.words import TopicWords
from lda_cluster.store.trained import TrainedModel

OVERVIEW_TOPICS = 5


@dataclass(frozen=True)
class Topic:
    id: int
    label: str | None
    tokens: float
    share: float  # of all tokens
    unused: bool
    words: list[str]
    probabilities: list[float]  # of each of those words


def describe(trained: TrainedModel, words: int = 10, relevance: float = 1.0) -> list[Topic]:
    """Every topic, in the order of the model's topic ids."""
    ranked, sizes = TopicWords(trained.model), trained.model.topic_tokens
    shares = sizes / (sizes.sum() or 1)
    topics = []
    for index, topic_id in enumerate(trained.topic_ids.tolist()):
        rows, tokens = ranked.top(index, words, relevance)
        topics.append(
            Topic(
                id=topic_id,
                label=trained.labels.get(topic_id),
                tokens=float(sizes[index]),
                share=float(shares[index]),
                unused=not ranked.used[index],
                words=[trained.spellings[row] for row in rows],
                probabilities=ranked.probability(index, tokens).tolist(),
            )
        )
    return topics


def by_size(topics: list[Topic]) -> list[Topic]:
    return sorted(topics, key=lambda topic: -topic.tokens)


def overview(topics: list[Topic]) -> dict[str, list[Topic]]:
    """The five largest, five middle and five smallest topics in use. Fewer than fifteen are shared out."""
    used = [topic for topic in by_size(topics) if not topic.unused]
    large, medium, small = (min(OVERVIEW_TOPICS, (len(used) + extra) // 3) for extra in (2, 1, 0))
    middle = max(large, (len(used) - medium) // 2)
    return {"large": used[:large], "medium": used[middle : middle + medium], "small": used[len(used) - small :]}
