"""A dictionary of simplemma's as a hash table. The library itself takes over a second to load a large one.

After a header, each record holds: how many bytes its form shares with the one before; the length of the rest; the
rest; how many bytes to cut from the form; and the length and bytes of what to add, to make the lemma.
"""

import numpy as np

from libc.stdint cimport int32_t, int64_t, uint8_t, uint64_t
from libc.string cimport memcpy

include "mix.pxi"

cdef enum:
    SAME_LEMMA = 254  # in place of the bytes to cut: that of the record before
    WHOLE_LEMMA = 255  # nothing of the form is kept
    LONGEST = 1024  # bytes of a form or a lemma

MAGIC = b"SMFC1\0"


cdef int64_t read_number(bytes data, int64_t* at) except -1:
    """Seven bits to a byte, the lowest first."""
    cdef int64_t number = 0, shift = 0
    cdef uint8_t byte = 128
    while byte >= 128:
        if at[0] >= len(data) or shift > 21:
            raise ValueError("not a dictionary")
        byte = (<const uint8_t*>data)[at[0]]
        number |= (byte & 127) << shift
        at[0] += 1
        shift += 7
    return number


cdef int64_t read_ending(bytes data, int64_t* at, uint8_t* word, int64_t kept) except -1:
    """Write the next string after the first `kept` bytes of `word`. Returns the new length."""
    cdef int64_t length = read_number(data, at)
    if kept < 0 or kept + length > LONGEST or at[0] + length > len(data):
        raise ValueError("not a dictionary")
    memcpy(word + kept, <const uint8_t*>data + at[0], length)
    at[0] += length
    return kept + length


cdef class Dictionary:
    """From forms to lemmas. Forms are compared by a 64-bit hash."""

    cdef uint64_t[::1] hashes  # by slot; 0 for an empty one
    cdef int32_t[::1] lemma_of  # by slot
    cdef uint8_t[::1] is_lemma  # by slot
    cdef int32_t[::1] ends  # of the lemmas, numbered from 1, in `spelled`
    cdef bytearray spelled

    def __init__(self, bytes data):
        if not data.startswith(MAGIC):
            raise ValueError("not a dictionary")
        cdef int64_t at = len(MAGIC), records = read_number(data, &at), lemmas = 0, length = 0, size, cut, i
        cdef uint8_t[LONGEST] form, lemma
        cdef uint64_t[::1] keys = np.empty(records, np.uint64)
        cdef int32_t[::1] values = np.empty(records, np.int32)
        self.ends, self.spelled = np.zeros(records + 1, np.int32), bytearray()
        for i in range(records):
            length = read_ending(data, &at, form, min(length, read_number(data, &at)))
            cut = data[at] if at < len(data) else 0
            at += 1
            if cut != SAME_LEMMA:
                memcpy(lemma, form, length)
                size = read_ending(data, &at, lemma, 0 if cut == WHOLE_LEMMA else length - cut)
                self.spelled += lemma[:size]
                lemmas += 1
                self.ends[lemmas] = len(self.spelled)
            keys[i], values[i] = hash_bytes(form, length) | 1, lemmas
        self.fill(keys, values, lemmas)

    cdef fill(self, uint64_t[::1] keys, int32_t[::1] values, int64_t lemmas):
        cdef int64_t i, slot, slots = keys.shape[0] * 3 // 2 + 1
        cdef const uint8_t* spelled = self.spelled
        self.hashes, self.lemma_of = np.zeros(slots, np.uint64), np.zeros(slots, np.int32)
        self.is_lemma = np.zeros(slots, np.uint8)
        for i in range(keys.shape[0]):
            slot = self.slot_of(keys[i])
            self.hashes[slot], self.lemma_of[slot] = keys[i], values[i]
        for i in range(lemmas):
            slot = self.find(spelled + self.ends[i], self.ends[i + 1] - self.ends[i])
            self.is_lemma[slot] = self.hashes[slot] != 0

    cdef inline int64_t slot_of(self, uint64_t key) noexcept:
        cdef int64_t slot = (key >> 32) * self.hashes.shape[0] >> 32
        while self.hashes[slot] and self.hashes[slot] != key:
            slot = slot + 1 if slot + 1 < self.hashes.shape[0] else 0
        return slot

    cdef inline int64_t find(self, const uint8_t* form, int64_t length) noexcept:
        return self.slot_of(hash_bytes(form, length) | 1)

    cdef str lemma_in(self, int64_t slot):
        cdef int32_t lemma = self.lemma_of[slot]
        cdef const char* spelled = self.spelled
        return spelled[self.ends[lemma - 1] : self.ends[lemma]].decode() if lemma else None

    def get(self, str form):
        """Its lemma, or None."""
        cdef bytes utf8 = form.encode()
        return self.lemma_in(self.find(utf8, len(utf8)))

    def has_lemma(self, str form):
        """Whether it is the lemma of any form."""
        cdef bytes utf8 = form.encode()
        return bool(self.is_lemma[self.find(utf8, len(utf8))])
