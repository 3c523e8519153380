"""Where capitals tell an acronym or a name from the common word that it spells: `AIDS` from `aids`."""

import numpy as np

from lda_cluster.ingest.typed_forms import (
    CAPITALISED,
    CAPITALS,
    COLON,
    COMMA,
    END,
    FUNCTION_WORD,
    LETTER,
    LOWER,
    ByForm,
    TypedForms,
)
from lda_cluster.kernels.lemmas import Dictionary

LONGEST_ACRONYM = 6  # letters; a longer common word in capitals is a heading, or emphasis
SHOUTED_LETTERS = 8  # of adjacent words in capitals; acronyms side by side, as in `HIV AIDS`, have fewer
TITLE_WORDS = 3  # capitalised, in a sentence with only function words beside them; "It was Bush" has two


class Capitals:
    def __init__(
        self,
        typed: TypedForms,
        language: str,
        function_words: frozenset[str],
        names: list[str],
        dictionary: Dictionary | None,
    ) -> None:
        """`names` are the function words that are also names."""
        self._function_words, self._names, self._dictionary = function_words, frozenset(names), dictionary
        self._english, self._marks_nouns = language == "english", language == "german"
        self._can_matter = ByForm(typed.forms, self._spells_common_word)
        self._is_listed = ByForm(typed.forms, lambda form: self._lemma(form)[:1].isupper())
        self._letters = ByForm(typed.forms, len)

    def plain(self, form: str) -> str:
        """The form of an ordinary word. A German noun keeps its capital, which tells `Fragen` from `fragen`."""
        lower = form.lower()
        if self._marks_nouns and form[:1].isupper() and form.isalpha() and lower not in self._function_words:
            is_noun = form.istitle() or (self._lemma(form.capitalize()) and self._lemma(form) != form)
            return form.capitalize() if is_noun else lower
        return lower

    def _lemma(self, form: str) -> str:
        return (self._dictionary and self._dictionary.get(form)) or ""

    def _spells_common_word(self, form: str) -> bool:
        lower = form.lower()
        if not form.istitle():
            lower = form.removesuffix("s").lower()
            return len(lower) <= LONGEST_ACRONYM and (lower in self._function_words or self._lemma(lower).islower())
        if lower in self._function_words:
            return lower in self._names or (not self._english and self._lemma(form).istitle())
        if self._marks_nouns or not (lemma := self._lemma(lower)).islower():
            return False
        if not self._english:
            return self._lemma(form).istitle()
        # The dictionary has `chinese` too, but without a plural. It lacks most names that look like one, as `Gates`.
        has_inflections = lemma != lower or lower in (self._lemma(f"{lower}s"), self._lemma(f"{lower}es"))
        return (self._lemma(form).istitle() and has_inflections) or lower == f"{lemma}s"

    def telling(self, offsets: np.ndarray, tokens: np.ndarray, shapes: np.ndarray) -> np.ndarray:
        """The places of the tokens that keep their capitals."""
        places = np.flatnonzero((shapes == CAPITALS) | (shapes == CAPITALISED))
        places = places[self._can_matter[tokens[places]] > 0]
        shown = self._shown_by_sentence(places, tokens, shapes)
        # A title or the start of a sentence shows nothing, so there the rest of the document decides.
        in_document = np.searchsorted(offsets, places, "right") << 32 | tokens[places]
        return places[np.isin(in_document, in_document[shown])]

    def _shown_by_sentence(self, places: np.ndarray, tokens: np.ndarray, shapes: np.ndarray) -> np.ndarray:
        ends = np.flatnonzero((shapes == END) | (shapes == COLON))
        sentences = np.searchsorted(ends, places) - 1

        def has(shape: np.uint8) -> np.ndarray:
            return np.logical_or.reduceat(shapes == shape, ends)[sentences]

        before, after, is_prose = shapes[places - 1], shapes[places + 1], has(LOWER)
        starts = places == ends[sentences] + 1
        capitalised = np.flatnonzero(shapes == CAPITALISED)
        in_sentence = np.searchsorted(capitalised, ends[sentences + 1]) - np.searchsorted(capitalised, ends[sentences])
        in_title = ~is_prose & (in_sentence >= TITLE_WORDS) & (not self._marks_nouns)
        is_listed = self._is_listed[tokens[places]] > 0
        # A heading may run into its text: "Methods Patients were".
        near_heading = ((places == ends[sentences] + 2) & (before != FUNCTION_WORD) & (before != LOWER)) | (
            before == CAPITALS
        )
        near_heading |= (after == CAPITALISED) | (after == COLON)
        is_name = ((before >= LETTER) | (before == COMMA)) & ~in_title & (is_listed | ~near_heading)

        words, letters = self._runs_of_capitals(places, tokens, shapes)
        all_capitals = ~is_prose & (in_sentence == 0) & ~has(FUNCTION_WORD)
        shouted = (words > 1) & (letters >= SHOUTED_LETTERS)
        shouted |= all_capitals & np.isin(sentences, sentences[words > 1])
        is_heading = starts & ((after == COLON) | (is_prose & ((after == CAPITALISED) | (after == LETTER)))) & ~is_listed
        return np.where(shapes[places] == CAPITALISED, is_name, ~shouted & ~is_heading)

    def _runs_of_capitals(self, places: np.ndarray, tokens: np.ndarray, shapes: np.ndarray) -> np.ndarray:
        """For each place, the words and the letters of the run of words in capitals that it is in."""
        members = np.flatnonzero(shapes == CAPITALS)
        runs = np.cumsum(np.diff(members, prepend=-2) > 1)
        sizes = np.array([np.bincount(runs, weights, 1) for weights in (None, self._letters[tokens[members]])])
        return sizes[:, np.append(runs, 0)[np.searchsorted(members, places)]] * (shapes[places] == CAPITALS)
