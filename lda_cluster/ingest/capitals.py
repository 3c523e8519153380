"""Where capitals tell an acronym or a name from the common word that it spells: `AIDS` from `aids`."""

import unicodedata

import numpy as np

from lda_cluster.ingest.typed_forms import (
    CAPITALISED,
    CAPITALS,
    COLON,
    COMMA,
    END,
    LETTER,
    LOWER,
    ByForm,
    TypedForms,
)
from lda_cluster.kernels import spans
from lda_cluster.kernels.lemmas import Dictionary

LONGEST_ACRONYM = 6  # letters; a longer common word in capitals is a heading, or emphasis
ALL_CAPITALS_LETTERS = 8  # of adjacent words in capitals; acronyms side by side, as in `HIV AIDS`, have fewer
TITLE_WORDS = 3  # capitalised, in a sentence with only function words beside them; "It was Bush" has two


class Sentences:
    """The sentences that contain the given token positions. Each array has an entry for each position."""

    def __init__(self, places: np.ndarray, shapes: np.ndarray, ends: np.ndarray) -> None:
        distinct, self._number = np.unique(np.searchsorted(ends, places), return_inverse=True)
        self._offsets, self._shapes = spans.gather(shapes, ends[distinct - 1], ends[distinct])
        self.position = places - ends[distinct - 1][self._number] - 1

    def count(self, shape: int) -> np.ndarray:
        return self._count(self._shapes == shape)

    def _count(self, flags: np.ndarray) -> np.ndarray:
        return np.add.reduceat(flags.view(np.uint8), self._offsets[:-1], dtype=np.int32)[self._number]

    def are_in_capitals(self) -> np.ndarray:
        """Two words must stand side by side, which those of a list such as "AIDS, ALL" do not."""
        is_word = self._shapes >= LETTER
        return (self._count(self._shapes > CAPITALS) == 0) & (self._count(is_word[1:] & is_word[:-1]) > 0)


class Capitals:
    def __init__(
        self, typed: TypedForms, language: str, lists: dict[str, list[str]], dictionary: Dictionary | None
    ) -> None:
        self._typed = typed
        self._function_words, self._names = typed.function_words, frozenset(lists["names"])
        self._lemma = dictionary.get if dictionary else dict[str, str]().get
        self._english, self._marks_nouns = language == "english", language == "german"
        self._can_matter = ByForm(typed.forms, self._spells_common_word)
        self._is_listed = ByForm(typed.forms, self._has_own_entry)
        self._letters = ByForm(typed.forms, len)

    def plain(self, forms: list[str]) -> list[str]:
        """Each form as an ordinary word, without the capitals of an acronym or a name."""
        return list(map(self._as_german if self._marks_nouns else str.lower, forms))

    def _as_german(self, form: str) -> str:
        """A noun keeps its capital, which tells `Fragen` from `fragen`."""
        lower = form.lower()
        if form[:1].isupper() and form.isalpha() and lower not in self._function_words:
            is_noun = form.istitle() or (self._lemma(form.capitalize()) and self._lemma(form) != form)
            return form.capitalize() if is_noun else lower
        return lower

    def _has_own_entry(self, form: str) -> bool:
        return (self._lemma(form) or "")[:1].isupper()

    def _spells_common_word(self, form: str) -> bool:
        if not form.istitle():
            lower = form.removesuffix("s").lower()
            is_common = lower in self._function_words or (self._lemma(lower) or "").islower()
            has_accents = not unicodedata.is_normalized("NFD", form)
            return is_common and len(lower) <= LONGEST_ACRONYM and not has_accents
        lower = form.lower()
        if lower in self._function_words:
            return lower in self._names if self._english else self._has_own_entry(form)
        if self._marks_nouns or not (lemma := self._lemma(lower) or "").islower():
            return False
        if not self._english:
            return self._has_own_entry(form)
        # The dictionary lacks most names that look like a plural, as `Gates`. It has `chinese`, but with no plural.
        return lower == f"{lemma}s" or (
            self._has_own_entry(form) and (lemma != lower or lower in map(self._lemma, (f"{lower}s", f"{lower}es")))
        )

    def keeping_capitals(self, offsets: np.ndarray, tokens: np.ndarray, shapes: np.ndarray) -> np.ndarray:
        """The places of the tokens that keep their capitals."""
        acronyms, capitalised = np.flatnonzero(shapes == CAPITALS), np.flatnonzero(shapes == CAPITALISED)
        before = shapes[capitalised - 1]
        inside = capitalised[(before >= LETTER) | (before == COMMA)]
        acronyms, inside = (places[self._can_matter[tokens[places]] > 0] for places in (acronyms, inside))
        ends = np.flatnonzero((shapes == END) | (shapes == COLON))
        are_acronyms = self._are_acronyms(acronyms, tokens, shapes, Sentences(acronyms, shapes, ends))
        are_names = self._are_names(inside, tokens, shapes, Sentences(inside, shapes, ends))
        names = inside[are_names]
        # A name such as "United States" may start its sentence.
        first = names[shapes[names - 1] == CAPITALISED] - 1
        first = first[(self._can_matter[tokens[first]] > 0) & (self._is_listed[tokens[first]] > 0)]
        shown = np.concatenate([acronyms[are_acronyms], names, first])
        # A title or the start of a sentence shows nothing, so there the rest of the document decides.
        is_shown = np.zeros(len(self._typed.forms), bool)
        is_shown[tokens[shown]] = True
        forms = tokens[capitalised]
        candidates = capitalised[is_shown[forms]]
        places = np.append(acronyms, candidates)
        keys, shown_keys = (np.searchsorted(offsets, at, "right") << 32 | tokens[at] for at in (places, shown))
        return places[np.isin(keys, shown_keys)]

    def _are_names(
        self, places: np.ndarray, tokens: np.ndarray, shapes: np.ndarray, sentences: Sentences
    ) -> np.ndarray:
        """Which of these capitalised words, each inside a sentence, are names."""
        before, after = shapes[places - 1], shapes[places + 1]
        in_title = (sentences.count(LOWER) == 0) & (sentences.count(CAPITALISED) >= TITLE_WORDS)
        # A heading may run into its text: "Methods Patients were".
        near_heading = (before == CAPITALS) | ((before == CAPITALISED) & (sentences.position == 1))
        near_heading |= (after == CAPITALISED) | (after == COLON)
        return (~in_title | self._marks_nouns) & ((self._is_listed[tokens[places]] > 0) | ~near_heading)

    def _are_acronyms(
        self, places: np.ndarray, tokens: np.ndarray, shapes: np.ndarray, sentences: Sentences
    ) -> np.ndarray:
        """Which of these words in capitals are acronyms.

        The others are headings, as in "AIMS: We" and "AIMS We", or stand in text that is all in capitals.
        """
        after = shapes[places + 1]
        starts_text = ((after == CAPITALISED) | (after == LETTER)) & (sentences.count(LOWER) > 0)
        is_heading = (sentences.position == 0) & ((after == COLON) | starts_text)
        is_heading &= self._is_listed[tokens[places]] == 0
        return ~is_heading & ~sentences.are_in_capitals() & ~np.isin(places, self._in_long_runs(tokens, shapes))

    def _in_long_runs(self, tokens: np.ndarray, shapes: np.ndarray) -> np.ndarray:
        """The places in runs of several words in capitals that have many letters."""
        in_capitals = shapes == CAPITALS
        pairs = np.flatnonzero(in_capitals[:-1] & in_capitals[1:])
        members = np.union1d(pairs, pairs + 1)
        runs = np.cumsum(np.diff(members, prepend=-2) > 1)
        return members[np.bincount(runs, self._letters[tokens[members]])[runs] >= ALL_CAPITALS_LETTERS]
