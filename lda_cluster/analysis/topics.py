"""Topics as a reader sees them."""

from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass

from lda_cluster.analysis.tuning import LONGEST_LABEL, MOST_PAIRED_TOPICS, NAMING_WORDS, OVERVIEW_TOPICS, TOP_WORDS
from lda_cluster.analysis.words import TopicWords
from lda_cluster.errors import InputError
from lda_cluster.store.themes import ThemedModel
from lda_cluster.store.trained import TrainedModel


@dataclass(frozen=True)
class Topic:
    id: int
    label: str | None
    tokens: float
    share: float  # of all tokens
    unused: bool
    words: list[str]
    probabilities: list[float]  # of each of those words


def describe(trained: TrainedModel, words: int = TOP_WORDS, relevance: float = 1.0) -> list[Topic]:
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


def plain_name_of(trained: TrainedModel, topic_id: int) -> str:
    return f"{'theme' if isinstance(trained, ThemedModel) else 'topic'}_{topic_id}"


def names_of(trained: TrainedModel) -> list[str]:
    """What a table or figure calls each topic: its label or else its id and first words. No two are the same."""
    topics = describe(trained, NAMING_WORDS)
    uses = Counter(topic.label for topic in topics)
    return [
        topic.label if topic.label and uses[topic.label] == 1 else f"{topic.id} {topic.label or ', '.join(topic.words)}"
        for topic in topics
    ]


def by_size(topics: list[Topic]) -> list[Topic]:
    return sorted(topics, key=lambda topic: -topic.tokens)


def overview(topics: list[Topic]) -> dict[str, list[Topic]]:
    """The five largest, five middle and five smallest topics in use. Fewer than fifteen are shared out."""
    used = [topic for topic in by_size(topics) if not topic.unused]
    large, medium, small = (min(OVERVIEW_TOPICS, (len(used) + extra) // 3) for extra in (2, 1, 0))
    middle = max(large, (len(used) - medium) // 2)
    return {"large": used[:large], "medium": used[middle : middle + medium], "small": used[len(used) - small :]}


def require_topics(trained: TrainedModel, ids: Iterable[int]) -> None:
    known = trained.topic_ids.tolist()
    if missing := set(ids).difference(known):
        raise InputError(f"There is no topic {min(missing)}. The ids lie between {min(known)} and {max(known)}.")


def require_few_topics(trained: TrainedModel, work: str) -> None:
    """For work that grows with the square of the topics."""
    if trained.model.n_topics > MOST_PAIRED_TOPICS:
        raise InputError(f"{work} take up to {MOST_PAIRED_TOPICS:,} topics. Group them with: ldacluster themes --file")


def valid_label(label: str) -> str:
    label = " ".join(label.split())
    if len(label) > LONGEST_LABEL or label.encode(errors="ignore").decode() != label:
        raise InputError(f"A label must be valid text of at most {LONGEST_LABEL} characters.")
    return label
