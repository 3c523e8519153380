"""The lines of MALLET's state file, of which there is one for every token."""

import numpy as np

from libc.string cimport memchr, memcmp

include "mix.pxi"

cdef enum:
    MOST_DIGITS = 15  # more than any id has, and too few to overflow


cdef inline int64_t number_between(const uint8_t* start, const uint8_t* stop) noexcept nogil:
    """-1 if it is not one."""
    cdef int64_t value = 0
    if not 0 < stop - start <= MOST_DIGITS:
        return -1
    while start < stop:
        if not c'0' <= start[0] <= c'9':
            return -1
        value = 10 * value + start[0] - c'0'
        start += 1
    return value


cdef inline const uint8_t* next_space(const uint8_t* at, const uint8_t* end) noexcept nogil:
    """After `at`, or else `end`."""
    at += at < end
    while at < end and at[0] != c' ':
        at += 1
    return at


cdef inline const uint8_t* previous_space(const uint8_t* at, const uint8_t* start) noexcept nogil:
    """Before `at`, or else `start`."""
    at -= at > start
    while at > start and at[0] != c' ':
        at -= 1
    return at


def parse_state(bytes block, int64_t lines):
    """Parse a block of `lines` lines `doc source pos typeindex type topic`, each of which ends with a newline.

    For the n lines that are not blank, it returns int64 fields (5, n) and the uint64 hashes (n,) of their types. The
    fields are doc, typeindex, topic, and where the type starts and stops in the block. A field that is missing or
    malformed gives -1 in one of the first three.
    """
    cdef int64_t[:, ::1] fields = np.empty((5, lines), np.int64)
    cdef uint64_t[::1] hashes = np.empty(lines, np.uint64)
    cdef const uint8_t* first = block
    cdef const uint8_t* last = first + len(block)
    cdef const uint8_t* start = first
    cdef const uint8_t* newline
    cdef const uint8_t* end
    # The spaces before these fields.
    cdef const uint8_t* source
    cdef const uint8_t* id_
    cdef const uint8_t* word
    cdef const uint8_t* topic
    cdef int64_t filled = 0
    with nogil:
        while filled < lines and (newline := <const uint8_t*>memchr(start, c'\n', last - start)):
            end = newline
            while end > start and (end - 1)[0] == c' ':
                end -= 1
            if end > start:
                source, topic = next_space(start, end), previous_space(end, start)
                # Nothing is quoted. Further spaces are in the source, if there is one, and otherwise in the type.
                if end - source > 4 and memcmp(source, b" NA ", 4) == 0:
                    id_ = next_space(source + 3, end)
                    word = next_space(id_, end)
                else:
                    word = previous_space(topic, start)
                    id_ = previous_space(word, start)
                fields[0, filled] = number_between(start, source) if source < id_ and word < topic else -1
                fields[1, filled] = number_between(id_ + 1, word)
                fields[2, filled] = number_between(topic + 1, end)
                fields[3, filled], fields[4, filled] = word + 1 - first, topic - first
                hashes[filled] = hash_bytes(word + 1, max(0, topic - word - 1))
                filled += 1
            start = newline + 1
    return fields.base[:, :filled], hashes.base[:filled]
