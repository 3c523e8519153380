"""From tokens as they were typed to the forms of words, by what stands around them in their document."""

from functools import cache
from itertools import compress, islice

import numpy as np

from lda_cluster.ingest.capitals import Capitals
from lda_cluster.ingest.kinds import Kinds
from lda_cluster.ingest.tokens import KIND_JOINER
from lda_cluster.ingest.typed_forms import CAPITALS, LETTER, ByForm, TypedForms
from lda_cluster.kernels.lemmas import Dictionary
from lda_cluster.kernels.tokens import look_up, renumber


class Context:
    """A form is in lower case, unless its capitals tell it from another word."""

    def __init__(
        self, language: str, lists: dict[str, list[str]], dictionary: Dictionary | None, *, joins_plurals: bool
    ) -> None:
        self._typed, self._joins_plurals = TypedForms(lists), joins_plurals
        self._capitals = Capitals(self._typed, language, lists, dictionary)
        self._kinds = Kinds(self._typed, language, lists, dictionary)
        self._ids, self._forms = {"": 0}, [""]  # ids depend on how the input is batched
        self._plain = np.zeros(1, np.int32)  # the id, by typed form
        self._kept = ByForm(self._typed.forms, lambda form: self._ids_of([self._singular(form)])[0])
        self._joined = cache(self._join)
        self._numbers, self._numbered = np.zeros(1, np.int32), 1  # by id, in order of first appearance; else -1

    def resolve(
        self, offsets: np.ndarray, tokens: np.ndarray, new: list[str]
    ) -> tuple[np.ndarray, np.ndarray, list[str]]:
        """Turn a detailed scanner's tokens into those that a plain scanner gives, with breaks for punctuation."""
        self._add(new)
        shapes, ids = look_up(tokens, self._typed.shapes, self._plain)
        labels, words = self._kinds.find(offsets, tokens, shapes)
        parts = ids[words].tolist(), tokens[labels].tolist(), (labels < words).tolist()
        joined = list(map(self._joined, *parts, strict=True))
        kept = self._capitals.keeping_capitals(offsets, tokens, shapes)
        ids[kept] = self._kept[tokens[kept]]
        ids[words], ids[labels] = -1, joined
        self._numbers = np.pad(self._numbers, (0, len(self._forms) - len(self._numbers)), constant_values=-1)
        offsets, numbers, new_ids = renumber(offsets, ids, self._numbers, self._numbered)
        self._numbered += len(new_ids)
        return offsets, numbers, [self._forms[id_] for id_ in new_ids.tolist()]

    def _add(self, new: list[str]) -> None:
        typed, known = self._typed, len(self._typed.forms)
        typed.add(new)
        forms, shapes = typed.forms[known:], typed.shapes[known:]
        for index in np.flatnonzero(shapes == CAPITALS).tolist():
            if not forms[index].isupper():
                forms[index] = self._singular(forms[index])
        ids = np.zeros(len(forms), np.int32)
        ids[shapes >= LETTER] = self._ids_of(self._capitals.plain(list(compress(forms, (shapes >= LETTER).tolist()))))
        self._plain = np.append(self._plain, ids)

    def _ids_of(self, forms: list[str]) -> list[int]:
        known = self._ids
        ids = [known.setdefault(form, len(known)) for form in forms]
        self._forms += reversed(list(islice(reversed(known), len(known) - len(self._forms))))
        return ids

    def _singular(self, form: str) -> str:
        """Only its capitals show that `RCTs` is a plural."""
        return form[:-1] if self._joins_plurals and form.endswith("s") and not form.istitle() else form

    def _join(self, word: int, label: int, label_leads: bool) -> int:
        parts = [self._forms[word], self._typed.forms[label].lower()]
        return self._ids_of([KIND_JOINER.join(parts[::-1] if label_leads else parts)])[0]
