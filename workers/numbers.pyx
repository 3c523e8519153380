"""Lines of numbers, as the bag-of-words formats hold them."""

import numpy as np

from libc.stdint cimport int64_t
from libc.stdlib cimport strtod

cdef enum:
    MOST_DIGITS = 15  # A whole number of this length is exact in a double. Longer ones are left to `strtod`.


cdef inline bint is_blank(char character) noexcept nogil:
    return character == c' ' or character == c'\t'


def parse_lines(bytes block, int64_t lines, bint pairs):
    """The numbers on each line of the block, as int64 offsets (lines + 1,) and float64 values (numbers,).

    Each of the lines ends with a newline. With `pairs`, all that follows a line's first number must be `a:b`.
    There are fewer offsets than `lines + 1` if a line is malformed: they stop before it.
    """
    cdef int64_t[::1] offsets = np.zeros(lines + 1, np.int64)
    cdef double[::1] values = np.empty(len(block) // 2 + 1, np.float64)
    cdef char* at = block
    cdef char* start
    cdef int64_t line = 0, filled = 0, whole
    with nogil:
        while line < lines:
            while is_blank(at[0]):
                at += 1
            if at[0] == c'\n':
                line += 1
                offsets[line] = filled
                at += 1
                continue
            start, whole = at, 0
            while c'0' <= at[0] <= c'9' and at - start < MOST_DIGITS:
                whole = 10 * whole + at[0] - c'0'
                at += 1
            values[filled] = whole
            if at[0] > c' ' and at[0] != c':':
                values[filled] = strtod(start, &at)
            if at == start:
                break
            if pairs and (filled - offsets[line]) & 1:
                if at[0] != c':' or at[1] <= c' ':
                    break
                at += 1
            elif not (is_blank(at[0]) or at[0] == c'\n'):
                break
            filled += 1
    return offsets.base[: line + 1], values.base[: offsets[line]]
