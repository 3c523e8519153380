"""Runs of tokens that are dropped where they stand together, and only there."""

from itertools import chain

import numpy as np


class StopPhrases:
    """`phrases` are lists of stems, with "" for a break. Their distinct stems, the parts, are numbered from 1."""

    def __init__(self, phrases: list[list[str]]) -> None:
        self._parts = {stem: part for part, stem in enumerate(dict.fromkeys(chain(*phrases)), 1)}
        self._phrases = {tuple(self._parts[stem] for stem in phrase) for phrase in phrases}
        self._part_of = np.empty(0, np.int32)  # by form; 0 for one that is in no phrase
        self.add_forms([""])

    def add_forms(self, stems: list[str]) -> None:
        parts = np.array([self._parts.get(stem, 0) for stem in stems], np.int32)
        self._part_of = np.append(self._part_of, parts)

    def drop(self, offsets: np.ndarray, tokens: np.ndarray) -> None:
        """Put breaks in their place."""
        parts = self._part_of[tokens]
        starts = np.flatnonzero(parts)
        room = offsets[np.searchsorted(offsets, starts, "right")] - starts  # up to the end of the document
        for length in set(map(len, self._phrases)):
            places = starts[room >= length, None] + np.arange(length)
            places = places[parts[places].all(axis=1)]
            found = np.array([tuple(run) in self._phrases for run in parts[places].tolist()], bool)
            tokens[places[found]] = 0
