# A 64-bit hash of bytes, by folded multiplication. Shards store its values, so it must not change.

from libc.stdint cimport int64_t, uint8_t, uint64_t
from libc.string cimport memcpy

cdef extern from *:
    """
    static inline uint64_t mix(uint64_t a, uint64_t b) {
        __uint128_t product = (__uint128_t)(a ^ 0x9E3779B97F4A7C15u) * (b ^ 0xD1B54A32D192ED03u);
        return (uint64_t)product ^ (uint64_t)(product >> 64);
    }
    static inline uint64_t low_bytes(int64_t n) {
        n = n < 0 ? 0 : n > 8 ? 8 : n;
        return ((uint64_t)1 << 4 * n << 4 * n) - 1;
    }
    """
    uint64_t mix(uint64_t a, uint64_t b) nogil
    uint64_t low_bytes(int64_t n) nogil


cdef inline uint64_t load(const uint8_t* at) noexcept nogil:
    cdef uint64_t value
    memcpy(&value, at, 8)
    return value


cdef inline uint64_t hash_bytes(const uint8_t* at, int64_t length) noexcept nogil:
    cdef uint64_t state = length
    cdef uint64_t[2] rest = [0, 0]
    while length > 16:
        state = mix(load(at), load(at + 8) ^ state)
        at += 16
        length -= 16
    memcpy(rest, at, length)
    return mix(mix(rest[0], rest[1] ^ state), state)
