# What the vector kernels share. Cython takes `vf` for a float, so its operators pass through to C unchanged.

import numpy as np

from libc.stdint cimport int32_t, int64_t, uint16_t, uint32_t, uint64_t

cdef extern from "vector.h" nogil:
    enum: LANES
    ctypedef float vf
    vf splat(float)
    float first_lane(vf)
    vf vmax(vf, vf)
    vf vabs(vf)
    vf vfloor(vf)
    uint64_t at_least(vf, vf)
    vf where_at_least(vf, vf, vf, vf)
    void store_whole(int32_t*, vf)
    vf load_counts(const int32_t*)
    float sum_lanes(vf)
    vf sum_each(const vf*)
    void transpose(vf*)
    vf power_of_two(vf)
    vf split_exponent(vf, vf*)
    uint64_t flush_denormals()
    void restore_denormals(uint64_t)
    void prefetch_far(const void*)
    int count_bits "__builtin_popcountll"(uint64_t)

cdef enum:
    # The start of the next document is fetched early. The processor notices a longer document's reads by itself.
    PREFETCHED_ENTRIES = 128

lanes = LANES  # the floats in a vector


cdef inline int64_t vectors_for(int64_t length) noexcept nogil:
    return <uint64_t>(length + LANES - 1) // LANES


cdef void* scratch(list owner, int64_t size) except NULL:
    """Zeroed, aligned bytes that live as long as `owner`."""
    owner.append(np.zeros(size + 128, np.uint8))
    cdef unsigned char[::1] memory = owner[len(owner) - 1]
    return <void*>((<size_t>&memory[0] + 63) & ~<size_t>63)


cdef struct Batch:  # the arrays of a `core.documents.Documents`
    int64_t size
    const uint64_t* keys
    const int64_t* starts
    const int64_t* stops
    const int32_t* words
    const float* counts
    const int32_t* word_rows


cdef Batch batch_of(documents) except *:
    cdef const uint64_t[::1] keys = documents.keys
    cdef const int64_t[::1] starts = documents.starts, stops = documents.stops
    cdef const int32_t[::1] words = documents.words, word_rows = documents.word_rows
    cdef const float[::1] counts = documents.counts
    return Batch(keys.shape[0], &keys[0], &starts[0], &stops[0], &words[0], &counts[0], &word_rows[0])
