"""Numbers for the files of an input, and for the records that have no id."""

from lda_cluster.core.texts import Texts
from lda_cluster.ingest.batch import Place
from lda_cluster.ingest.scanning import pack


class Numbering:
    """It must be given every batch, in order, because the numbers run on from one batch to the next."""

    def __init__(self) -> None:
        self.file = -1  # of the last batch
        self._place: Place | None = None
        self._next, self._named = 0, False

    def filled(self, ids: Texts, place: Place) -> Texts:
        if place != self._place:
            self.file, self._place = self.file + 1, place
            self._next, self._named = int(place.label is not None), False
        first, self._next = self._next, self._next + len(ids)
        self._named = self._named or bool(len(ids.utf8))
        if (ids.offsets[1:] > ids.offsets[:-1]).all():
            return ids
        # Among real ids, a bare number could be taken for one of them.
        start = f"{place.label}:" if place.label else "row " if self._named else ""
        return pack([id_ or f"{start}{number}" for number, id_ in enumerate(ids.tolist(), first)])
