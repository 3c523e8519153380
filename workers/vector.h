/* Vector types as wide as the instruction set that is being built, and the operations on them that C lacks.
   `vf` holds LANES floats and `vi` as many int32s. gcc and clang turn their operators into SSE, AVX or NEON. */
#pragma once
#include <stdint.h>
#include <string.h>

#if defined(__AVX512F__)
#define LANES 16
#elif defined(__AVX2__)
#define LANES 8
#else
#define LANES 4
#endif
#if defined(__x86_64__)
#include <immintrin.h>
#elif defined(__aarch64__)
#include <arm_neon.h>
#endif

typedef float vf __attribute__((vector_size(4 * LANES), may_alias));
typedef int32_t vi __attribute__((vector_size(4 * LANES), may_alias));

#define FOUR(F, i, s) F(i, s), F(i + 1, s), F(i + 2, s), F(i + 3, s)
#if LANES == 16
#define EACH_LANE(F, s) FOUR(F, 0, s), FOUR(F, 4, s), FOUR(F, 8, s), FOUR(F, 12, s)
#define EACH_STRIDE(F) F(8) F(4) F(2) F(1)
#elif LANES == 8
#define EACH_LANE(F, s) FOUR(F, 0, s), FOUR(F, 4, s)
#define EACH_STRIDE(F) F(4) F(2) F(1)
#else
#define EACH_LANE(F, s) FOUR(F, 0, s)
#define EACH_STRIDE(F) F(2) F(1)
#endif

/* Lane i of the result is lane F(i, s) of a and b laid end to end. */
#if defined(__clang__)
#define SHUFFLE(a, b, F, s) __builtin_shufflevector(a, b, EACH_LANE(F, s))
#else
#define SHUFFLE(a, b, F, s) __builtin_shuffle(a, b, (vi){EACH_LANE(F, s)})
#endif
#define SAME(i, s) (s)
#define OPPOSITE(i, s) ((i) ^ (s))
#define LOW_HALVES(i, s) ((i) & (s) ? LANES + (i) - (s) : (i))
#define HIGH_HALVES(i, s) ((i) & (s) ? LANES + (i) : (i) + (s))

#define INLINE static inline __attribute__((always_inline))

INLINE vf splat(float x) { return (vf){EACH_LANE(SAME, x)}; }
INLINE float first_lane(vf x) { return x[0]; }
INLINE vf choose(vi mask, vf yes, vf no) { return (vf)((mask & (vi)yes) | (~mask & (vi)no)); }
INLINE vf vmax(vf a, vf b) { return choose(a > b, a, b); }
INLINE vf vabs(vf x) { return (vf)((vi)x & INT32_MAX); }

/* Bit i says whether a[i] >= b[i]. */
INLINE uint64_t at_least(vf a, vf b) {
#if LANES == 16
    return _mm512_cmp_ps_mask(a, b, _CMP_GE_OQ);
#elif LANES == 8
    return _mm256_movemask_ps((vf)(a >= b));
#elif defined(__aarch64__)
    return vaddvq_u32((uint32x4_t)((a >= b) & (vi){1, 2, 4, 8}));
#else
    vi bits = (a >= b) & (vi){1, 2, 4, 8};
    return bits[0] | bits[1] | bits[2] | bits[3];
#endif
}

INLINE vf where_at_least(vf a, vf b, vf yes, vf no) { return choose(a >= b, yes, no); }
INLINE void store_whole(int32_t *out, vf x) { vi whole = __builtin_convertvector(x, vi); memcpy(out, &whole, sizeof whole); }
/* x must not be negative. Every float from 2^23 up is whole already. */
INLINE vf vfloor(vf x) { return choose(x < splat(0x1p23f), __builtin_convertvector(__builtin_convertvector(x, vi), vf), x); }
INLINE vf load_counts(const int32_t *counts) { return __builtin_convertvector(*(const vi *)counts, vf); }

INLINE float sum_lanes(vf x) {
#define FOLD(s) x += SHUFFLE(x, x, OPPOSITE, s);
    EACH_STRIDE(FOLD)
    return x[0];
}

/* Lane i is the sum of rows[i]: far cheaper than LANES separate sums. */
INLINE vf sum_each(const vf *rows) {
    vf x[LANES];
    for (int i = 0; i < LANES; i++) x[i] = rows[i];
#define HALVE(s) \
    for (int i = 0; i < s; i++) x[i] = SHUFFLE(x[i], x[i + s], LOW_HALVES, s) + SHUFFLE(x[i], x[i + s], HIGH_HALVES, s);
    EACH_STRIDE(HALVE)
    return x[0];
}

INLINE void transpose(vf *x) {
#define EXCHANGE(s) \
    _Pragma("GCC unroll 16") for (int i = 0; i < LANES; i++) if (!(i & s)) { \
        vf low = SHUFFLE(x[i], x[i + s], LOW_HALVES, s); \
        x[i + s] = SHUFFLE(x[i], x[i + s], HIGH_HALVES, s); \
        x[i] = low; \
    }
    EACH_STRIDE(EXCHANGE)
}

/* 2^n, for whole n from -126 to 127. */
INLINE vf power_of_two(vf n) { return (vf)((__builtin_convertvector(n, vi) + 127) << 23); }
/* Returns the exponent for which x = mantissa * 2^exponent, with the mantissa near 1. */
INLINE vf split_exponent(vf x, vf *mantissa) {
    vi exponent = ((vi)x - 0x3f3504f3 /* the square root of a half */) >> 23;
    *mantissa = (vf)((vi)x - exponent * (1 << 23));
    return __builtin_convertvector(exponent, vf);
}

/* Fetches into the second-level cache, and leaves the first level to the data that is in use. */
INLINE void prefetch_far(const void *address) { __builtin_prefetch(address, 0, 2); }

/* Makes this thread treat denormal floats as zero, because they are a hundred times slower on some processors.
   Arm does the same, so that its results match. Returns the mode to restore. */
#if defined(__x86_64__)
INLINE uint64_t flush_denormals(void) { uint64_t mode = _mm_getcsr(); _mm_setcsr(mode | 0x8040); return mode; }
INLINE void restore_denormals(uint64_t mode) { _mm_setcsr(mode); }
#elif defined(__aarch64__)
INLINE void restore_denormals(uint64_t mode) { __asm__ volatile("msr fpcr, %0" : : "r"(mode) : "memory"); }
INLINE uint64_t flush_denormals(void) {
    uint64_t mode;
    __asm__ volatile("mrs %0, fpcr" : "=r"(mode));
    restore_denormals(mode | 1 << 24);
    return mode;
}
#else
INLINE uint64_t flush_denormals(void) { return 0; }
INLINE void restore_denormals(uint64_t mode) {}
#endif
