"""Pairs of words that stand together so often that they count as one."""

import numpy as np

from lda_cluster.ingest.lexicon import Lexicon
from lda_cluster.ingest.preprocessing import Preprocessing
from lda_cluster.ingest.tuning import FEWEST_PHRASE_USES, LEAST_PHRASE_NPMI, MOST_PHRASES


def _pairs(offsets: np.ndarray, words: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Where two words are neighbours in one document, and a code for each such pair."""
    neighbours = np.append((words[:-1] >= 0) & (words[1:] >= 0), False)
    neighbours[offsets[1:] - 1] = False
    places = np.flatnonzero(neighbours)
    return places, _code(words[places], words[places + 1])


def _code(first: np.ndarray, second: np.ndarray) -> np.ndarray:
    return first.astype(np.int64) << 32 | second


def learn_phrases(lexicon: Lexicon, offsets: np.ndarray, tokens: np.ndarray) -> dict[str, str]:
    """Find phrases by normalised pointwise mutual information, the commonest first. `tokens` include breaks."""
    words = lexicon.word_of[tokens]
    places, codes = _pairs(offsets, words)
    distinct, together = np.unique(codes, return_counts=True)
    distinct, together = distinct[together >= FEWEST_PHRASE_USES], together[together >= FEWEST_PHRASE_USES]
    alone = np.bincount(words[words >= 0])
    total, first, second = alone.sum(), distinct >> 32, distinct & 0xFFFFFFFF
    npmi = np.log(together / alone[first] * total / alone[second]) / np.log(total / together)
    good = np.flatnonzero((npmi >= LEAST_PHRASE_NPMI) & (first != second))
    chosen = distinct[good[np.argsort(-together[good], kind="stable")[:MOST_PHRASES]]]

    places = places[np.isin(codes, chosen)]
    spelled, uses = np.unique(_code(tokens[places], tokens[places + 1]), return_counts=True)
    spellings: dict[tuple[int, ...], str] = {}
    for code in spelled[np.argsort(-uses, kind="stable")].tolist():
        forms = divmod(code, 1 << 32)
        spellings.setdefault(tuple(lexicon.word_of[list(forms)]), "_".join(lexicon.forms[form] for form in forms))
    pairs = (divmod(code, 1 << 32) for code in chosen.tolist())
    return {" ".join(lexicon.terms[word] for word in pair): spellings[pair] for pair in pairs}


class PhraseJoiner:
    def __init__(self, lexicon: Lexicon, preprocessing: Preprocessing) -> None:
        phrases, self._by_rank = preprocessing.phrases, preprocessing.commonest_phrase_wins
        parts = np.array(lexicon.ids(term for phrase in phrases for term in phrase.split(" "))).reshape(-1, 2)
        ids = lexicon.ids(phrase.replace(" ", "_") for phrase in phrases)
        self.spellings = dict(zip(ids, phrases.values(), strict=True))
        codes = _code(parts[:, 0], parts[:, 1])
        self._ranks = np.argsort(codes)
        self._codes, self._ids = codes[self._ranks], np.array(ids, np.int32)[self._ranks]

    def join(self, offsets: np.ndarray, words: np.ndarray) -> None:
        """Put each phrase in place of its first word, and -1 in place of its second."""
        places, codes = _pairs(offsets, words)
        found = np.searchsorted(self._codes, codes).clip(max=len(self._codes) - 1)
        matches = self._codes[found] == codes
        places, found = places[matches], found[matches]
        taken = _best_of_overlapping(places, self._ranks[found]) if self._by_rank else _first_of_overlapping(places)
        words[places[taken]] = self._ids[found[taken]]
        words[places[taken] + 1] = -1


def _first_of_overlapping(places: np.ndarray) -> np.ndarray:
    run_starts = np.maximum.accumulate(np.where(np.diff(places, prepend=-2) > 1, places, 0))
    return (places - run_starts) % 2 == 0


def _best_of_overlapping(places: np.ndarray, ranks: np.ndarray) -> np.ndarray:
    """Pairs are taken in order of rank, unless they overlap one that is taken. Neighbours never share a rank."""
    taken, undecided = np.zeros(len(places), bool), np.arange(len(places))
    while len(undecided):
        overlaps, next_is_better = np.diff(places[undecided]) == 1, np.diff(ranks[undecided]) < 0
        wins = ~(np.append(overlaps & next_is_better, False) | np.append(False, overlaps & ~next_is_better))
        taken[undecided[wins]] = True
        loses = np.append(overlaps & wins[1:], False) | np.append(False, overlaps & wins[:-1])
        undecided = undecided[~(wins | loses)]
    return taken
