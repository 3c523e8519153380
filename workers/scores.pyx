"""What a model is scored by: words that occur together, and the likelihood of words that it was not shown."""

import numpy as np

from libc.math cimport ceil, log
from libc.stdint cimport int32_t, int64_t, uint16_t, uint64_t
from libc.string cimport memset

cdef extern from * nogil:
    int count_bits "__builtin_popcountll"(uint64_t)

cdef enum:
    BLOCK_WORDS = 16  # 64-bit words of a bit set, so 1,024 documents at a time


def count_together(documents, const int32_t[::1] slot_of, int64_t n_slots, const int32_t[:, ::1] pairs):
    """How many of the `Documents` hold both words of each pair: int64 (P,).

    slot_of (stored word ids,): a number under `n_slots` for each word of interest, and 0 for the others.
    pairs (P, 2): the slots of each pair's words.
    """
    cdef const int64_t[::1] starts = documents.starts, stops = documents.stops
    cdef const int32_t[::1] words = documents.words
    cdef uint64_t[:, ::1] present = np.empty((n_slots, BLOCK_WORDS), np.uint64)
    cdef int64_t[::1] together = np.zeros(pairs.shape[0], np.int64)
    cdef int64_t first = 0, size, document, i, pair, total
    cdef int32_t slot
    cdef uint64_t both
    with nogil:
        while first < starts.shape[0]:
            size = min(64 * BLOCK_WORDS, starts.shape[0] - first)
            memset(&present[0, 0], 0, n_slots * BLOCK_WORDS * sizeof(uint64_t))
            for document in range(size):
                for i in range(starts[first + document], stops[first + document]):
                    slot = slot_of[words[i]]
                    present[slot, document >> 6] |= <uint64_t>1 << (document & 63)
            for pair in range(pairs.shape[0]):
                total = 0
                for i in range(BLOCK_WORDS):
                    both = present[pairs[pair, 0], i] & present[pairs[pair, 1], i]
                    if both:
                        total += count_bits(both)
                together[pair] += total
            first += size
    return together.base


def hide_half(const int64_t[::1] offsets, const float[::1] counts, const uint64_t[::1] seeds):
    """Hide a random half of each of D documents' tokens, rounded up, by selection sampling (Knuth's Algorithm S).

    offsets (D + 1,), counts (entries,): the documents. A count c stands for ceil(c) tokens of equal weight.
    seeds (D,): each document's random seed.
    Returns the hidden part of each count: float32 (entries,).
    """
    cdef float[::1] hidden = np.zeros(counts.shape[0], np.float32)
    cdef int64_t document, i, token, tokens, left, wanted, taken
    cdef uint64_t state
    with nogil:
        for document in range(seeds.shape[0]):
            state, left = seeds[document], 0
            for i in range(offsets[document], offsets[document + 1]):
                left += <int64_t>ceil(counts[i])
            wanted = (left + 1) // 2
            for i in range(offsets[document], offsets[document + 1]):
                tokens, taken = <int64_t>ceil(counts[i]), 0
                for token in range(tokens):
                    state = state * 6364136223846793005ULL + 1442695040888963407ULL  # Knuth's MMIX generator
                    taken += (state >> 11) / 9007199254740992.0 * left < wanted - taken
                    left -= 1
                wanted -= taken
                if taken:
                    hidden[i] = <double>counts[i] * taken / tokens
    return hidden.base


def log_likelihoods(
    const int64_t[::1] offsets, const int32_t[::1] words, const float[::1] counts, const double[:, ::1] weights, model
):
    """The log-probability of each of D documents' words, `counts @ log(Φ[words] @ θ)`: float64 (D,).

    offsets (D + 1,), words (entries,), counts (entries,): the documents, whose words are the model's rows.
    weights (D, K): θ divided by each topic's n_k + Vη, which is `theta * model.inverse_mass()`.
    model: a `Model` that has its rows.
    """
    cdef const int64_t[::1] row_offsets = model.rows.offsets, row_counts = model.rows.counts
    cdef const uint16_t[::1] topics = model.rows.topics
    cdef double[::1] result = np.zeros(weights.shape[0])
    cdef double unit = model.unit, eta = model.eta, smoothing, mass
    cdef int64_t document, i, j
    with nogil:
        for document in range(weights.shape[0]):
            smoothing = 0
            for j in range(weights.shape[1]):
                smoothing += eta * weights[document, j]
            for i in range(offsets[document], offsets[document + 1]):
                if counts[i] > 0:
                    mass = 0
                    for j in range(row_offsets[words[i]], row_offsets[words[i] + 1]):
                        mass += row_counts[j] * weights[document, topics[j]]
                    result[document] += counts[i] * log(mass * unit + smoothing)
    return result.base
