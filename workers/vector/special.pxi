# Special functions on vectors, to about float32 precision. The series are from Abramowitz and Stegun (1964):
# 4.1.27 (log), 6.1.41 (log gamma) and 6.3.18 (digamma), each after a shift by the function's recurrence.

cdef inline vf vexp(vf x) noexcept nogil:
    """For x up to 88. Below -40 it gives exp(-40), so that products stay above zero."""
    x = vmax(x, splat(-40))
    cdef vf n = (x * splat(1.44269504) + splat(12582912)) - splat(12582912)  # adding 1.5 × 2^23 rounds
    cdef vf r = x - n * splat(0.693147181), r2 = r * r
    cdef vf high = splat(1 / 24.) + r * splat(1 / 120.) + r2 * splat(1 / 720.)
    return (splat(1) + r + r2 * (splat(0.5) + r * splat(1 / 6.) + r2 * high)) * power_of_two(n)


cdef inline vf vlog(vf x) noexcept nogil:
    cdef vf mantissa
    cdef vf exponent = split_exponent(x, &mantissa)
    cdef vf z = (mantissa - splat(1)) / (mantissa + splat(1)), z2 = z * z
    return exponent * splat(0.693147181) + z * (splat(2) + z2 * (splat(2 / 3.) + z2 * (splat(0.4) + z2 * splat(2 / 7.))))


cdef inline vf digamma_shift(vf x) noexcept nogil:
    """ψ(x + 3) - ψ(x)"""
    cdef vf next = x + splat(1), after = x + splat(2)
    return splat(1) / x + (next + after) / (next * after)


cdef inline vf exp_shifted_digamma(vf x) noexcept nogil:
    """exp(ψ(x + 3)), from the digamma series exponentiated in powers of 1 / (x + 2.5)."""
    cdef vf y = x + splat(2.5), u = splat(1) / y, u2 = u * u
    return y + u * (splat(1 / 24.) + u2 * (splat(-37 / 5760.) + u2 * splat(0.0030)))


cdef inline vf digamma(vf x) noexcept nogil:
    return vlog(exp_shifted_digamma(x)) - digamma_shift(x)


cdef inline vf log_gamma(vf x) noexcept nogil:
    cdef vf y = x + splat(3), u = splat(1) / y, u2 = u * u
    cdef vf series = u * (splat(1 / 12.) + u2 * (splat(-1 / 360.) + u2 * splat(1 / 1260.)))
    cdef vf shift = vlog(x * (x + splat(1)) * (x + splat(2)))
    return (y - splat(0.5)) * vlog(y) - y + splat(0.918938533) + series - shift
