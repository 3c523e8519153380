"""Moves part of a common word's counts towards the topics that already hold most of it."""

include "rows.pxi"

# A word that would move less than this share of `strength` is left as it is. Nearly all words are.
cdef double LEAST_COMMONNESS = 0.1


def sharpen(rows, double strength, double common_count):
    """New counts, int64 (entries,), for the cells of `rows` (V, K).

    Each row `n` keeps its sum, but for rounding, and becomes

        (1 - e) * n + e * n**2 * n.sum() / (n**2).sum(),    with e = strength * n.sum() / (n.sum() + common_count).

    `common_count` is the count at which a word gets half of `strength`. That is under 1/2, so no count becomes 0.
    """
    cdef Part source = part_of(rows)
    cdef int64_t[::1] counts = rows.counts.copy()
    cdef int64_t row, i, start, end, total, length = len(rows)
    cdef double commonness, squares, kept, slope
    with nogil:
        for row in range(length):
            start, end, total, squares = source.offsets[row], source.offsets[row + 1], 0, 0
            for i in range(start, end):
                total += counts[i]
            if total <= LEAST_COMMONNESS * (total + common_count):
                continue
            for i in range(start, end):
                squares += <double>counts[i] * counts[i]
            commonness = total / (total + common_count)
            kept, slope = 1 - strength * commonness, strength * commonness * total / squares
            for i in range(start, end):
                counts[i] = <int64_t>(counts[i] * (kept + slope * counts[i]) + 0.5)
    return counts.base
