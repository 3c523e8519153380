"""Text to tokens, and tokens to bags of words. The rules of a token are in docs/input.md.

D is the number of texts, N of their tokens, and F of distinct tokens, which are called forms. Text d has the part of an
array from `offsets[d]` to `offsets[d + 1]`, for int64 `offsets` (D + 1,).
"""

import numpy as np

from cpython.unicode cimport PyUnicode_DecodeUTF8
from libc.stdint cimport int32_t, int64_t, uint8_t, uint64_t
from libc.stdlib cimport calloc, free, malloc, realloc
from libc.string cimport memcmp, memcpy, memset
from posix.strings cimport strncasecmp

include "mix.pxi"

cdef extern from "Python.h":
    bint Py_UNICODE_ISALPHA(Py_UCS4 character) nogil

cpdef enum:  # classes of character
    BREAK = 0
    SPACE = 1
    HYPHEN = 2
    DIGIT = 4
    LETTER = 8
    LONGEST_TOKEN = 200  # bytes

cdef enum:
    PADDING = 16  # bytes after a text, since a token's first 16 are read whatever its length
    # A scanner starts with room for so many slots (a power of two) and bytes of forms, and doubles each as needed.
    FIRST_SLOTS = 1024
    FIRST_BYTES = 4096
    LONGEST_NUMBER = 3  # bytes; a longer one is a year or an amount, and names no kind

cdef struct Slot:
    uint64_t head, tail  # the first 16 bytes, which settle nearly every comparison
    int32_t length, form

cdef struct Run:  # of letters and digits
    const uint8_t* end
    int classes, characters


cdef inline int classify(const uint8_t* at, const uint8_t* classes, int* width) noexcept nogil:
    if at[0] < 0x80:
        width[0] = 1
        return classes[at[0]]
    if at[0] < 0xE0:
        width[0] = 2
        return classes[(at[0] & 31) << 6 | at[1] & 63]
    if at[0] < 0xF0:
        width[0] = 3
        return classes[(at[0] & 15) << 12 | (at[1] & 63) << 6 | at[2] & 63]
    width[0] = 4
    if Py_UNICODE_ISALPHA((at[0] & 7) << 18 | (at[1] & 63) << 12 | (at[2] & 63) << 6 | at[3] & 63):
        return LETTER
    return classes[0xFFFD]  # as any other symbol


cdef inline Run read_run(const uint8_t* at, const uint8_t* classes) noexcept nogil:
    cdef Run run = Run(at, 0, 0)
    cdef int width, found = classify(at, classes, &width)
    while found >= DIGIT:
        run.classes |= found
        run.characters += 1
        run.end += width
        found = classify(run.end, classes, &width)
    return run


cdef inline bint starts_address(const uint8_t* at) noexcept nogil:
    cdef const char* text = <const char*>at
    if at[0] | 32 == c'w':
        return strncasecmp(text, b"www.", 4) == 0
    return at[0] | 32 == c'h' and (strncasecmp(text, b"http://", 7) == 0 or strncasecmp(text, b"https://", 8) == 0)


cdef inline bint ends_number(const uint8_t* at, const uint8_t* classes) noexcept nogil:
    """False after the `10` of `10.5`, `10:30` and `10-day`."""
    cdef int width, found = classify(at, classes, &width)
    return found == SPACE or (found == BREAK and classify(at + width, classes, &width) != DIGIT)


cdef class Scanner:
    """Numbers each distinct token (a form) from 1, in order of first appearance. Form 0 is a break in the text.

    `classes` gives the class of each character below U+10000. With `verbatim`, case and web addresses are left alone.
    With `detailed`, case is kept, punctuation marks and short whole numbers are tokens too, and each text stands
    between two line ends.
    """

    cdef const uint8_t[::1] classes
    cdef bint verbatim, detailed
    cdef Slot* slots
    cdef uint64_t mask
    cdef uint8_t* spelled  # every form, end to end
    cdef int64_t* ends
    cdef int64_t forms, room

    def __cinit__(self, classes, verbatim, detailed):
        self.classes, self.verbatim, self.detailed = classes, verbatim, detailed
        self.mask, self.forms, self.room = FIRST_SLOTS - 1, 1, FIRST_BYTES
        self.slots = <Slot*>calloc(self.mask + 1, sizeof(Slot))
        self.ends = <int64_t*>calloc(self.mask + 1, sizeof(int64_t))
        self.spelled = <uint8_t*>malloc(self.room)
        if not (self.slots and self.ends and self.spelled):
            raise MemoryError

    def __dealloc__(self):
        free(self.slots)
        free(self.ends)
        free(self.spelled)

    cdef inline Slot* find(self, Slot* key, const uint8_t* token) noexcept nogil:
        cdef uint64_t place = mix(key.head, key.tail)
        cdef Slot* slot
        if key.length > 16:
            place = hash_bytes(token, key.length)
        while True:
            slot = &self.slots[place & self.mask]
            if slot.head == key.head and slot.tail == key.tail and slot.length == key.length:
                if key.length <= 16 or memcmp(self.spelled + self.ends[slot.form - 1], token, key.length) == 0:
                    return slot
            if not slot.form:
                return slot
            place += 1

    cdef int grow(self) except -1 nogil:
        cdef Slot* old = self.slots
        cdef uint64_t i, size = self.mask + 1
        self.ends = <int64_t*>resized(self.ends, 2 * size * sizeof(int64_t))
        self.slots = <Slot*>resized(NULL, 2 * size * sizeof(Slot))
        memset(self.slots, 0, 2 * size * sizeof(Slot))
        self.mask = 2 * size - 1
        for i in range(size):
            if old[i].form:
                self.find(&old[i], self.spelled + self.ends[old[i].form - 1])[0] = old[i]
        free(old)
        return 0

    cdef inline int32_t form_of(self, const uint8_t* token, int length) except -1 nogil:
        cdef Slot key = Slot(load(token) & low_bytes(length), load(token + 8) & low_bytes(length - 8), length, 0)
        cdef Slot* slot = self.find(&key, token)
        if slot.form:
            return slot.form
        cdef int64_t start = self.ends[self.forms - 1]
        if start + length > self.room:
            self.room *= 2
            self.spelled = <uint8_t*>resized(self.spelled, self.room)
        memcpy(self.spelled + start, token, length)
        self.ends[self.forms] = start + length
        key.form = self.forms
        slot[0] = key
        self.forms += 1
        if <uint64_t>self.forms * 2 > self.mask:
            self.grow()
        return key.form

    cdef int32_t* scan_text(self, const uint8_t* at, const uint8_t* end, int32_t* out, bint breaks) except NULL nogil:
        cdef const uint8_t* classes = &self.classes[0]
        cdef const uint8_t* start
        cdef int width, found, seen, ignored
        cdef bint is_token
        cdef Run run, following
        while at < end:
            found = classify(at, classes, &width)
            if found < DIGIT:
                if breaks and found == BREAK:
                    out[0] = self.form_of(at, width) if self.detailed else 0
                    out += 1
                at += width
                continue
            start = at
            run = read_run(at, classes)
            seen = run.classes
            if run.end[0] != c' ':
                if not self.verbatim and starts_address(start):
                    while at < end and c' ' < at[0] < 0x80:
                        at += 1
                    continue
                while classify(run.end, classes, &width) == HYPHEN:
                    following = read_run(run.end + width, classes)
                    if not following.characters or not (
                        run.characters == 1
                        or following.characters == 1
                        or (seen & LETTER and classify(run.end + width, classes, &ignored) == DIGIT)
                    ):
                        break
                    run = following
                    seen |= run.classes
            at = run.end
            if seen & LETTER and at - start <= LONGEST_TOKEN:
                out[0] = self.form_of(start, at - start)
                out += 1
            elif breaks:
                is_token = self.detailed and at - start <= LONGEST_NUMBER and ends_number(at, classes)
                out[0] = self.form_of(start, at - start) if is_token else 0
                out += 1
            at += at[0] == c' '
        return out

    def scan(self, const int64_t[::1] offsets, const uint8_t[::1] utf8, bint breaks=False):
        """Cut the texts in `utf8` (bytes,) into tokens. With `breaks`, breaks in the text are tokens too.

        Returns the tokens' offsets (D + 1,), each token's form as int32 (N,), and a list of the forms that are new.
        """
        cdef int64_t i, j, length, texts = offsets.shape[0] - 1, known = self.forms
        cdef int64_t[::1] starts = np.zeros(texts + 1, np.int64)
        cdef int32_t[::1] tokens = np.empty((utf8.shape[0] + 2 * texts) // (1 if breaks else 2) + 1, np.int32)
        cdef uint8_t[::1] scratch = np.full(np.diff(offsets).max(initial=0) + PADDING + 2, c'\n', np.uint8)
        cdef uint8_t* text = &scratch[1]
        cdef const uint8_t* source
        cdef uint8_t to_lower = 0 if self.verbatim or self.detailed else 32
        cdef int margin = self.detailed
        with nogil:
            for i in range(texts):
                source, length = &utf8[offsets[i]], offsets[i + 1] - offsets[i]
                for j in range(length):
                    text[j] = source[j] | (to_lower if <uint8_t>(source[j] - 65) < 26 else 0)
                memset(text + length, c' ', PADDING + 1)
                if margin:
                    text[length] = c'\n'
                starts[i + 1] = (
                    self.scan_text(text - margin, text + length + margin, &tokens[starts[i]], breaks) - &tokens[0]
                )
        return starts.base, tokens.base[: starts[texts]], self.forms_from(known)

    def number(self, const int64_t[::1] offsets, const uint8_t[::1] utf8):
        """Number n forms that another scanner found, which `offsets` (n + 1,) marks in `utf8` (bytes,).

        Returns their numbers as int32 (n,), and a list of those that are new.
        """
        cdef int64_t i, known = self.forms
        cdef int32_t[::1] numbers = np.empty(offsets.shape[0] - 1, np.int32)
        cdef uint8_t[::1] padded = np.concatenate([utf8, np.zeros(PADDING, np.uint8)])
        for i in range(numbers.shape[0]):
            if not 0 < offsets[i + 1] - offsets[i] <= LONGEST_TOKEN:
                raise ValueError("not a token")
            numbers[i] = self.form_of(&padded[offsets[i]], offsets[i + 1] - offsets[i])
        return numbers.base, self.forms_from(known)

    cdef list forms_from(self, int64_t first):
        cdef int64_t i
        return [
            PyUnicode_DecodeUTF8(<char*>self.spelled + self.ends[i - 1], self.ends[i] - self.ends[i - 1], NULL)
            for i in range(first, self.forms)
        ]


cdef void* resized(void* block, size_t size) except NULL nogil:
    block = realloc(block, size)
    if not block:
        with gil:
            raise MemoryError
    return block


def look_up(const int32_t[::1] tokens, const uint8_t[::1] shape_of, const int32_t[::1] id_of):
    """`shape_of[tokens]` and `id_of[tokens]`, without NumPy's copy of the tokens in 64 bits.

    tokens (N,): each token's form. shape_of, id_of (F,): two values for each form.
    """
    cdef uint8_t[::1] shapes = np.empty(tokens.shape[0], np.uint8)
    cdef int32_t[::1] ids = np.empty(tokens.shape[0], np.int32)
    cdef int64_t i
    with nogil:
        for i in range(tokens.shape[0]):
            shapes[i], ids[i] = shape_of[tokens[i]], id_of[tokens[i]]
    return shapes.base, ids.base


def renumber(const int64_t[::1] offsets, const int32_t[::1] ids, int32_t[::1] numbers, int32_t next_number):
    """Replace each of `ids` (N,) by `numbers[id]`, and leave out those that are -1.

    numbers (distinct ids,): is updated in place. An id whose number is -1 gets the next, from `next_number` on.
    Returns the new offsets (D + 1,), the int32 tokens, and the int32 ids that got a number, in that order.
    """
    cdef int64_t[::1] starts = np.zeros(offsets.shape[0], np.int64)
    cdef int32_t[::1] tokens = np.empty(ids.shape[0], np.int32), new = np.empty(numbers.shape[0], np.int32)
    cdef int64_t document, i, filled = 0, added = 0
    with nogil:
        for document in range(offsets.shape[0] - 1):
            for i in range(offsets[document], offsets[document + 1]):
                if ids[i] >= 0:
                    if numbers[ids[i]] < 0:
                        numbers[ids[i]], new[added] = next_number + added, ids[i]
                        added += 1
                    tokens[filled] = numbers[ids[i]]
                    filled += 1
            starts[document + 1] = filled
    return starts.base, tokens.base[:filled], new.base[:added]


def count(
    const int64_t[::1] offsets,
    const int32_t[::1] tokens,
    const float[::1] weights,
    const int32_t[::1] word_of,
    int64_t[::1] uses,
    int64_t n_words,
):
    """Count each text's words, in order of first appearance.

    tokens (N,): each token's form. weights (N,): its weight, or None for ones.
    word_of (F,): each form's word, under `n_words`, or -1 to leave it out.
    uses (F,): gains the number of each form's tokens.
    Returns offsets (D + 1,), int32 words (entries,) and float32 counts (entries,).
    """
    cdef int64_t[::1] starts = np.zeros(offsets.shape[0], np.int64)
    cdef int32_t[::1] words = np.empty(tokens.shape[0] + 1, np.int32)
    cdef float[::1] counts = np.empty(tokens.shape[0] + 1, np.float32)
    cdef float[::1] sums = np.zeros(n_words + 1, np.float32)  # by word + 1
    cdef int64_t document, i, filled = 0
    cdef int32_t word
    cdef float weight = 1
    cdef bint weighted = weights is not None
    with nogil:
        for document in range(offsets.shape[0] - 1):
            for i in range(offsets[document], offsets[document + 1]):
                if weighted:
                    weight = weights[i]
                uses[tokens[i]] += 1
                word = word_of[tokens[i]]
                words[filled] = word
                filled += (sums[word + 1] == 0) & (word >= 0) & (weight > 0)
                sums[word + 1] += weight
            for i in range(starts[document], filled):
                counts[i] = sums[words[i] + 1]
                sums[words[i] + 1] = 0
            starts[document + 1] = filled
    return starts.base, words.base[:filled], counts.base[:filled]


def add_frequencies(const int32_t[::1] words, const float[::1] counts, int64_t[::1] documents, double[::1] tokens):
    """`np.add.at(documents, words, 1)` and `np.add.at(tokens, words, counts)`.

    words, counts (entries,): as `count` returns them. documents, tokens (V,): each word's totals so far.
    """
    cdef int64_t i
    with nogil:
        for i in range(words.shape[0]):
            documents[words[i]] += 1
            tokens[words[i]] += counts[i]
