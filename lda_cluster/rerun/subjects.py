"""Subjects that are new to a corpus: groups of recent documents that share words which used to be rare.

Only the counts are used, so a subject that arrives slowly is found even after an old topic has begun to absorb it.
"""

from collections.abc import Iterator
from dataclasses import dataclass, replace

import numpy as np

from lda_cluster.analysis.words import largest
from lda_cluster.ingest.pruning import word_frequencies
from lda_cluster.rerun.stored import bags_at
from lda_cluster.rerun.tuning import (
    FEWEST_SUBJECT_DOCUMENTS,
    FEWEST_TYPICAL_WORDS,
    GROUP_ATTEMPTS,
    GROUP_DENSITY_DIVISOR,
    GROUP_ROUNDS,
    LEAST_TYPICAL_SHARE,
    MOST_RECENT_DOCUMENTS,
    NEW_WORD_RATIO,
    NEW_WORD_SURPRISE,
    RECENT_SHARE,
    TYPICAL_WORD_RATIO,
    TYPICAL_WORD_SURPRISE,
)
from lda_cluster.store.corpus import Corpus


@dataclass(frozen=True, eq=False)
class Subject:
    words: np.ndarray  # the rows of its new words
    tokens: np.ndarray  # by row: how much more of its own words its documents hold than others would


def _recent(corpus: Corpus, arrived: int) -> Iterator[tuple[int, np.ndarray]]:
    """Each shard with recent documents, and their rows. The documents of the first version are never recent."""
    manifest = corpus.manifest
    size = min(MOST_RECENT_DOCUMENTS, max(arrived, int(RECENT_SHARE * manifest.documents)))
    first = max(manifest.notes["founding_keys"], manifest.next_key - size)
    for index, rows in corpus.locate():
        shard = corpus.shard(index)
        if (recent := shard.keys >= first).any():
            yield index, np.flatnonzero(recent & corpus.members(shard, rows, "all"))


def _surprise(counts: np.ndarray, expected: np.ndarray, ratio: float) -> np.ndarray:
    """The Poisson log-likelihood ratio of each count that is `ratio` times what was expected, and otherwise 0."""
    return np.where(counts > ratio * expected, counts * (np.log(np.maximum(counts, 1) / expected) - 1) + expected, 0)


def _new_words(corpus: Corpus, recent: list[tuple[int, np.ndarray]]) -> np.ndarray:
    """The stored ids of words that have become much commoner, the most surprising first."""
    vocabulary, size = corpus.vocabulary, sum(len(rows) for _, rows in recent)
    if not 0 < size < corpus.manifest.documents:
        return np.empty(0, np.int64)
    now, _ = word_frequencies((bags_at(corpus.shard(index), rows) for index, rows in recent), len(vocabulary.kept))
    expected = (vocabulary.document_counts - now + 1) * size / (corpus.manifest.documents - size)
    surprise = _surprise(now, expected, NEW_WORD_RATIO) * vocabulary.kept
    return largest(surprise, int(np.count_nonzero(surprise >= NEW_WORD_SURPRISE)))


def find_new_subjects(corpus: Corpus, arrived: int) -> Iterator[Subject]:
    recent = list(_recent(corpus, arrived))
    new_words = _new_words(corpus, recent)
    if not len(new_words):
        return
    vocabulary = corpus.vocabulary
    columns = np.full(len(vocabulary.kept), -1, np.int32)
    columns[new_words] = np.arange(len(new_words))
    parts = [corpus.shard(index).documents(rows, vocabulary.word_rows) for index, rows in recent]
    offsets, words, counts = zip(*(replace(part, word_rows=columns).entries() for part in parts), strict=True)
    sizes = np.concatenate([part.stops - part.starts for part in parts])
    owners = np.repeat(np.arange(len(sizes)), np.concatenate([np.diff(each) for each in offsets]))
    weights, edges = np.concatenate(counts) / sizes[owners], np.cumsum([len(part) for part in parts])[:-1]
    everywhere = vocabulary.token_counts[vocabulary.kept]
    for its_words, members in _groups(owners, np.concatenate(words), weights, len(sizes)):
        tokens = np.zeros(len(everywhere))
        for part, chosen in zip(parts, np.split(members, edges), strict=True):
            tokens += np.bincount(*part.select(chosen).entries()[1:], len(tokens))
        elsewhere = np.maximum(everywhere - tokens, 0) + 1
        expected = elsewhere * tokens.sum() / elsewhere.sum()
        own = np.where(_surprise(tokens, expected, TYPICAL_WORD_RATIO) >= TYPICAL_WORD_SURPRISE, tokens - expected, 0)
        if own.sum() >= LEAST_TYPICAL_SHARE * tokens.sum() and np.count_nonzero(own) >= FEWEST_TYPICAL_WORDS:
            yield Subject(vocabulary.word_rows[new_words[its_words]], own)


def _groups(
    owners: np.ndarray, words: np.ndarray, weights: np.ndarray, n_documents: int
) -> Iterator[tuple[np.ndarray, np.ndarray]]:
    """Yield masks of the words and the documents that belong together, from each entry's document, word and weight.

    A group grows from the first unused word. Its words occur mostly in its documents, and are frequent in them.
    """
    frequencies = np.bincount(words)
    free, taken = np.ones(len(frequencies), bool), np.zeros(n_documents, bool)
    for _ in range(GROUP_ATTEMPTS):
        if not free.any():
            return
        seed = free.argmax()
        members = np.bincount(owners[words == seed], minlength=n_documents).astype(bool) & ~taken
        for _ in range(GROUP_ROUNDS):
            member_words = words[members[owners]]
            chosen = free & (2 * np.bincount(member_words, minlength=len(free)) >= frequencies)
            if not chosen.any():
                break
            density = np.bincount(owners, weights * chosen[words], n_documents)
            members = (density > np.median(density[members]) / GROUP_DENSITY_DIVISOR) & ~taken
        free &= ~chosen
        free[seed] = False
        if chosen.any() and members.sum() >= FEWEST_SUBJECT_DOCUMENTS:
            taken |= members
            yield chosen, members
