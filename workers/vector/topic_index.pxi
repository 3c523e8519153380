# Sparse topics for the sweep: any word's probability in any topic in constant time, and an alias table for each word.

cdef struct Group:
    uint32_t present  # which of 32 topics have the word
    uint32_t first  # where their values start

cdef struct Word:
    uint32_t first, length
    float prior_mass  # Σ α φ over its non-zeros

cdef struct Index:
    int64_t n_groups
    Group* groups
    Word* words
    float* values  # φ less the smoothing; values[0] is 0
    Alias* aliases
    Alias* smoothing  # over α × the smoothing, which all words share
    float smoothing_mass


cdef inline float look_up(const Index* index, const Group* groups, uint32_t topic) noexcept nogil:
    cdef Group group = groups[topic >> 5]
    cdef uint32_t up_to = group.present << (31 - (topic & 31))
    return index.values[(group.first + count_bits(up_to)) & -(up_to >> 31)]


cdef class SparseTopics:
    """φ = base + scale * rows. `build` must cover every row before a sweep."""

    cdef Index index
    cdef object rows
    cdef list memory
    cdef const float[::1] scale, alpha

    def __cinit__(self, rows, const float[::1] scale, const float[::1] base, const float[::1] alpha, allocate):
        cdef int64_t k, entries = len(rows.topics) + 1
        if entries >= 1 << 32:
            raise MemoryError
        self.rows, self.scale, self.alpha, self.memory = rows, scale, alpha, []
        self.index.n_groups = (rows.width + 31) // 32
        self.index.groups = <Group*>self._lend(allocate("groups", len(rows) * self.index.n_groups * sizeof(Group)))
        self.index.words = <Word*>self._lend(allocate("words", len(rows) * sizeof(Word)))
        self.index.values = <float*>self._lend(allocate("values", entries * sizeof(float)))
        self.index.aliases = <Alias*>self._lend(allocate("aliases", entries * sizeof(Alias)))
        self.index.values[0] = 0
        self.index.smoothing = <Alias*>scratch(self.memory, rows.width * sizeof(Alias))
        for k in range(rows.width):
            self.index.smoothing[k] = Alias(alpha[k] * base[k], k, k)
        cdef int32_t* stack = <int32_t*>scratch(self.memory, rows.width * sizeof(int32_t))
        self.index.smoothing_mass = build_alias(self.index.smoothing, rows.width, stack)

    cdef size_t _lend(self, array) except? 0:
        self.memory.append(array)
        return array.ctypes.data

    def build(self, int64_t first, int64_t stop):
        cdef const int64_t[::1] offsets = self.rows.offsets, counts = self.rows.counts
        cdef const uint16_t[::1] topics = self.rows.topics
        cdef int32_t[::1] stack = np.empty(self.rows.width, np.int32)
        cdef Index index = self.index
        cdef const float* scale = &self.scale[0]
        cdef const float* alpha = &self.alpha[0]
        cdef int64_t row, i, start, end
        cdef uint32_t topic, position
        cdef float value
        cdef Group* groups
        cdef uint64_t mode
        with nogil:
            mode = flush_denormals()
            for row in range(first, stop):
                start, end, groups = offsets[row], offsets[row + 1], index.groups + row * index.n_groups
                memset(groups, 0, index.n_groups * sizeof(Group))
                for i in range(start, end):
                    topic = topics[i]
                    value = counts[i] * scale[topic]
                    groups[topic >> 5].present |= 1u << (topic & 31)
                    index.values[i + 1] = value
                    index.aliases[i].threshold, index.aliases[i].own = alpha[topic] * value, topic
                position = start
                for i in range(index.n_groups):
                    groups[i].first = position
                    position += count_bits(groups[i].present)
                index.words[row] = Word(start, end - start, build_alias(index.aliases + start, end - start, &stack[0]))
            restore_denormals(mode)
