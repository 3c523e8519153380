"""Tokens as they were typed, with their capitals, punctuation and numbers."""

from collections.abc import Callable

import numpy as np

from lda_cluster.ingest.tokens import normalise_keeping_case

# The shapes of a form. Those from LETTER on are words, and those after CAPITALS are not in capitals.
(
    OTHER,  # any other mark, or a long number
    END,  # of a sentence or a line
    COLON,
    COMMA,
    NUMBER,  # a short whole one
    LETTER,  # a single one
    CODE,  # with a digit, a hyphen or a capital inside, as `IL-6` and `mRNA`
    CAPITALS,  # also with a plural `s`
    CAPITALISED,
    FUNCTION_WORD,  # in lower case
    LOWER,  # or in a script without capitals
) = range(11)
MARKS = dict.fromkeys(".!?\n\r", END) | {":": COLON, ",": COMMA}


class TypedForms:
    """Each form and its shape, indexed by the number that a detailed scanner gave it."""

    def __init__(self, lists: dict[str, list[str]]) -> None:
        self.function_words = frozenset(lists["function_words"])
        self.forms = [""]
        self.shapes = np.full(1, OTHER, np.uint8)

    def add(self, forms: list[str]) -> None:
        """Add the next forms that the scanner has numbered."""
        # A mark such as `™` would become letters.
        forms = [form if form.isascii() or _is_mark(form) else normalise_keeping_case(form) for form in forms]
        self.forms += forms
        self.shapes = np.append(self.shapes, np.fromiter(map(self._shape, forms), np.uint8, len(forms)))

    def _shape(self, form: str) -> int:
        if not form.isalpha():
            return MARKS.get(form, OTHER) if _is_mark(form) else NUMBER if _is_number(form) else CODE
        if len(form) == 1:
            return LETTER
        if form == form.lower():
            return FUNCTION_WORD if form in self.function_words else LOWER
        return CAPITALISED if form.istitle() else CAPITALS if form.removesuffix("s").isupper() else CODE


def _is_mark(form: str) -> bool:
    return len(form) == 1 and not form.isalnum()


def _is_number(form: str) -> bool:
    return form[:1].isnumeric() and not any(map(str.isalpha, form))


class ByForm:
    """A function from forms to numbers of at least 0, for arrays of tokens. It is called once for each form."""

    def __init__(self, forms: list[str], function: Callable[[str], int]) -> None:
        self._forms, self._function, self._values = forms, function, np.empty(0, np.int32)

    def __getitem__(self, tokens: np.ndarray) -> np.ndarray:
        if len(self._values) < len(self._forms):
            self._values = np.pad(self._values, (0, len(self._forms)), constant_values=-1)
        values = self._values.take(tokens)
        lacking = np.flatnonzero(values < 0)
        if len(lacking):
            new = list(set(tokens[lacking].tolist()))
            self._values[new] = [self._function(self._forms[token]) for token in new]
            values[lacking] = self._values[tokens[lacking]]
        return values
