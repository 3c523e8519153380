"""Which of a run's topics come back in other runs: the same, split into several, or merged with others."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from lda_cluster.analysis.align import best_matches, in_shared_words, profiles
from lda_cluster.analysis.topics import describe
from lda_cluster.analysis.tuning import (
    LEAST_PART_GAIN,
    LEAST_SHARED_TOKENS,
    MOST_PARTS,
    PROFILE_WORDS,
    SAME_TOPIC_SIMILARITY,
)
from lda_cluster.analysis.words import TopicWords, largest
from lda_cluster.errors import InputError
from lda_cluster.progress import log
from lda_cluster.store.run import Run
from lda_cluster.store.trained import TrainedModel

SAME, SPLIT, MERGED, ABSENT = VERDICTS = ("same", "split", "merged", "absent")


@dataclass(frozen=True)
class Match:
    verdict: str
    topic: int | None  # the id of the most similar topic in the other run; None if none shares a top word
    similarity: float
    words: list[str]  # of that topic
    parts: list[int]  # ids: the other run's topics that it is split into, or this run's that are merged
    joint_similarity: float | None  # with those parts added up


@dataclass(frozen=True)
class TopicStability:
    id: int
    label: str | None
    share: float
    words: list[str]
    comes_back: int  # in so many runs
    matches: list[Match]  # one for each run


@dataclass(frozen=True)
class OtherRun:
    run: str
    topics: int  # in use
    verdicts: dict[str, int]  # how many of this run's topics have each
    mean_similarity: float  # of their best matches
    shared_tokens: float  # the share of this run's tokens whose word it has too


@dataclass(frozen=True)
class Stability:
    threshold: float
    stable: int  # topics that come back in every run
    stable_share: float  # of the tokens
    summary: str
    against: list[OtherRun]
    topics: list[TopicStability]  # those in use


def _joint_similarity(whole: TopicWords, topic: int, parted: TopicWords, parts: list[int]) -> float:
    """Between a topic and the sum of another model's topics."""
    words, tokens = whole.top(topic, PROFILE_WORDS)
    added = np.sum([np.bincount(*parted.of(part), parted.model.n_words) for part in parts], axis=0)
    top = largest(added, PROFILE_WORDS)
    _, ours, theirs = np.intersect1d(words, top, assume_unique=True, return_indices=True)
    return min(1.0, float(np.sqrt(tokens[ours] / tokens.sum() * added[top[theirs]] / added[top].sum()).sum()))


def _divisions(
    whole: TopicWords, parted: TopicWords, nearest: np.ndarray, similarities: np.ndarray
) -> dict[int, tuple[list[int], float]]:
    """The topics of `whole` that several of `parted` add up to, each with those and their joint similarity.

    `nearest` has the most similar topic of `whole` for each of `parted`, which can be a part only of that one.
    """
    found = {}
    for topic in np.flatnonzero(np.bincount(nearest[similarities > 0]) > 1).tolist():
        near = np.flatnonzero((nearest == topic) & (similarities > 0))
        first, *others = near[largest(similarities[near], MOST_PARTS)].tolist()
        parts, similarity = [first], float(similarities[first])
        for other in others:
            if (joint := _joint_similarity(whole, topic, parted, [*parts, other])) >= similarity + LEAST_PART_GAIN:
                parts, similarity = [*parts, other], joint
        if len(parts) > 1 and similarity >= SAME_TOPIC_SIMILARITY:
            found[topic] = parts, similarity
    return found


def _matches(ours: TopicWords, theirs: TopicWords, ids: list[int], other: TrainedModel) -> list[Match]:
    """One for each of our topics. Both models have the same rows."""
    our_profiles, their_profiles, described = profiles(ours), profiles(theirs), describe(other)
    best, similarities = best_matches(our_profiles, their_profiles)
    splits = _divisions(ours, theirs, *best_matches(their_profiles, our_profiles))
    merges = {part: merge for merge in _divisions(theirs, ours, best, similarities).values() for part in merge[0]}
    matches = []
    for topic, (nearest, similarity) in enumerate(zip(best.tolist(), similarities.tolist(), strict=True)):
        verdict, parts, joint = SAME if similarity >= SAME_TOPIC_SIMILARITY else ABSENT, [], None
        if topic in splits:
            verdict, parts, joint = SPLIT, [described[part].id for part in splits[topic][0]], splits[topic][1]
        elif topic in merges:
            verdict, parts, joint = MERGED, [ids[part] for part in merges[topic][0]], merges[topic][1]
        id_, words = (described[nearest].id, described[nearest].words) if similarity else (None, [])
        matches.append(Match(verdict, id_, similarity, words, parts, joint))
    return matches


def _summary(topics: list[TopicStability], others: list[OtherRun]) -> str:
    stable = [topic for topic in topics if topic.comes_back == len(others)]
    whole = sum(all(match.verdict == SAME for match in topic.matches) for topic in topics)
    fewest, most = min(other.topics for other in others), max(other.topics for other in others)
    size = f"of {fewest:,} topics" if fewest == most else f"of {fewest:,} to {most:,} topics"
    runs = f"another run {size}" if len(others) == 1 else f"each of {len(others)} other runs {size}"
    sentences = [
        f"Of the {len(topics):,} topics, {len(stable):,} came back in {runs}, "
        f"and held {sum(topic.share for topic in stable):.0%} of the tokens."
    ]
    if whole < len(stable):
        where = " in at least one run" * (len(others) > 1)
        sentences.append(f"Of these, {len(stable) - whole:,} came back split or merged{where}.")
    if len(others) > 1 and len(stable) < len(topics):
        never = sum(not topic.comes_back for topic in topics)
        sentences.append(
            f"Of the rest, {len(topics) - len(stable) - never:,} came back in some runs and {never:,} in none."
        )
    sentences.append(
        f"A topic counted as coming back at a similarity of {SAME_TOPIC_SIMILARITY} or more (the Bhattacharyya "
        f"coefficient of the top {PROFILE_WORDS} words), with the parts of a split or merged topic added up."
    )
    return " ".join(sentences)


def compare(run: Run, against: Sequence[Path]) -> Stability:
    """Needs only the models, and no corpus."""
    if not against:
        raise InputError("Give at least one run to compare with.")
    trained, others, columns = run.model(), [], []
    described = describe(trained)
    used = [index for index, topic in enumerate(described) if not topic.unused]
    if not used:
        raise InputError(f"{run.folder} has no topic in use.")
    for folder, path in {path.resolve(): path for path in against}.items():
        if folder == run.folder:
            log.warning("%s is the run itself, so all its topics come back there.", path)
        other = Run(path).model()
        ours, theirs, shared = in_shared_words(trained, other)
        if not shared:
            raise InputError(f"{run.folder} and {path} have no words in common, so their topics cannot be compared.")
        if shared < LEAST_SHARED_TOKENS:
            log.warning(
                "%s has the words of only %.0f%% of this run's tokens, which lowers similarity.", path, 100 * shared
            )
        matches = _matches(TopicWords(ours), ranked := TopicWords(theirs), trained.topic_ids.tolist(), other)
        matches = [matches[index] for index in used]
        verdicts = dict.fromkeys(VERDICTS, 0) | Counter(match.verdict for match in matches)
        mean = float(np.mean([match.similarity for match in matches]))
        others.append(OtherRun(str(path), int(ranked.used.sum()), verdicts, mean, shared))
        columns.append(matches)
    topics = [
        TopicStability(
            topic.id, topic.label, topic.share, topic.words, sum(m.verdict != ABSENT for m in row), list(row)
        )
        for topic, row in zip((described[index] for index in used), zip(*columns, strict=True), strict=True)
    ]
    stable = [topic.share for topic in topics if topic.comes_back == len(others)]
    return Stability(SAME_TOPIC_SIMILARITY, len(stable), sum(stable), _summary(topics, others), others, topics)
