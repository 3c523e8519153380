"""Pairs of words that stand together so often that they count as one."""

import numpy as np

from lda_cluster.ingest.lexicon import Lexicon

MIN_USES = 10
MIN_NPMI = 0.45
MAX_PHRASES = 20_000


def _pairs(offsets: np.ndarray, words: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Where two words are neighbours in one document, and a code for each such pair."""
    neighbours = np.append((words[:-1] >= 0) & (words[1:] >= 0), False)
    neighbours[offsets[1:] - 1] = False
    places = np.flatnonzero(neighbours)
    return places, _code(words[places], words[places + 1])


def _code(first: np.ndarray, second: np.ndarray) -> np.ndarray:
    return first.astype(np.int64) << 32 | second


def learn_phrases(lexicon: Lexicon, offsets: np.ndarray, tokens: np.ndarray) -> dict[str, str]:
    """By normalised pointwise mutual information. `tokens` are the lexicon's forms, with breaks."""
    words = lexicon.word_of[tokens]
    places, codes = _pairs(offsets, words)
    distinct, together = np.unique(codes, return_counts=True)
    distinct, together = distinct[together >= MIN_USES], together[together >= MIN_USES]
    alone = np.bincount(words[words >= 0])
    total, first, second = alone.sum(), distinct >> 32, distinct & 0xFFFFFFFF
    npmi = np.log(together / alone[first] * total / alone[second]) / np.log(total / together)
    good = np.flatnonzero((npmi >= MIN_NPMI) & (first != second))
    chosen = distinct[good[np.argsort(-together[good], kind="stable")[:MAX_PHRASES]]]

    places = places[np.isin(codes, chosen)]
    spelled, uses = np.unique(_code(tokens[places], tokens[places + 1]), return_counts=True)
    phrases: dict[str, str] = {}
    for code in spelled[np.argsort(-uses, kind="stable")].tolist():
        forms = divmod(code, 1 << 32)
        terms = " ".join(lexicon.terms[lexicon.word_of[form]] for form in forms)
        phrases.setdefault(terms, "_".join(lexicon.forms[form] for form in forms))
    return phrases


class PhraseJoiner:
    def __init__(self, lexicon: Lexicon, phrases: dict[str, str]) -> None:
        parts = np.array(lexicon.ids(term for phrase in phrases for term in phrase.split(" "))).reshape(-1, 2)
        ids = lexicon.ids(phrase.replace(" ", "_") for phrase in phrases)
        self.spellings = dict(zip(ids, phrases.values(), strict=True))
        codes = _code(parts[:, 0], parts[:, 1])
        self._codes, self._ids = np.sort(codes), np.array(ids, np.int32)[np.argsort(codes)]

    def join(self, offsets: np.ndarray, words: np.ndarray) -> None:
        """Put each phrase in place of its first word, and -1 of its second. Of two that overlap, the first wins."""
        places, codes = _pairs(offsets, words)
        found = np.searchsorted(self._codes, codes).clip(max=len(self._codes) - 1)
        matches = self._codes[found] == codes
        places, found = places[matches], found[matches]
        run_starts = np.maximum.accumulate(np.where(np.diff(places, prepend=-2) > 1, places, 0))
        taken = (places - run_starts) % 2 == 0
        words[places[taken]] = self._ids[found[taken]]
        words[places[taken] + 1] = -1
