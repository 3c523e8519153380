# Sparse sums of (row, topic, count) entries, in memory that follows the non-zero cells.
#
# Entries are appended to one log per block of rows. A full log is added up in a scratch block that stays in cache,
# and rewritten with one entry a cell. Included by every kernel that counts; `sparse.Tally` owns the memory.

from libc.stdint cimport int32_t, int64_t, uint16_t, uint32_t, uint64_t
from libc.stdlib cimport realloc

cdef extern from *:
    int lowest_bit "__builtin_ctzll"(uint64_t) noexcept nogil

cdef packed struct Entry:
    int64_t count
    uint16_t cell

cdef struct Log:
    Entry* end
    Entry* limit
    Entry* entries

cdef struct Counter:
    Log* logs
    int64_t* cells  # scratch block, all zero between uses
    uint64_t* used  # a bit for each cell
    int row_bits  # a block has 2^row_bits rows
    int topic_bits
    bint out_of_memory


cdef inline Counter* counter_of(object tally) except NULL:
    return <Counter*><size_t>tally.address


cdef inline void spread(Log* log, int64_t* cells, uint64_t* used) noexcept nogil:
    """Move a log's entries into the scratch block."""
    cdef Entry* entry = log.entries
    cdef Entry* end = log.end
    cdef uint32_t cell
    while entry != end:
        cell = entry.cell
        cells[cell] += entry.count
        used[cell >> 6] |= <uint64_t>1 << (cell & 63)
        entry += 1
    log.end = log.entries


cdef void make_room(Counter* counter, Log* log) noexcept nogil:
    cdef Entry* end = log.entries
    cdef Entry* grown
    cdef int64_t word, cell, size, capacity
    cdef uint64_t bits
    if log.end != log.entries:
        spread(log, counter.cells, counter.used)
        for word in range(1 << (counter.row_bits + counter.topic_bits - 6)):
            bits, counter.used[word] = counter.used[word], 0
            while bits:
                cell = word * 64 + lowest_bit(bits)
                bits &= bits - 1
                end.cell, end.count = cell, counter.cells[cell]
                counter.cells[cell] = 0
                end += 1
    size = end - log.entries
    log.end = end
    # Plenty of spare room keeps rewriting rare. Pages that are never written cost no memory.
    if 8 * size >= log.limit - log.entries:
        capacity = 16 * size + 256
        grown = <Entry*>realloc(log.entries, capacity * sizeof(Entry))
        if grown == NULL:
            counter.out_of_memory = True
            log.end = log.entries
        else:
            log.entries, log.end, log.limit = grown, grown + size, grown + capacity


cdef inline void tally_add(Counter* counter, uint32_t row, uint32_t topic, int64_t count) noexcept nogil:
    cdef Log* log = counter.logs + (row >> counter.row_bits)
    cdef uint16_t cell = ((row & ((1u << counter.row_bits) - 1)) << counter.topic_bits) | topic
    if log.end == log.limit:
        make_room(counter, log)
        if log.end == log.limit:
            return
    cdef Entry* entry = log.end
    log.end = entry + 1
    entry.count = count
    entry.cell = cell
