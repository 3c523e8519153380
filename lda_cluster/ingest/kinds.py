"""Where a letter or number names a kind, and of which word: `hepatitis B`, `type 2`, `T cells`."""

import re
from collections import Counter

import numpy as np

from lda_cluster.ingest.typed_forms import (
    CAPITALISED,
    CAPITALS,
    CODE,
    COLON,
    COMMA,
    END,
    FUNCTION_WORD,
    LETTER,
    LOWER,
    NUMBER,
    OTHER,
    ByForm,
    TypedForms,
)
from lda_cluster.kernels.lemmas import Dictionary

ROMAN_NUMERALS = "II III IV VI VII VIII IX XI XII XIII XIV XV"  # larger ones are mostly acronyms
GREEK_LETTER = re.compile("[\u03b1-\u03c9]")
NO_ENGLISH_NOUN = ("al", "ic", "ive", "ous", "ly", "ar", "ary", "ant", "ent", "ble", "ed", "ing", "st", "ful", "less")
SHORTEST_NOUN = 4  # letters; shorter words beside a letter are mostly units and abbreviations
LONGEST_LIST = 5  # labels that share a word, as in `hepatitis A, B and C`

# The roles that a form can have, as bits.
HEAD, TAIL, NUMBERED, REFERENCE, UNIT, CONJUNCTION, FUNCTION = (1 << bit for bit in range(7))
NOUN, PLURAL, CAPITAL, PRONOUN, CLOSES, FULL_STOP, ATTACHES = (1 << bit for bit in range(7, 14))
LISTS = {"heads": HEAD, "tails": TAIL, "numbered": NUMBERED, "references": REFERENCE, "units": UNIT}
LISTS |= {"conjunctions": CONJUNCTION, "function_words": FUNCTION}
# A letter or number before any other mark, such as `=` or `%`, is a variable or an amount.
MARKS = dict.fromkeys(',;:!?()[]"\u201c\u201d\u00bb\n\r', CLOSES) | {".": CLOSES | FULL_STOP, "/": CLOSES | CONJUNCTION}
MARKS |= dict.fromkeys("'\u2019&", ATTACHES)


class Candidates:
    """Letters and numbers with their neighbours. Step -1 is the token before, and 0 the candidate."""

    def __init__(self, places: np.ndarray, tokens: np.ndarray, shapes: np.ndarray, roles: ByForm) -> None:
        self.shape = {step: shapes.take(places + step, mode="clip") for step in range(-2, 3)}
        self._roles = {step: roles[tokens[places + step]] for step in range(-1, 2)}

    def has(self, step: int, roles: int) -> np.ndarray:
        return self._roles[step] & roles > 0

    def are_labels(self) -> np.ndarray:
        """Which candidates are labels, rather than variables, amounts, initials or words."""
        shape, has = self.shape, self.has
        stands_alone = ((shape[1] >= NUMBER) | has(1, CLOSES)) & ~has(-1, ATTACHES)
        is_initial = has(1, FULL_STOP) & (shape[0] == LETTER)
        is_initial &= (shape[2] == LETTER) | (has(0, CAPITAL) & (shape[2] == LOWER))
        # `A` is a label inside a sentence that is not in capitals, and `a` never is.
        is_word = has(0, FUNCTION) & ~(has(0, CAPITAL) & (shape[-1] >= COMMA) & (shape[1] != CAPITALS))
        return stands_alone & ~is_initial & ~is_word & ~((shape[0] == NUMBER) & has(1, UNIT))

    def follow_noun(self, *, nouns_have_capitals: bool) -> np.ndarray:
        """Which candidates follow a common noun. Units (`37 degrees C`) and initials (`Smith J et al`) do not."""
        shape, has = self.shape, self.has
        explains_capital = (shape[-2] == END) | (shape[-2] == COLON) | nouns_have_capitals
        goes_on = ((shape[1] == FUNCTION_WORD) & ~has(1, CONJUNCTION)) | ((shape[1] == LOWER) & ~has(0, FUNCTION))
        is_common = (shape[-1] == LOWER) | ((shape[-1] == CAPITALISED) & explains_capital & goes_on)
        return has(-1, NOUN) & is_common & (shape[-2] != NUMBER) & (shape[-2] != OTHER)


class Kinds:
    def __init__(
        self, typed: TypedForms, language: str, lists: dict[str, list[str]], dictionary: Dictionary | None
    ) -> None:
        self._english, self._german, self._dictionary = language == "english", language == "german", dictionary
        self._tells_nouns = bool(typed.function_words)  # or `with` would be one
        self._listed, self._roman = MARKS.copy(), frozenset(ROMAN_NUMERALS.split())
        for name, role in LISTS.items():
            for word in lists.get(name, ()):
                self._listed[word] = self._listed.get(word, 0) | role
        self._roles = ByForm(typed.forms, self._role)
        self._is_roman = ByForm(typed.forms, self._roman.__contains__)
        self._values = ByForm(typed.forms, lambda form: int(form) if form.isdecimal() else 0)

    def _role(self, form: str) -> int:
        role = self._listed.get(form.lower(), 0)
        if len(form) == 1 or form in self._roman:
            is_capital = form.isupper() or bool(GREEK_LETTER.match(form) and not role)
            return role | CAPITAL * is_capital | PRONOUN * (self._english and form == "I")
        if not self._tells_nouns or len(form) < SHORTEST_NOUN or role & (FUNCTION | REFERENCE | UNIT):
            return role
        lower = form.lower()
        if self._english and lower.endswith(NO_ENGLISH_NOUN):
            return role
        lemma = (self._dictionary and self._dictionary.get(lower)) or lower
        return role | (NOUN if lemma == lower else PLURAL * (self._english and lower.endswith("s")))

    def find(self, offsets: np.ndarray, tokens: np.ndarray, shapes: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """The place of each letter or number that names a kind, and that of its word."""
        # Most numbers have no word beside them, and need no closer look.
        is_number = shapes == NUMBER
        is_number[1:-1] &= (shapes[:-2] >= COMMA) | (shapes[2:] == LOWER)
        places = np.flatnonzero(is_number | (shapes == LETTER) | (shapes == CAPITALS))
        places = places[(shapes[places] != CAPITALS) | (self._is_roman[tokens[places]] > 0)]
        labels = Candidates(places, tokens, shapes, self._roles)
        shape, has, is_label = labels.shape, labels.has, labels.are_labels()
        after_noun = labels.follow_noun(nouns_have_capitals=self._german)
        is_letter, is_capital = (shape[0] == LETTER) & ~has(0, PRONOUN), has(0, CAPITAL) & ~has(0, PRONOUN)
        is_amount = has(1, PLURAL) | (shape[1] == LETTER) | (shape[1] == CODE)
        before_noun = has(1, NOUN | PLURAL) & (shape[1] == LOWER) & ~has(0, FUNCTION) & ~has(-1, REFERENCE)
        # The first rule that holds gives the step to the word.
        rules = [
            (has(-1, HEAD), -1),
            (is_letter & has(1, TAIL) & (~has(0, FUNCTION) | (shape[1] == LOWER)), 1),
            (~is_letter & has(1, NUMBERED), 1),
            (is_capital & after_noun & (~has(0, FUNCTION) | self._english), -1),
            (_repeated(offsets, tokens, places, is_label & (shape[0] == NUMBER) & after_noun & ~is_amount), -1),
            (is_capital & is_letter & before_noun & self._english, 1),
        ]
        steps = np.select([holds for holds, _ in rules], [step for _, step in rules])
        places, words = places[is_label], np.where(steps != 0, places + steps, -1)[is_label]
        self._share_words(tokens, shapes, places, words)
        return places[words >= 0], words[words >= 0]

    def _share_words(self, tokens: np.ndarray, shapes: np.ndarray, places: np.ndarray, words: np.ndarray) -> None:
        """Give the word of one label to the others in its list: `hepatitis B and C`, `T and B cells`."""
        first = np.flatnonzero(np.diff(places) == 2)
        at = places[first]
        are_joined = (self._roles[tokens[at + 1]] & CONJUNCTION > 0) | (shapes[at + 1] == COMMA)
        are_capitals = self._roles[tokens[at]] & self._roles[tokens[at + 2]] & CAPITAL > 0
        # Numbers must be in a row, unlike those of "3 in group 1 and 9 in group 2".
        in_a_row = (shapes[at] == NUMBER) & (self._values[tokens[at + 2]] == self._values[tokens[at]] + 1)
        first = first[are_joined & (are_capitals | in_a_row)]
        second = first + 1
        for _ in range(LONGEST_LIST - 1):
            onwards = (words[first] >= 0) & (words[first] < places[first]) & (words[second] < 0)
            words[second[onwards]] = words[first[onwards]]
            backwards = (words[second] > places[second]) & (words[first] < 0)
            words[first[backwards]] = words[second[backwards]]


def _repeated(offsets: np.ndarray, tokens: np.ndarray, places: np.ndarray, chosen: np.ndarray) -> np.ndarray:
    """Those of the chosen places whose document has the same word before the same number more than once."""
    at = places[chosen]
    documents = np.searchsorted(offsets, at, "right")
    pairs = list(zip(documents.tolist(), tokens[at - 1].tolist(), tokens[at].tolist(), strict=True))
    uses, repeated = Counter(pairs), np.zeros(len(places), bool)
    repeated[chosen] = [uses[pair] > 1 for pair in pairs]
    return repeated
