"""`Rows` as few bytes, for the way between processes: about one and a half for each entry of a sampler's counts.

The rows are a list of pairs of numbers above 0. Each row that has entries gives its distance from the last such row
and its length, and then for each entry its distance from the last topic and its count. A pair takes one byte of
codes, four bits for each number. A code stands for a small number itself, or for how many further bytes it takes.
Neither direction needs a branch to tell which.

The bytes are a `Header`, the codes, the further bytes, and eight of padding.
"""

from libc.string cimport memcpy, memset

include "rows.pxi"

cdef extern from *:
    int leading_zeros "__builtin_clzll"(uint64_t) noexcept nogil

cdef enum:
    SMALL = 11  # codes up to this are the number itself
    PADDING = 8

cdef struct Header:
    int64_t length, width, filled_rows, entries

cdef uint8_t[16] SIZES = [0] * (SMALL + 1) + [1, 2, 4, 8]  # by code: its further bytes
cdef uint64_t[16] MASKS = [(1 << 8 * size) - 1 for size in [0] * (SMALL + 1) + [1, 2, 4, 8]]
cdef uint64_t[16] VALUES = list(range(SMALL + 1)) + [0] * 4
cdef uint8_t[64] LARGE_CODES = [15] * 32 + [14] * 16 + [13] * 8 + [12] * 8  # by leading zeros


cdef inline uint32_t put(uint64_t number, uint8_t** further) noexcept nogil:
    cdef uint32_t code = min(number, <uint64_t>LARGE_CODES[leading_zeros(number | 1)])
    memcpy(further[0], &number, 8)
    further[0] += SIZES[code]
    return code


cdef inline uint64_t get(uint32_t code, const uint8_t** further) noexcept nogil:
    cdef uint64_t number
    memcpy(&number, further[0], 8)
    further[0] += SIZES[code]
    return (number & MASKS[code]) | VALUES[code]


def pack(rows):
    """The bytes of a `Rows` (V, K), as a memoryview."""
    cdef Part source = part_of(rows)
    cdef Header header = Header(len(rows), rows.width, 0, len(rows.counts))
    cdef int64_t row, i, start, end, last_row = -1, last_topic
    for row in range(header.length):
        header.filled_rows += source.offsets[row + 1] > source.offsets[row]
    cdef int64_t pairs = header.filled_rows + header.entries
    cdef uint8_t[::1] out = np.empty(sizeof(Header) + 13 * pairs + 2 * PADDING, np.uint8)
    cdef uint8_t* codes = &out[sizeof(Header)]
    cdef uint8_t* further = codes + pairs
    cdef uint32_t code
    with nogil:
        memcpy(&out[0], &header, sizeof(Header))
        for row in range(header.length):
            start, end, last_topic = source.offsets[row], source.offsets[row + 1], -1
            if end > start:
                code = put(row - last_row, &further)
                codes[0] = code << 4 | put(end - start, &further)
                codes, last_row = codes + 1, row
                for i in range(start, end):
                    code = put(source.topics[i] - last_topic, &further)
                    codes[0] = code << 4 | put(source.counts[i], &further)
                    codes, last_topic = codes + 1, source.topics[i]
        memset(further, 0, PADDING)
    return out.base[: further + PADDING - &out[0]].data


def shape_of(const uint8_t[::1] packed):
    """The length V, the width K and the number of entries of the rows that `pack` made these bytes from."""
    cdef Header header
    memcpy(&header, &packed[0], sizeof(Header))
    return header.length, header.width, header.entries


def unpack(const uint8_t[::1] packed):
    """The offsets, topics and counts of the rows. The bytes are not checked, so they must have passed a checksum."""
    cdef Header header
    memcpy(&header, &packed[0], sizeof(Header))
    cdef Output out = Output(header.length, header.entries)
    cdef const uint8_t* codes = &packed[sizeof(Header)]
    cdef const uint8_t* further = codes + header.filled_rows + header.entries
    cdef int64_t* offsets = &out.offsets[0]
    cdef int64_t* counts = &out.counts[0]
    cdef uint16_t* topics = &out.topics[0]
    cdef int64_t filled, i, end, topic, row = 0, size = 0
    cdef uint32_t code
    with nogil:
        for filled in range(header.filled_rows):
            code, codes = codes[0], codes + 1
            row += get(code >> 4, &further)
            end, topic = size + get(code & 15, &further), -1
            for i in range(size, end):
                code, codes = codes[0], codes + 1
                topic += get(code >> 4, &further)
                topics[i], counts[i] = topic, get(code & 15, &further)
            offsets[row] = size = end
        size = 0
        for row in range(header.length + 1):
            offsets[row] = size = max(size, offsets[row])
    return out.arrays()
