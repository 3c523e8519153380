"""Look-ups in a dictionary of simplemma's, which the library itself takes over a second to load if it is large.

After a header, each record holds: how many bytes its form shares with the one before; the
length and bytes of the rest; how many bytes to cut from the form; and the length and bytes to add, to make the lemma.
"""

import numpy as np

from libc.stdint cimport int32_t, int64_t, uint8_t, uint32_t, uint64_t
from libc.string cimport memcmp, memcpy

include "mix.pxi"

cdef extern from *:
    void __builtin_prefetch(const void* address)

cdef enum:
    SAME_LEMMA = 254  # in place of the bytes to cut: that of the record before
    WHOLE_LEMMA = 255  # nothing of the form is kept
    LONGEST = 512  # bytes of a form or a lemma
    BLOCK = 8  # records, of which the first is held whole; a look-up decodes half of the others
    BLOCK_BITS = (1 << 20) - 1  # of a slot
    AHEAD = 16  # slots that are fetched early, or each would wait for memory

MAGIC = b"SMFC1\0"

cdef struct Word:
    int64_t length
    uint8_t[LONGEST] text

cdef struct Reader:
    const uint8_t* at
    const uint8_t* end
    Word form, lemma

cdef struct Block:  # its first form and lemma stand end to end in `firsts`
    int32_t form, lemma, end, next_record


cdef inline int64_t read_number(Reader* reader) except -1:
    """Seven bits to a byte, the lowest first."""
    cdef int64_t number = 0, shift = 0
    cdef uint8_t byte = 128
    while byte >= 128:
        if reader.at >= reader.end or shift > 21:
            raise ValueError("not a dictionary")
        byte = reader.at[0]
        number |= (byte & 127) << shift
        reader.at += 1
        shift += 7
    return number


cdef inline int read_ending(Reader* reader, Word* word, int64_t kept) except -1:
    """Put the next string after the first `kept` bytes of the word."""
    cdef int64_t i, length = read_number(reader)
    if kept < 0 or kept + length > LONGEST or length > reader.end - reader.at:
        raise ValueError("not a dictionary")
    for i in range(length):
        word.text[kept + i] = reader.at[i]
    reader.at += length
    word.length = kept + length
    return 0


cdef inline int read_record(Reader* reader) except -1:
    """Returns whether the lemma has changed."""
    read_ending(reader, &reader.form, min(reader.form.length, read_number(reader)))
    cdef int cut = reader.at[0]  # after the last byte, that which ends a `bytes`
    reader.at += 1
    if cut != SAME_LEMMA:
        set_word(&reader.lemma, reader.form.text, reader.form.length)
        read_ending(reader, &reader.lemma, 0 if cut == WHOLE_LEMMA else reader.form.length - cut)
    return cut != SAME_LEMMA


cdef inline void set_word(Word* word, const uint8_t* text, int64_t length) noexcept:
    memcpy(word.text, text, length)
    word.length = length


cdef class Dictionary:
    """From forms to lemmas. A hash table gives the block that holds a form."""

    cdef bytes data
    cdef bytearray firsts
    cdef int32_t[:, ::1] blocks  # a row for each Block
    cdef uint32_t[::1] slots  # a block's number from 1, under the highest bits of a form's hash; 0 if empty
    cdef object lemma_hashes  # sorted

    def __init__(self, bytes data):
        cdef const uint8_t* start = data
        cdef Reader reader
        reader.at, reader.end = start + len(MAGIC), start + len(data)
        reader.form.length = reader.lemma.length = 0
        cdef int64_t i, lemmas = 0, records = read_number(&reader) if data.startswith(MAGIC) else 0
        if not 0 < records < BLOCK * BLOCK_BITS:
            raise ValueError("not a dictionary")
        cdef uint64_t[::1] form_hashes = np.empty(records, np.uint64), lemma_hashes = np.empty(records, np.uint64)
        cdef Block* block
        self.data, self.firsts, self.slots = data, bytearray(), np.zeros(2 * records, np.uint32)
        self.blocks = np.empty(((records + BLOCK - 1) // BLOCK, 4), np.int32)
        for i in range(records):
            if read_record(&reader):
                lemma_hashes[lemmas] = hash_bytes(reader.lemma.text, reader.lemma.length)
                lemmas += 1
            form_hashes[i] = hash_bytes(reader.form.text, reader.form.length)
            if i % BLOCK == 0:
                block = <Block*>&self.blocks[i // BLOCK, 0]
                block.form, block.next_record = len(self.firsts), reader.at - start
                self.firsts += reader.form.text[: reader.form.length] + reader.lemma.text[: reader.lemma.length]
                block.lemma, block.end = block.form + reader.form.length, len(self.firsts)
        for i in range(records):
            __builtin_prefetch(&self.slots[self.first_slot(form_hashes[min(i + AHEAD, records - 1)])])
            self.insert(form_hashes[i], i // BLOCK)
        self.lemma_hashes = np.sort(lemma_hashes.base[:lemmas])

    cdef inline int64_t first_slot(self, uint64_t key) noexcept:
        return (key >> 32) * self.slots.shape[0] >> 32

    cdef inline int64_t next_slot(self, int64_t slot) noexcept:
        return slot + 1 if slot + 1 < self.slots.shape[0] else 0

    cdef inline void insert(self, uint64_t key, int64_t block) noexcept:
        cdef int64_t slot = self.first_slot(key)
        while self.slots[slot]:
            slot = self.next_slot(slot)
        self.slots[slot] = <uint32_t>key & ~BLOCK_BITS | block + 1

    cdef str lemma_in(self, int64_t number, const uint8_t* form, int64_t length):
        cdef const uint8_t* firsts = self.firsts
        cdef const uint8_t* start = self.data
        cdef Block* block = <Block*>&self.blocks[number, 0]
        cdef Reader reader
        reader.at, reader.end = start + block.next_record, start + len(self.data)
        set_word(&reader.form, firsts + block.form, block.lemma - block.form)
        set_word(&reader.lemma, firsts + block.lemma, block.end - block.lemma)
        for _ in range(BLOCK):
            if reader.form.length == length and memcmp(reader.form.text, form, length) == 0:
                return (<char*>reader.lemma.text)[: reader.lemma.length].decode()
            if reader.at < reader.end:
                read_record(&reader)
        return None

    def get(self, str form):
        """The form's lemma, or None if the dictionary lacks it."""
        cdef bytes utf8 = form.encode()
        cdef uint64_t key = hash_bytes(utf8, len(utf8))
        cdef int64_t slot = self.first_slot(key)
        while self.slots[slot]:
            if not (self.slots[slot] ^ <uint32_t>key) & ~BLOCK_BITS:
                lemma = self.lemma_in((self.slots[slot] & BLOCK_BITS) - 1, utf8, len(utf8))
                if lemma is not None:
                    return lemma
            slot = self.next_slot(slot)
        return None

    def forms_of(self, list lemmas):
        """A list of forms for each distinct lemma. Give the lemmas in lower case."""
        cdef const uint8_t* start = self.data
        cdef Reader reader
        reader.at, reader.end = start + len(MAGIC), start + len(self.data)
        reader.form.length = reader.lemma.length = 0
        cdef dict forms = {lemma: [] for lemma in lemmas}
        cdef list own = None
        for _ in range(read_number(&reader)):
            if read_record(&reader):
                own = forms.get((<char*>reader.lemma.text)[: reader.lemma.length].decode().lower())
            if own is not None:
                own.append((<char*>reader.form.text)[: reader.form.length].decode())
        return list(forms.values())

    def has_lemma(self, str form):
        """Whether it is the lemma of any form, by a 64-bit hash."""
        cdef bytes utf8 = form.encode()
        key = np.uint64(hash_bytes(utf8, len(utf8)))
        return bool(self.lemma_hashes[self.lemma_hashes.searchsorted(key) % len(self.lemma_hashes)] == key)
