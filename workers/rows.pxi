# Reading and making `Rows`: sparse integer counts by word and topic.

import numpy as np

from libc.stdint cimport int32_t, int64_t, uint8_t, uint16_t, uint32_t, uint64_t

cdef struct Part:
    const int64_t* offsets
    const uint16_t* topics
    const int64_t* counts


cdef Part part_of(rows) except *:
    cdef const int64_t[::1] offsets = rows.offsets, counts = rows.counts
    cdef const uint16_t[::1] topics = rows.topics
    return Part(&offsets[0], &topics[0], &counts[0])


cdef class Output:
    """Room for a block of rows. It is sized by a bound: pages that are never written cost no memory."""

    cdef int64_t[::1] offsets, counts
    cdef uint16_t[::1] topics

    def __cinit__(self, length, capacity):
        self.offsets = np.zeros(length + 1, np.int64)
        self.topics = np.empty(capacity + 1, np.uint16)
        self.counts = np.empty(capacity + 1, np.int64)

    cdef arrays(self):
        size = self.offsets[self.offsets.shape[0] - 1]
        return self.offsets.base, self.topics.base[:size], self.counts.base[:size]
