"""Which instruction sets this processor and its operating system support. `setup.py` has the flags of each."""

cdef extern from *:
    """
    #if defined(__x86_64__)
    #define HAS(feature) __builtin_cpu_supports(feature)
    #else
    #define HAS(feature) 0
    #endif
    #if defined(__aarch64__)
    #define HAS_NEON 1
    #else
    #define HAS_NEON 0
    #endif
    #define HAS_AVX2 (HAS("avx2") && HAS("fma") && HAS("bmi") && HAS("bmi2") && HAS("popcnt"))
    #define HAS_AVX512 (HAS_AVX2 && HAS("avx512f") && HAS("avx512dq") && HAS("avx512bw") && HAS("avx512vl"))
    """
    bint HAS_AVX2, HAS_AVX512, HAS_NEON


def supports(instruction_set):
    return {"baseline": True, "avx2": HAS_AVX2, "avx512": HAS_AVX512, "neon": HAS_NEON}[instruction_set]
