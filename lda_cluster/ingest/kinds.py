"""Where a letter or number names a kind, and of which word: `hepatitis B`, `type 2`, `T cells`."""

import re
from collections import Counter

import numpy as np

from lda_cluster.ingest.typed_forms import (
    CAPITALISED,
    CAPITALS,
    CODE,
    COMMA,
    FUNCTION_WORD,
    LETTER,
    LOWER,
    NUMBER,
    OTHER,
    ByForm,
    TypedForms,
)
from lda_cluster.kernels.lemmas import Dictionary

ROMAN_NUMERAL = re.compile(r"(?:I[IVX]|III|VI{1,3}|XI{1,3}|XIV|XV)")
GREEK_LETTER = re.compile("[\u03b1-\u03c9]")
ENGLISH_ADJECTIVE = re.compile(r"(?:al|ic|ive|ous|ly|ar|ary|[ae]nt|[ai]ble|ed|ing|est|ful|less)$")
SHORTEST_NOUN = 4  # letters; shorter words beside a letter are mostly units and abbreviations
CLOSING_MARKS = '.,;:!?()[]/"\u201c\u201d\u00bb\n\r'  # any other, such as `=`, `%` or an apostrophe, belongs to the label
LONGEST_LIST = 5  # labels that share a word, as in `hepatitis A, B and C`


class Role:
    """What a form can be, as bits. The first are the lists of `kind_words`."""

    HEAD, TAIL, NUMBERED, REFERENCE, UNIT, CONJUNCTION = (1 << bit for bit in range(6))
    NOUN, PLURAL, FUNCTION, CLOSES, FULL_STOP, APOSTROPHE, CAPITAL, ROMAN, PRONOUN = (1 << bit for bit in range(6, 15))


LISTS = {
    "heads": Role.HEAD,
    "tails": Role.TAIL,
    "numbered": Role.NUMBERED,
    "references": Role.REFERENCE,
    "units": Role.UNIT,
    "conjunctions": Role.CONJUNCTION,
}
MARKS = dict.fromkeys(CLOSING_MARKS, Role.CLOSES) | dict.fromkeys("'\u2019&", Role.APOSTROPHE)
MARKS |= {".": Role.CLOSES | Role.FULL_STOP, "/": Role.CLOSES | Role.CONJUNCTION}


class Kinds:
    def __init__(
        self,
        typed: TypedForms,
        language: str,
        function_words: frozenset[str],
        kind_words: dict[str, list[str]],
        dictionary: Dictionary | None,
    ) -> None:
        self._english, self._dictionary = language == "english", dictionary
        self._listed = MARKS | dict.fromkeys(function_words, Role.FUNCTION)
        for name, words in kind_words.items():
            for word in words:
                self._listed[word] = self._listed.get(word, 0) | LISTS[name]
        self._roles = ByForm(typed.forms, self._role)
        self._values = ByForm(typed.forms, lambda form: int(form) if form.isdecimal() else 0)

    def _role(self, form: str) -> int:
        lower = form.lower()
        role = self._listed.get(lower, 0)
        if len(form) == 1:
            role |= Role.CAPITAL * (form.isupper() or bool(GREEK_LETTER.match(form) and not role))
            return role | Role.PRONOUN * (self._english and form == "I")
        if ROMAN_NUMERAL.fullmatch(form):
            return role | Role.ROMAN | Role.CAPITAL
        if len(form) < SHORTEST_NOUN or role & (Role.FUNCTION | Role.REFERENCE | Role.UNIT):
            return role
        lemma = (self._dictionary and self._dictionary.get(lower)) or lower
        if not self._english:
            return role | Role.NOUN * (lemma == lower)
        if ENGLISH_ADJECTIVE.search(lower):
            return role
        return role | (Role.NOUN if lemma == lower else Role.PLURAL * lower.endswith("s"))

    def find(self, offsets: np.ndarray, tokens: np.ndarray, shapes: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """The place of each letter or number that names a kind, and that of its word."""
        places = np.flatnonzero((shapes == NUMBER) | (shapes == LETTER) | (shapes == CAPITALS))
        places = places[(shapes[places] != CAPITALS) | (self._roles[tokens[places]] & Role.ROMAN > 0)]
        shape = {step: shapes.take(places + step, mode="clip") for step in range(-2, 3)}
        roles = {step: self._roles[tokens[places + step]] for step in range(-1, 2)}

        def has(step: int, role: int) -> np.ndarray:
            return roles[step] & role > 0

        is_number, is_capital = shape[0] == NUMBER, has(0, Role.CAPITAL)
        is_initial = is_capital & has(1, Role.FULL_STOP) & ((shape[2] == LOWER) | (shape[2] == LETTER))
        stands_alone = ((shape[1] >= NUMBER) | has(1, Role.CLOSES)) & ~has(-1, Role.APOSTROPHE)
        # `A` is a label after a word, but `a` never is.
        may_be_word = has(0, Role.FUNCTION) & ~(is_capital & (shape[-1] >= COMMA) & (shape[1] != CAPITALS))
        is_label = stands_alone & ~is_initial & ~may_be_word & ~(is_number & has(1, Role.UNIT))
        is_letter = is_label & (shape[0] == LETTER) & ~has(0, Role.PRONOUN)
        # Beside a word that no list has, only a capital is taken. After a name it would be an initial.
        is_plain = is_label & is_capital & ~has(0, Role.PRONOUN)
        after_noun = has(-1, Role.NOUN) & (shape[-2] != NUMBER) & (shape[-2] != OTHER)
        after_noun &= np.where(
            has(0, Role.FUNCTION),
            (shape[-1] == LOWER) & self._english,
            (shape[-1] == LOWER) | ((shape[-1] == CAPITALISED) & (shape[1] >= FUNCTION_WORD)),
        )
        before_noun = has(1, Role.NOUN | Role.PLURAL) & (shape[1] == LOWER) & ~has(0, Role.FUNCTION) & self._english
        is_amount = has(1, Role.PLURAL | Role.UNIT) | (shape[1] == LETTER) | (shape[1] == CODE)
        rules = [
            (is_label & has(-1, Role.HEAD), -1),
            (is_letter & has(1, Role.TAIL) & ~(has(0, Role.FUNCTION) & (shape[1] != LOWER)), 1),
            (is_label & ~is_letter & has(1, Role.NUMBERED), 1),
            (is_plain & after_noun, -1),
            (_repeated(offsets, tokens, places, is_label & is_number & after_noun & ~is_amount), -1),
            (is_plain & is_letter & before_noun & ~has(-1, Role.REFERENCE), 1),
        ]
        steps = np.select(*zip(*rules, strict=True), 0)
        words = np.where(steps != 0, places + steps, -1)
        self._share_words(tokens, shapes, places[is_label], words := words[is_label])
        return places[is_label][words >= 0], words[words >= 0]

    def _share_words(self, tokens: np.ndarray, shapes: np.ndarray, places: np.ndarray, words: np.ndarray) -> None:
        """Give the word of one label to the others in its list: `hepatitis B and C`, `T and B cells`."""
        first = np.flatnonzero(np.diff(places) == 2)
        at, second = places[first], first + 1
        has_conjunction = self._roles[tokens[at + 1]] & Role.CONJUNCTION > 0
        # Numbers must be in a row, unlike those of "3 in group 1 and 9 in group 2".
        in_a_row = self._values[tokens[at + 2]] == self._values[tokens[at]] + 1
        are_capitals = self._roles[tokens[at]] & self._roles[tokens[at + 2]] & Role.CAPITAL > 0
        listed = (has_conjunction | (shapes[at + 1] == COMMA)) & (in_a_row | are_capitals)
        first, second, at = first[listed], second[listed], at[listed]
        for _ in range(LONGEST_LIST - 1):
            onwards = (words[first] >= 0) & (words[first] < at) & (words[second] < 0)
            words[second[onwards]] = words[first[onwards]]
            backwards = (words[second] > at + 2) & (words[first] < 0)
            words[first[backwards]] = words[second[backwards]]


def _repeated(offsets: np.ndarray, tokens: np.ndarray, places: np.ndarray, chosen: np.ndarray) -> np.ndarray:
    """Those of the chosen places whose document has the same word before the same number more than once."""
    at = places[chosen]
    pairs = list(zip(*(part.tolist() for part in (offsets.searchsorted(at, "right"), tokens[at - 1], tokens[at]))))
    uses, repeated = Counter(pairs), np.zeros(len(places), bool)
    repeated[chosen] = [uses[pair] > 1 for pair in pairs]
    return repeated
