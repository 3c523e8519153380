"""Drawing Φ from whole counts. Each word has its own random stream, so the blocks and threads change nothing."""

from libc.math cimport exp, expm1, fabs, floor, lgamma, log, sqrt

include "rows.pxi"
include "random.pxi"

cdef enum:
    LARGE_MEAN = 10  # where Hörmann's method for the Poisson begins to hold
    # The output has room for the expected number of cells, and so many standard deviations and cells more.
    SPARE_DEVIATIONS = 12
    SPARE_CELLS = 100


cdef struct Stream:
    uint64_t state
    double spare_normal  # or 0


cdef inline int64_t small_poisson(Stream* stream, double mean, double chance_of_none) noexcept nogil:
    """By inversion."""
    cdef double rest = next_uniform(&stream.state), chance = chance_of_none
    cdef int64_t value = 0
    while rest > chance > 0:
        rest -= chance
        value += 1
        chance *= mean / value
    return value


cdef int64_t poisson(Stream* stream, double mean) noexcept nogil:
    """For a large mean, by transformed rejection with a squeeze (Hörmann 1993), in that paper's symbols."""
    if mean < LARGE_MEAN:
        return small_poisson(stream, mean, exp(-mean))
    cdef double b = 0.931 + 2.53 * sqrt(mean), a = 0.02483 * b - 0.059, u, v, us, k
    while True:
        u, v = next_uniform(&stream.state) - 0.5, next_uniform(&stream.state)
        us = 0.5 - fabs(u)
        k = floor((2 * a / us + b) * u + mean + 0.43)
        if us >= 0.07 and v <= 0.9277 - 3.6224 / (b - 2):
            return <int64_t>k
        if k >= 0 and (us >= 0.013 or v <= us):
            if log(v * (1.1239 + 1.1328 / (b - 3.4)) / (a / (us * us) + b)) <= k * log(mean) - mean - lgamma(k + 1):
                return <int64_t>k


cdef inline double normal(Stream* stream) noexcept nogil:
    """By the polar method, which gives two at a time."""
    cdef double x = stream.spare_normal, y = 0, radius = 1
    if x:
        stream.spare_normal = 0
        return x
    while radius >= 1:
        x, y = 2 * next_uniform(&stream.state) - 1, 2 * next_uniform(&stream.state) - 1
        radius = x * x + y * y
    radius = sqrt(-2 * log(radius) / radius)
    stream.spare_normal = y * radius
    return x * radius


cdef inline double gamma(Stream* stream, double shape) noexcept nogil:
    """For a shape of at least 1 (Marsaglia and Tsang 2000), in that paper's symbols."""
    cdef double d = shape - 1 / 3., c = 1 / sqrt(9 * d), x, v, u
    while True:
        x = normal(stream)
        v = 1 + c * x
        if v > 0:
            v, u = v * v * v, next_uniform(&stream.state)
            if u < 1 - 0.0331 * (x * x) * (x * x) or log(u) < 0.5 * x * x + d * (1 - v + log(v)):
                return d * v


cdef draw(rows, int64_t first_word, int64_t width, double eta, uint64_t seed, double rate, double per_unit):
    """Poisson draws, or with `per_unit` Gamma draws in those units.

    Most cells have no count and would draw 0. So a Poisson process with `rate` points in a cell runs along each row,
    and such a cell is drawn only if it has a point, given the place of its first one.
    """
    cdef Part source = part_of(rows)
    cdef int64_t length = len(rows), row, i, end, topic, count, value, size = 0
    cdef double expected = -expm1(-rate) * length * width, spare = SPARE_DEVIATIONS * sqrt(expected), point, into
    cdef int64_t capacity = min(length * width, len(rows.counts) + int(expected + spare) + SPARE_CELLS)
    cdef Output out = Output(length, capacity)
    cdef double chances_of_none[LARGE_MEAN]
    cdef Stream stream
    for count in range(LARGE_MEAN):
        chances_of_none[count] = exp(-count - eta)
    with nogil:
        for row in range(length):
            stream = Stream(state_for(first_word + row, seed), 0)
            i, end = source.offsets[row], source.offsets[row + 1]
            point = -log(next_uniform(&stream.state)) / rate
            while (i < end or point < width) and size <= capacity:
                if i < end and source.topics[i] <= point:
                    topic, count = source.topics[i], source.counts[i]
                    i += 1
                    if per_unit:
                        value = <int64_t>(gamma(&stream, count + eta) * per_unit + 0.5)
                    elif count + eta < LARGE_MEAN:
                        value = small_poisson(&stream, count + eta, chances_of_none[count])
                    else:
                        value = poisson(&stream, count + eta)
                else:
                    topic = <int64_t>point
                    into = point - topic
                    if per_unit:  # Gamma(η) is Gamma(1 + η) × U^(1/η), and -log U is the wait for the point
                        value = <int64_t>(gamma(&stream, 1 + eta) * exp(-into * rate / eta) * per_unit + 0.5)
                    else:
                        value = 1 + poisson(&stream, eta * (1 - into))
                if point < topic + 1:
                    point = topic + 1 - log(next_uniform(&stream.state)) / rate
                out.topics[size], out.counts[size] = topic, value
                size += value != 0
            out.offsets[row + 1] = size
    if size > capacity:
        raise MemoryError
    return out.arrays()


def poisson_rows(rows, *, first_word, width, eta, seed):
    """Draw Poisson(n_kv + η) in each cell: the Pólya urn's Φ before it is normalised (Terenin et al. 2019).

    rows (n, at most width): the counts n_kv of the words from `first_word` on.
    Returns the offsets, topics and counts of rows (n, width).
    """
    return draw(rows, first_word, width, eta, seed, eta, 0)


def gamma_rows(rows, *, first_word, width, eta, seed, unit):
    """Draw Gamma(n_kv + η) in each cell: a Dirichlet's Φ before it is normalised (Magnusson et al. 2018).

    The arguments and result are those of `poisson_rows`, and the draws are rounded to multiples of `unit`.
    """
    # Gamma(1 + η) stays under 50 + 2η, so a longer wait than this rate would round to nothing.
    return draw(rows, first_word, width, eta, seed, eta * log((50 + 2 * eta) / (unit / 2)), 1 / unit)
