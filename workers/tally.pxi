# Sums of (row, topic, count) entries. Included by every kernel that counts; `sparse.Tally` owns the memory.
#
# A small table is a dense grid. For a large one, memory follows the non-zero cells: entries are appended to one log
# for each block of rows, and a full log is added up in a grid of one block and rewritten with one entry a cell.
# Many threads share one set of logs. Each then keeps a few entries for each block, and moves them there under a lock.

from libc.stdint cimport int32_t, int64_t, uint8_t, uint16_t, uint32_t, uint64_t
from libc.stdlib cimport realloc
from libc.string cimport memcpy

cdef extern from "<pthread.h>" nogil:
    ctypedef struct pthread_mutex_t:
        pass
    int pthread_mutex_init(pthread_mutex_t*, void*)
    int pthread_mutex_lock(pthread_mutex_t*)
    int pthread_mutex_unlock(pthread_mutex_t*)

cdef extern from *:
    int lowest_bit "__builtin_ctzll"(uint64_t) noexcept nogil
    void prefetch "__builtin_prefetch"(const void*) noexcept nogil

cdef enum:
    # A log is rewritten when it is full, so spare room keeps that rare. Pages that are never written cost no memory.
    # A log grows to LOG_GROWTH times its distinct cells once it has room for under LEAST_LOG_ROOM times as many.
    LOG_GROWTH = 10
    LEAST_LOG_ROOM = 6
    LEAST_FREE_ENTRIES = 256  # more than a thread moves to a shared log at once
    DELAYED_ADDS = 256  # between fetching a cell and adding to it; `Adder.next` is a byte, and wraps at this

cdef struct Grid:
    int64_t* cells
    uint8_t* touched  # a flag for each line of 8 cells

cdef packed struct Entry:
    int64_t count
    uint16_t cell

cdef struct Log:
    Entry* end
    Entry* limit
    Entry* entries

cdef struct Delayed:
    uint64_t cell
    int64_t count

cdef struct Counter:
    Log* logs  # NULL for a dense table
    Log* shared_logs  # where `logs` go when they are full, or NULL if they grow themselves
    pthread_mutex_t* locks  # of those
    Grid grid  # the dense table, or else scratch that is all zero between uses
    int row_bits  # a block has 2^row_bits rows
    int topic_bits
    bint out_of_memory
    Delayed delayed[DELAYED_ADDS]

# A local copy of what adding needs, which the compiler can keep in registers.
cdef struct Adder:
    Counter* counter
    bint dense
    Grid grid
    int topic_bits
    Delayed* delayed
    uint8_t next


cdef inline Counter* counter_of(object tally) except NULL:
    return <Counter*><size_t>tally.address


cdef inline void grid_add(Grid grid, uint64_t cell, int64_t count) noexcept nogil:
    grid.cells[cell] += count
    grid.touched[cell >> 3] = 1


cdef inline void spread(Log* log, Grid grid) noexcept nogil:
    """Move a log's entries into a grid."""
    cdef Entry* entry = log.entries
    cdef Entry* end = log.end
    while entry != end:
        grid_add(grid, entry.cell, entry.count)
        entry += 1
    log.end = log.entries


cdef inline int64_t collect(Grid grid, int64_t n_cells, Entry* out) noexcept nogil:
    """Move a grid's non-zero cells to `out`, in order, and count them. It may overwrite one entry more."""
    cdef uint64_t* flags = <uint64_t*>grid.touched
    cdef uint64_t bits
    cdef int64_t group, line, cell, count, size = 0
    for group in range(n_cells >> 6):
        bits = flags[group]
        if bits:
            flags[group] = 0
        while bits:
            line = group * 64 + lowest_bit(bits)
            bits &= bits - 1
            for cell in range(line, line + 8):
                count, grid.cells[cell] = grid.cells[cell], 0
                out[size].cell, out[size].count = cell, count
                size += count != 0
    return size


cdef void make_room(Counter* counter, Log* log) noexcept nogil:
    """Make room for LEAST_FREE_ENTRIES more, unless memory has run out."""
    cdef int64_t size = 0, capacity
    cdef Entry* grown
    if log.end != log.entries:
        spread(log, counter.grid)
        size = collect(counter.grid, 1 << (counter.row_bits + counter.topic_bits), log.entries)
        log.end = log.entries + size
    capacity = min(LOG_GROWTH * size, 2 << (counter.row_bits + counter.topic_bits)) + LEAST_FREE_ENTRIES
    if log.limit - log.entries < min(LEAST_LOG_ROOM * size + LEAST_FREE_ENTRIES, capacity):
        grown = <Entry*>realloc(log.entries, (capacity + 1) * sizeof(Entry))
        if grown == NULL:
            counter.out_of_memory = True
            log.end = log.entries
        else:
            log.entries, log.end, log.limit = grown, grown + size, grown + capacity


cdef void move_to_shared(Counter* counter, int64_t block) noexcept nogil:
    cdef Log* own = counter.logs + block
    cdef Log* shared = counter.shared_logs + block
    cdef int64_t size = own.end - own.entries
    pthread_mutex_lock(counter.locks + block)
    if shared.limit - shared.end < size:
        make_room(counter, shared)
    if not counter.out_of_memory:
        memcpy(shared.end, own.entries, size * sizeof(Entry))
        shared.end += size
    pthread_mutex_unlock(counter.locks + block)
    own.end = own.entries


cdef inline void log_add(Counter* counter, uint32_t row, uint32_t topic, int64_t count) noexcept nogil:
    cdef Log* log = counter.logs + (row >> counter.row_bits)
    cdef uint16_t cell = ((row & ((1u << counter.row_bits) - 1)) << counter.topic_bits) | topic
    if log.end == log.limit:
        if counter.shared_logs:
            move_to_shared(counter, row >> counter.row_bits)
        else:
            make_room(counter, log)
        if log.end == log.limit:
            return
    cdef Entry* entry = log.end
    log.end = entry + 1
    entry.count = count
    entry.cell = cell
    prefetch(entry + 8)


cdef inline Adder start_adding(Counter* counter) noexcept nogil:
    cdef Adder adder
    adder.counter, adder.dense, adder.grid = counter, counter.logs == NULL, counter.grid
    adder.topic_bits, adder.delayed, adder.next = counter.topic_bits, counter.delayed, 0
    return adder


cdef inline void tally_add(Adder* adder, uint32_t row, uint32_t topic, int64_t count) noexcept nogil:
    if not adder.dense:
        log_add(adder.counter, row, topic, count)
        return
    # The cell is often not in cache. Ask for it now, and add to the one that was asked for a while ago.
    cdef uint64_t cell = (row << adder.topic_bits) | topic
    prefetch(adder.grid.cells + cell)
    cdef Delayed* slot = adder.delayed + adder.next
    adder.next += 1
    grid_add(adder.grid, slot.cell, slot.count)
    slot.cell, slot.count = cell, count


cdef inline void finish_adding(Adder* adder) noexcept nogil:
    cdef int i
    for i in range(<int>DELAYED_ADDS if adder.dense else 0):
        tally_add(adder, 0, 0, 0)
