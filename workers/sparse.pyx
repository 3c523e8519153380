"""Exact arithmetic on `Rows`: sparse integer counts by word and topic.

A function that makes rows returns their three arrays: offsets, topics and counts.
"""

from libc.stdlib cimport calloc, free
from libc.string cimport memset

include "rows.pxi"
include "random.pxi"
include "tally.pxi"

cdef enum:
    BLOCK_BITS = 14  # A block of a tally has 128 KiB of cells, so that it is added up within the cache.
    DENSE_CELLS = 1 << 23  # 64 MiB a thread; beyond it, cache misses make the logs as fast
    MOST_PRIVATE = 2  # threads with a whole table each; more would multiply the memory
    KEPT_ENTRIES = 1 << 16  # by a thread that shares its logs: they stay in its cache
    # Of those, for each block. With fewer it would take the lock too often, and more must fit LEAST_FREE_ENTRIES.
    FEWEST_KEPT = 4
    MOST_KEPT = 64


cdef Grid new_grid(list owner, int64_t n_cells) except *:
    cdef int64_t[::1] cells = np.zeros(n_cells + 8, np.int64)
    cdef uint8_t[::1] touched = np.zeros(n_cells // 8 + 8, np.uint8)
    owner += [cells, touched]
    return Grid(<int64_t*>((<size_t>&cells[0] + 63) & ~<size_t>63), &touched[0])


cdef class Tally:
    """One thread's int64 sums over a table (length, width). One of up to `dense_cells` cells is held whole."""

    cdef Counter counter
    cdef int64_t length, width
    cdef list memory
    cdef readonly int64_t blocks

    def __cinit__(self, length, width, dense_cells=DENSE_CELLS):
        self.length, self.width, self.memory = length, width, []
        self.counter.topic_bits = int(width - 1).bit_length()
        self.counter.row_bits = max(0, BLOCK_BITS - self.counter.topic_bits)
        self.blocks = (self.length + (1 << self.counter.row_bits) - 1) >> self.counter.row_bits
        cdef int64_t block_cells = 1 << (self.counter.row_bits + self.counter.topic_bits)
        if self.blocks * block_cells <= dense_cells:
            self.counter.grid = new_grid(self.memory, self.blocks * block_cells)
            return
        self.counter.grid = new_grid(self.memory, block_cells)
        self.counter.logs = <Log*>calloc(self.blocks, sizeof(Log))
        if not self.counter.logs:
            raise MemoryError

    def __dealloc__(self):
        if self.counter.logs and not self.counter.shared_logs:
            for block in range(self.blocks):
                free(self.counter.logs[block].entries)
        free(self.counter.logs)

    cdef void* _allocate(self, size) except NULL:
        self.memory.append(np.empty(size + 1, np.uint8))
        return <void*><size_t>self.memory[len(self.memory) - 1].ctypes.data

    cdef Tally _sharer(self):
        cdef Tally other = Tally(self.length, self.width, 0)
        cdef int64_t block, room = min(<int64_t>MOST_KEPT, max(<int64_t>FEWEST_KEPT, KEPT_ENTRIES // self.blocks))
        cdef Entry* entries = <Entry*>other._allocate(self.blocks * room * sizeof(Entry))
        other.memory.append(self)
        other.counter.shared_logs, other.counter.locks = self.counter.logs, self.counter.locks
        for block in range(self.blocks):
            other.counter.logs[block] = Log(entries, entries + room, entries)
            entries += room
        return other

    @staticmethod
    def for_threads(length, width, threads, dense_cells=DENSE_CELLS, every_topic=False):
        """A tally for each thread, and after those perhaps one that they share. `drain` takes them all.

        `every_topic` says that a word adds to its whole row, which would double the time with shared logs.
        """
        if threads <= MOST_PRIVATE:
            return [Tally(length, width, dense_cells) for _ in range(threads)]
        cdef Tally first = Tally(length, width, dense_cells if every_topic else dense_cells * MOST_PRIVATE // threads)
        if not first.counter.logs:
            return [first] + [Tally(length, width, dense_cells) for _ in range(threads - 1)]
        first.counter.locks = <pthread_mutex_t*>first._allocate(first.blocks * sizeof(pthread_mutex_t))
        for block in range(first.blocks):
            pthread_mutex_init(first.counter.locks + <int64_t>block, NULL)
        return [first._sharer() for _ in range(threads)] + [first]

    @property
    def address(self):
        return <size_t>&self.counter

    def add(self, const int64_t[::1] rows, const int64_t[::1] topics, const int64_t[::1] counts):
        """`np.add.at(table, (rows, topics), counts)`, for three arrays of one length."""
        cdef int64_t i
        cdef Adder adder = start_adding(&self.counter)
        with nogil:
            for i in range(counts.shape[0]):
                if not (0 <= rows[i] < self.length and 0 <= topics[i] < self.width):
                    raise IndexError(f"no cell ({rows[i]}, {topics[i]})")
                tally_add(&adder, rows[i], topics[i], counts[i])
            finish_adding(&adder)

    def block_sizes(self):
        """An upper bound on the non-zero cells of each block: int64 (blocks,)."""
        cdef int64_t[::1] sizes = np.empty(self.blocks, np.int64)
        cdef int64_t block
        for block in range(self.blocks):
            sizes[block] = waiting_in(&self.counter, block)
        return sizes.base


cdef inline Grid block_of(const Counter* counter, int64_t block) noexcept nogil:
    cdef int64_t first = block << (counter.row_bits + counter.topic_bits)
    return Grid(counter.grid.cells + first, counter.grid.touched + (first >> 3))


cdef int64_t waiting_in(const Counter* counter, int64_t block) noexcept nogil:
    if counter.logs:
        return counter.logs[block].end - counter.logs[block].entries
    cdef const uint8_t* touched = block_of(counter, block).touched
    cdef int32_t i, lines = 0
    for i in range(1 << (counter.row_bits + counter.topic_bits - 3)):
        lines += touched[i]
    return 8 * lines


cdef void move_block(Counter* counter, int64_t block, Grid target) noexcept nogil:
    if counter.logs:
        spread(counter.logs + block, target)
        return
    cdef Grid source = block_of(counter, block)
    cdef uint64_t* flags = <uint64_t*>source.touched
    cdef uint64_t bits
    cdef int64_t group, line, cell
    for group in range(1 << (counter.row_bits + counter.topic_bits - 6)):
        bits, flags[group] = flags[group], 0
        (<uint64_t*>target.touched)[group] |= bits
        while bits:
            line = group * 64 + lowest_bit(bits)
            bits &= bits - 1
            for cell in range(line, line + 8):
                target.cells[cell] += source.cells[cell]
            memset(source.cells + line, 0, 8 * sizeof(int64_t))


def drain(list tallies, int64_t first_block, int64_t stop_block):
    """Empty this range of blocks in all the tallies, and return their sum as rows. Threads may drain other blocks."""
    cdef Tally tally = tallies[0]
    cdef int row_bits = tally.counter.row_bits, topic_bits = tally.counter.topic_bits
    cdef int64_t block_cells = 1 << (row_bits + topic_bits)
    cdef int64_t length = max(0, min(tally.length, stop_block << row_bits) - (first_block << row_bits))
    cdef size_t[::1] counters = np.array([tally.address for tally in tallies], np.uintp)
    cdef int64_t block, part, waiting, capacity = 0, size = 0, i, row
    for part in range(counters.shape[0]):
        if (<Counter*>counters[part]).out_of_memory:
            raise MemoryError
    for block in range(first_block, stop_block):
        waiting = 0
        for part in range(counters.shape[0]):
            waiting += waiting_in(<Counter*>counters[part], block)
        capacity += min(waiting, block_cells)
    cdef Output out = Output(length, capacity)
    memory = []
    cdef Grid grid = new_grid(memory, block_cells)
    cdef uint8_t[::1] room = np.empty((block_cells + 1) * sizeof(Entry), np.uint8)
    cdef Entry* entries = <Entry*>&room[0]
    cdef int64_t* ends = &out.offsets[0] + 1
    cdef int64_t* counts = &out.counts[0]
    cdef uint16_t* topics = &out.topics[0]
    with nogil:
        for block in range(first_block, stop_block):
            for part in range(counters.shape[0]):
                move_block(<Counter*>counters[part], block, grid)
            row = (block - first_block) << row_bits
            for i in range(collect(grid, block_cells, entries)):
                topics[size], counts[size] = entries[i].cell & ((1 << topic_bits) - 1), entries[i].count
                size += 1
                ends[row + (entries[i].cell >> topic_bits)] = size
        for row in range(length):
            ends[row] = max(ends[row], ends[row - 1])
    return out.arrays()


def add(list parts, const double[:, ::1] weights):
    """Add P `Rows` of one shape (V, K). A part may hold zeros, and a row's topics in any order and more than once.

    weights (P, K) or None: with them, the result is `sum(np.floor(weights[i] * parts[i] + 0.5))`.
    """
    cdef int64_t width = parts[0].width, n_parts = len(parts), words = (width + 63) // 64
    if any([rows.width != width or len(rows) != len(parts[0]) for rows in parts]):
        raise ValueError("the parts differ in shape")
    cdef char[::1] memory = np.empty(n_parts * sizeof(Part), np.int8)
    cdef Part* sources = <Part*>&memory[0]
    cdef int64_t index, row, i, topic, count, word, size = 0, capacity = 0, length = len(parts[0])
    for index in range(n_parts):
        sources[index] = part_of(parts[index])
        capacity += sources[index].offsets[length]
    cdef Output out = Output(length, min(capacity, length * width))
    cdef int64_t[::1] cells = np.zeros(width, np.int64)
    cdef uint64_t[::1] used = np.zeros(words, np.uint64)
    cdef int64_t* counts = &out.counts[0]
    cdef uint16_t* topics = &out.topics[0]
    cdef uint64_t bits
    cdef Part part
    cdef bint weighted = weights is not None
    with nogil:
        for row in range(length):
            for index in range(n_parts):
                part = sources[index]
                for i in range(part.offsets[row], part.offsets[row + 1]):
                    topic, count = part.topics[i], part.counts[i]
                    cells[topic] += <int64_t>(count * weights[index, topic] + 0.5) if weighted else count
                    used[topic >> 6] |= <uint64_t>1 << (topic & 63)
            for word in range(words):
                bits, used[word] = used[word], 0
                while bits:
                    topic = word * 64 + lowest_bit(bits)
                    bits &= bits - 1
                    count, cells[topic] = cells[topic], 0
                    topics[size], counts[size] = topic, count
                    size += count != 0
            out.offsets[row + 1] = size
    return out.arrays()


def take(rows, const int64_t[::1] indices):
    """`rows[indices]` for `rows` (V, K) and `indices` (n,), with an empty row for -1."""
    cdef Part source = part_of(rows)
    cdef int64_t i, start, length, size = 0, n_rows = len(rows)
    for i in range(indices.shape[0]):
        if indices[i] >= n_rows:
            raise IndexError(f"no row {indices[i]}")
        if indices[i] >= 0:
            size += source.offsets[indices[i] + 1] - source.offsets[indices[i]]
    cdef Output out = Output(indices.shape[0], size)
    size = 0
    with nogil:
        for i in range(indices.shape[0]):
            if indices[i] >= 0:
                start = source.offsets[indices[i]]
                length = source.offsets[indices[i] + 1] - start
                memcpy(&out.topics[size], source.topics + start, length * sizeof(uint16_t))
                memcpy(&out.counts[size], source.counts + start, length * sizeof(int64_t))
                size += length
            out.offsets[i + 1] = size
    return out.arrays()


def column_sums(rows):
    """`rows.sum(axis=0)` for `rows` (V, K): int64 (K,)."""
    cdef Part source = part_of(rows)
    cdef int64_t[::1] sums = np.zeros(rows.width, np.int64)
    cdef int64_t i, size = len(rows.counts)
    with nogil:
        for i in range(size):
            sums[source.topics[i]] += source.counts[i]
    return sums.base


def expand(
    rows, const int32_t[::1] places, *, const float[::1] scale, const float[::1] smoothing, float[:, ::1] table
):
    """Fill rows of a dense Φ from a block of counts: `table[places] = smoothing + scale * rows`.

    rows (n, K): the counts. places (n,): each one's row in the table, or -1 to leave it out.
    scale, smoothing (W,), table (V, W): W is K, padded to whole vectors.
    """
    cdef Part source = part_of(rows)
    cdef int64_t row, i
    cdef float* cells
    with nogil:
        for row in range(places.shape[0]):
            if places[row] < 0:
                continue
            cells = &table[places[row], 0]
            memcpy(cells, &smoothing[0], smoothing.shape[0] * sizeof(float))
            for i in range(source.offsets[row], source.offsets[row + 1]):
                cells[source.topics[i]] = smoothing[source.topics[i]] + scale[source.topics[i]] * source.counts[i]


def split_topics(
    rows, *, int64_t first_word, const uint16_t[::1] new_topics, int64_t factor, double noise, uint64_t seed
):
    """Multiply `rows` (n, K) by `factor`, and move about half of some topics' counts to new topics.

    first_word: the word of the first row. With `seed`, a word decides its own noise.
    new_topics (K,): the topic that receives half of each, or 0 for none. They are K or more, and rise.
    noise: the share that is moved is uniform within this distance of a half.
    """
    cdef Part source = part_of(rows)
    cdef int64_t row, i, start, end, given, size = 0, length = len(rows)
    cdef Output out = Output(length, 2 * len(rows.counts))
    cdef uint64_t random
    with nogil:
        for row in range(length):
            start, end, random = source.offsets[row], source.offsets[row + 1], state_for(first_word + row, seed)
            size += end - start
            for i in range(start, end):
                given = <int64_t>(source.counts[i] * factor * (0.5 + noise * (2 * next_uniform(&random) - 1)))
                given *= new_topics[source.topics[i]] != 0
                out.topics[out.offsets[row] + i - start] = source.topics[i]
                out.counts[out.offsets[row] + i - start] = source.counts[i] * factor - given
                out.topics[size], out.counts[size] = new_topics[source.topics[i]], given
                size += given != 0
            out.offsets[row + 1] = size
    return out.arrays()


def mark_words(documents, uint8_t[::1] used):
    """Set `used` (stored word ids,) to 1 for each word that the `Documents` hold."""
    cdef const int64_t[::1] starts = documents.starts, stops = documents.stops
    cdef const int32_t[::1] words = documents.words
    cdef int64_t index, i
    with nogil:
        for index in range(starts.shape[0]):
            for i in range(starts[index], stops[index]):
                used[words[i]] = 1


def count_tokens(documents):
    """The tokens of each of D `Documents`, in whole counts and without the words that have no row: int64 (D,)."""
    cdef const int64_t[::1] starts = documents.starts, stops = documents.stops
    cdef const int32_t[::1] words = documents.words, word_rows = documents.word_rows
    cdef const float[::1] counts = documents.counts
    cdef int64_t[::1] lengths = np.empty(starts.shape[0], np.int64)
    cdef int64_t index, i, length
    with nogil:
        for index in range(starts.shape[0]):
            length = 0
            for i in range(starts[index], stops[index]):
                length += <int64_t>counts[i] * (word_rows[words[i]] >= 0)
            lengths[index] = length
    return lengths.base
