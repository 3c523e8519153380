# The one generator of random numbers. Its state is a single integer, so each document or word can have its own.

from libc.stdint cimport uint64_t


cdef inline uint64_t next_bits(uint64_t* state) noexcept nogil:
    """SplitMix64 (Steele, Lea and Flood 2014)."""
    state[0] += 0x9E3779B97F4A7C15ULL
    cdef uint64_t bits = state[0]
    bits = (bits ^ (bits >> 30)) * 0xBF58476D1CE4E5B9ULL
    bits = (bits ^ (bits >> 27)) * 0x94D049BB133111EBULL
    return bits ^ (bits >> 31)


cdef inline uint64_t state_for(uint64_t key, uint64_t seed) noexcept nogil:
    cdef uint64_t state = key * 0x9E3779B97F4A7C15ULL + seed
    return next_bits(&state)


cdef inline double next_uniform(uint64_t* state) noexcept nogil:
    """Strictly between 0 and 1."""
    return (<long long>(next_bits(state) >> 12) + 0.5) * 2.0**-52
