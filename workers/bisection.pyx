"""Dividing D documents into two sides that share few words. Both functions take these arrays:

offsets (D + 1,), words (entries,): document d holds `words[offsets[d]:offsets[d + 1]]`.
sides (D,): each document's side, 0 or 1.
holders (V, 2): how many documents of each side hold each word.
"""

import numpy as np

from libc.stdint cimport int32_t, int64_t, uint8_t


def move(
    const int64_t[::1] offsets,
    const int32_t[::1] words,
    const int64_t[::1] documents,
    const uint8_t[::1] sides,
    int32_t[:, ::1] holders,
    int leave,
):
    """Add `documents` (n,) to `holders` on their sides. If `leave` is 1, also subtract them from the other side."""
    cdef int64_t i, entry
    cdef int side
    with nogil:
        for i in range(documents.shape[0]):
            side = sides[documents[i]]
            for entry in range(offsets[documents[i]], offsets[documents[i] + 1]):
                holders[words[entry], side] += 1
                holders[words[entry], 1 - side] -= leave


def pulls(
    const int64_t[::1] offsets,
    const int32_t[::1] words,
    const uint8_t[::1] sides,
    const int32_t[:, ::1] holders,
    const float[::1] worth,
):
    """How much better each document fits side 1 than side 0: float32 (D,).

    worth (n,): the score of a word that 0, 1, ... other documents of a side hold. The last serves for any more.
    The result is the sum over a document's words of their score on side 1, less their score on side 0.
    """
    cdef float[::1] found = np.empty(sides.shape[0], np.float32)
    cdef int64_t document, entry
    cdef int32_t side, last = worth.shape[0] - 1
    cdef const int32_t* pair
    cdef float total
    with nogil:
        for document in range(sides.shape[0]):
            total, side = 0, sides[document]
            for entry in range(offsets[document], offsets[document + 1]):
                pair = &holders[words[entry], 0]
                total += worth[min(pair[1] - side, last)] - worth[min(pair[0] - 1 + side, last)]
            found[document] = total
    return found.base
