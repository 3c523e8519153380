"""Many spans of bytes in one array, such as strings or the rows of a sparse matrix.

n spans are int64 `offsets` (n + 1,) and uint8 data (bytes,). Span i is `data[offsets[i]:offsets[i + 1]]`.
"""

import numpy as np

from cpython.unicode cimport PyUnicode_AsUTF8AndSize, PyUnicode_DecodeUTF8

include "mix.pxi"


def pack(list strings):
    """The offsets and data of the strings, in UTF-8."""
    cdef int64_t[::1] offsets = np.zeros(len(strings) + 1, np.int64)
    cdef Py_ssize_t i, length
    cdef const char* encoded
    for i in range(len(strings)):
        PyUnicode_AsUTF8AndSize(strings[i], &length)
        offsets[i + 1] = offsets[i] + length
    cdef uint8_t[::1] utf8 = np.empty(offsets[len(strings)], np.uint8)
    for i in range(len(strings)):
        encoded = PyUnicode_AsUTF8AndSize(strings[i], &length)
        memcpy(&utf8[offsets[i]], encoded, length)
    return offsets.base, utf8.base


def unpack(const int64_t[::1] offsets, const uint8_t[::1] utf8):
    """The strings that `pack` was given."""
    cdef int64_t i
    return [
        PyUnicode_DecodeUTF8(<const char*>&utf8[offsets[i]], offsets[i + 1] - offsets[i], NULL)
        for i in range(offsets.shape[0] - 1)
    ]


def gather(const uint8_t[::1] data, const int64_t[::1] starts, const int64_t[::1] stops):
    """The offsets and data of the spans `data[starts[i]:stops[i]]`, for `starts` and `stops` (n,)."""
    cdef int64_t i, spans = starts.shape[0]
    cdef int64_t[::1] offsets = np.zeros(spans + 1, np.int64)
    for i in range(spans):
        if not 0 <= starts[i] <= stops[i] <= data.shape[0]:
            raise IndexError(f"no span from {starts[i]} to {stops[i]}")
        offsets[i + 1] = offsets[i] + stops[i] - starts[i]
    cdef uint8_t[::1] gathered = np.empty(offsets[spans], np.uint8)
    with nogil:
        for i in range(spans):
            memcpy(&gathered[offsets[i]], &data[starts[i]], stops[i] - starts[i])
    return offsets.base, gathered.base


def hashes(const int64_t[::1] offsets, const uint8_t[::1] data):
    """A hash of each span: uint64 (n,)."""
    cdef uint64_t[::1] found = np.empty(offsets.shape[0] - 1, np.uint64)
    cdef int64_t i
    with nogil:
        for i in range(found.shape[0]):
            found[i] = hash_bytes(&data[offsets[i]], offsets[i + 1] - offsets[i])
    return found.base
