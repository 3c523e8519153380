"""From tokens as they were typed to the forms of words, by what stands around them in their document."""

import numpy as np

from lda_cluster.ingest.capitals import Capitals
from lda_cluster.ingest.kinds import Kinds
from lda_cluster.ingest.tokens import KIND_JOINER
from lda_cluster.ingest.typed_forms import CAPITALS, LETTER, ByForm, TypedForms
from lda_cluster.kernels.lemmas import Dictionary


class Context:
    """A form is in lower case, unless its capitals tell it from another word."""

    def __init__(
        self, language: str, lists: dict[str, list[str]], dictionary: Dictionary | None, *, joins_plurals: bool
    ) -> None:
        lists = dict(lists)
        function_words, names = frozenset(lists.pop("function_words")), lists.pop("names")
        self._typed, self._joins_plurals = TypedForms(function_words), joins_plurals
        self._capitals = Capitals(self._typed, language, function_words, names, dictionary)
        self._kinds = Kinds(self._typed, language, function_words, lists, dictionary)
        self._ids = {"": 0}  # in no particular order
        self._forms = [""]  # by id
        self._plain = np.zeros(1, np.int32)  # the id, by typed form
        self._kept = ByForm(self._typed.forms, lambda form: self._id(self._singular(form)))
        self._numbers, self._numbered = np.zeros(1, np.int32), 1  # by id, in order of first appearance; else -1

    def _id(self, form: str) -> int:
        id_ = self._ids.setdefault(form, len(self._forms))
        if id_ == len(self._forms):
            self._forms.append(form)
        return id_

    def _singular(self, form: str) -> str:
        """Only its capitals show that `RCTs` is a plural."""
        return form[:-1] if self._joins_plurals and form.endswith("s") and not form.istitle() else form

    def _add(self, new: list[str]) -> None:
        typed, known, plain = self._typed, len(self._typed.forms), self._capitals.plain
        typed.add(new)
        ids = [
            0 if shape < LETTER else self._id(plain(self._singular(form) if shape == CAPITALS else form))
            for form, shape in zip(typed.forms[known:], typed.shapes[known:].tolist(), strict=True)
        ]
        self._plain = np.append(self._plain, np.array(ids, np.int32))

    def resolve(
        self, offsets: np.ndarray, tokens: np.ndarray, new: list[str]
    ) -> tuple[np.ndarray, np.ndarray, list[str]]:
        """From what a detailed scanner gives to what a plain one does, with breaks."""
        self._add(new)
        shapes, ids = self._typed.shapes.take(tokens), self._plain.take(tokens)
        labels, words = self._kinds.find(offsets, tokens, shapes)
        joined = list(map(self._joined, ids[words].tolist(), tokens[labels].tolist(), (labels < words).tolist()))
        kept = self._capitals.telling(offsets, tokens, shapes)
        ids[kept] = self._kept[tokens[kept]]
        ids[labels] = joined
        words = np.unique(words)
        return offsets - np.searchsorted(words, offsets), *self._in_order(np.delete(ids, words))

    def _joined(self, word: int, label: int, label_leads: bool) -> int:
        parts = [self._forms[word], self._typed.forms[label].lower()]
        return self._id(KIND_JOINER.join(parts[::-1] if label_leads else parts))

    def _in_order(self, ids: np.ndarray) -> tuple[np.ndarray, list[str]]:
        """Numbers by first appearance, which do not depend on how the input was batched; and the new forms."""
        self._numbers = np.pad(self._numbers, (0, len(self._forms) - len(self._numbers)), constant_values=-1)
        numbers = self._numbers.take(ids)
        lacking = np.flatnonzero(numbers < 0)
        new = list(dict.fromkeys(ids[lacking].tolist()))
        self._numbers[new] = np.arange(self._numbered, self._numbered + len(new))
        self._numbered += len(new)
        numbers[lacking] = self._numbers[ids[lacking]]
        return numbers, [self._forms[id_] for id_ in new]
