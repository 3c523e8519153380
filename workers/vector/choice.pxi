# The two ways to draw from a list of weights.

include "random.pxi"


cdef inline float uniform_of(uint64_t bits) noexcept nogil:
    """In [0, 1), from the top 24 bits."""
    return <int32_t>(bits >> 40) * <float>(1.0 / (1 << 24))


# LANES draws at once, each from its own list of weights, with no branch. A list is summed vector by vector, keeping
# the running sums. `pick_lanes` finds the lane that each draw falls in, and `pick_vector` the vector within it.

cdef inline void pick_lanes(const vf* sums, vf extra, vf uniform, int32_t* lanes, float* rests) noexcept nogil:
    """`sums[i]` is the last running sum of list i. Its lane is LANES if the draw falls in its `extra` mass."""
    cdef vf by_lane[LANES]
    cdef vf before[LANES]
    cdef vf total = splat(0), lane = splat(0), below_one = splat(1 - 2.0**-23)
    cdef int i
    for i in range(LANES):
        by_lane[i] = sums[i]
    transpose(by_lane)
    for i in range(LANES):
        before[i] = total
        total += by_lane[i]
    cdef vf target = (total + extra) * below_one * uniform, start = splat(0), size = by_lane[0]
    for i in range(1, LANES):
        lane = where_at_least(target, before[i], splat(i), lane)
        start = where_at_least(target, before[i], before[i], start)
        size = where_at_least(target, before[i], by_lane[i], size)
    lane = where_at_least(target, total, splat(LANES), lane)
    # Rounding must not carry the rest past the lane's last weight above zero.
    (<vf*>rests)[0] = where_at_least(target - start, size, size * below_one, target - start)
    store_whole(lanes, lane)


cdef inline int pick_vector(const vf* running, int vectors, int lane, float rest) noexcept nogil:
    """The index of the chosen weight."""
    cdef int i, passed = 0
    for i in range(vectors - 1):
        passed += (<const float*>(running + i))[lane] <= rest
    return passed * LANES + lane


cdef struct Alias:
    float threshold
    uint16_t own, other


cdef inline float build_alias(Alias* table, int length, int32_t* stack) noexcept nogil:
    """Walker's alias table, by Vose's method, in place from weights in `threshold`. Returns their sum."""
    cdef double total = 0
    cdef int i, small = 0, large = length, heaviest = 0
    for i in range(length):
        total += table[i].threshold
        heaviest = i if table[i].threshold > table[heaviest].threshold else heaviest
    if not total > 0:
        return 0
    cdef double scale = length / total, surplus
    cdef uint16_t fallback = table[heaviest].own
    # Light entries pile up from the bottom of the stack and heavy ones from the top.
    for i in range(length):
        table[i].threshold *= scale
        table[i].other = fallback  # for whatever rounding leaves unpaired
        stack[small], stack[large - 1] = i, i
        small += table[i].threshold < 1
        large -= table[i].threshold >= 1
    cdef Alias* heavy
    while large < length and small:
        heavy = table + stack[large]
        surplus = heavy.threshold
        while small and surplus >= 1:
            small -= 1
            table[stack[small]].other = heavy.own
            surplus += table[stack[small]].threshold - 1
        heavy.threshold = surplus
        if surplus < 1:
            stack[small] = stack[large]
            small += 1
        large += 1
    return total


cdef inline int draw_alias(const Alias* table, int64_t length, uint64_t bits) noexcept nogil:
    cdef const Alias* entry = table + (((bits & 0xFFFFFFFFFFULL) * length) >> 40)
    return entry.own if uniform_of(bits) < entry.threshold else entry.other
