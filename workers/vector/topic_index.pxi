# Sparse topics for the sweep: any word's probability in any topic in constant time, and a quick draw from its α φ.
# Every process builds this at every step, so it takes one pass over the entries.

cdef struct Group:
    uint32_t present  # which of 32 topics have the word
    uint32_t first  # where their values start

cdef struct Word:
    uint32_t first
    float prior_mass  # Σ α φ over its non-zeros

cdef struct Index:
    int64_t n_groups
    Group* groups
    float* running_masses  # by word and group: Σ α φ to the end of the group
    Word* words
    float* values  # φ less the smoothing; values[0] is 0
    Alias* smoothing  # over α × the smoothing, which all words share
    float smoothing_mass


cdef inline float look_up(const Index* index, const Group* groups, uint32_t topic) noexcept nogil:
    cdef Group group = groups[topic >> 5]
    cdef uint32_t up_to = group.present << (31 - (topic & 31))
    return index.values[(group.first + count_bits(up_to)) & -(up_to >> 31)]


cdef inline int pick_topic(const Index* index, const float* alpha, int64_t row, double uniform) noexcept nogil:
    """One of the word's topics, in proportion to α φ. Its `prior_mass` must be above 0."""
    cdef const float* running = index.running_masses + row * index.n_groups
    cdef double rest = uniform * index.words[row].prior_mass
    cdef int64_t half, place = 0, span = index.n_groups
    while span > 1:
        half = span >> 1
        place += half * (running[place + half - 1] <= rest)
        span -= half
    if place:
        rest -= running[place - 1]
    cdef Group group = index.groups[row * index.n_groups + place]
    cdef const float* value = index.values + group.first
    cdef int topic, chosen = 0
    cdef float weight
    while group.present and rest >= 0:
        topic, value = 32 * place + lowest_bit(group.present), value + 1
        group.present &= group.present - 1
        weight = alpha[topic] * value[0]
        chosen = topic if weight > 0 else chosen
        rest -= weight
    return chosen


cdef class SparseTopics:
    """Φ as `smoothing + scale * counts`, in sparse form. `build` must be called for every word.

    length: V, the words. entries: the most non-zero counts in all.
    scale (K,): what one count adds to φ. smoothing (K,): φ of a word with no count. alpha (K,): α.
    allocate: a function of a name and a size, which returns that many bytes as an array.
    """

    cdef Index index
    cdef list memory
    cdef const float[::1] scale, alpha

    def __cinit__(
        self, *, length, entries, const float[::1] scale, const float[::1] smoothing, const float[::1] alpha, allocate
    ):
        cdef int64_t k, width = alpha.shape[0]
        if entries + 1 >= 1 << 32:
            raise MemoryError
        self.scale, self.alpha, self.memory = scale, alpha, []
        self.index.n_groups = (width + 31) // 32
        self.index.groups = <Group*>self._keep(allocate("groups", length * self.index.n_groups * sizeof(Group)))
        self.index.running_masses = <float*>self._keep(allocate("masses", length * self.index.n_groups * sizeof(float)))
        self.index.words = <Word*>self._keep(allocate("words", length * sizeof(Word)))
        self.index.values = <float*>self._keep(allocate("values", (entries + 1) * sizeof(float)))
        self.index.values[0] = 0
        self.index.smoothing = <Alias*>scratch(self.memory, width * sizeof(Alias))
        for k in range(width):
            self.index.smoothing[k] = Alias(alpha[k] * smoothing[k], k, k)
        cdef int32_t* stack = <int32_t*>scratch(self.memory, width * sizeof(int32_t))
        self.index.smoothing_mass = build_alias(self.index.smoothing, width, stack)

    cdef size_t _keep(self, array) except? 0:
        self.memory.append(array)
        return array.ctypes.data

    def build(self, rows, const int32_t[::1] places, uint32_t position):
        """Add a block of n words' counts, `rows` (n, K).

        places (n,): each word's row in Φ, or -1 to leave it out.
        position: the entries of the blocks before this one.
        """
        cdef const int64_t[::1] offsets = rows.offsets, counts = rows.counts
        cdef const uint16_t[::1] topics = rows.topics
        cdef Index index = self.index
        cdef const float* scale = &self.scale[0]
        cdef const float* alpha = &self.alpha[0]
        cdef int64_t row, i, place
        cdef uint32_t topic, present, last_topic
        cdef float value, mass
        cdef double total
        cdef Group* groups
        cdef float* running
        cdef float* values
        cdef uint64_t mode
        with nogil:
            mode = flush_denormals()
            for row in range(places.shape[0]):
                place = places[row]
                if place < 0:
                    continue
                groups, running = index.groups + place * index.n_groups, index.running_masses + place * index.n_groups
                memset(groups, 0, index.n_groups * sizeof(Group))
                memset(running, 0, index.n_groups * sizeof(float))
                values, total, present, last_topic = index.values + position + 1 - offsets[row], 0, 0, 0
                for i in range(offsets[row], offsets[row + 1]):
                    topic = topics[i]
                    values[i] = value = counts[i] * scale[topic]
                    total += alpha[topic] * value
                    present = (present & -<uint32_t>((topic ^ last_topic) < 32)) | 1u << (topic & 31)
                    groups[topic >> 5].present, running[topic >> 5], last_topic = present, total, topic
                index.words[place], mass = Word(position, total), 0
                for i in range(index.n_groups):
                    groups[i].first = position
                    position += count_bits(groups[i].present)
                    running[i] = mass = max(mass, running[i])
            restore_denormals(mode)
