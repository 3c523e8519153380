"""Terms of the collapsed log-likelihood of whole counts. They are in fixed point, so their sums are exact.

With f(n) = log Γ(η + n) - log Γ(η), the likelihood has a term f(count) for each cell.
"""

from libc.math cimport lgamma, llrint, log

include "rows.pxi"

cdef enum:
    TABLED = 2048  # f is looked up for counts under this, which nearly all are
    PER_UNIT = 1 << 20  # leaves room for 10^11 tokens

UNIT = 1.0 / PER_UNIT


cdef struct Rising:
    double eta, log_gamma_of_eta
    int64_t table[TABLED]


cdef void start_rising(Rising* f, double eta) noexcept nogil:
    cdef double total = 0
    cdef int count
    f.eta, f.log_gamma_of_eta = eta, lgamma(eta)
    for count in range(TABLED):
        f.table[count] = llrint(total * PER_UNIT)
        total += log(eta + count)


cdef inline int64_t rising(const Rising* f, int64_t count) noexcept nogil:
    return f.table[count] if count < TABLED else llrint((lgamma(f.eta + count) - f.log_gamma_of_eta) * PER_UNIT)


def sum_of_cells(rows, double eta):
    """`f(rows).sum()` for the counts `rows` (V, K), in multiples of UNIT."""
    cdef Part source = part_of(rows)
    cdef Rising f
    cdef int64_t i, total = 0, size = len(rows.counts)
    with nogil:
        start_rising(&f, eta)
        for i in range(size):
            total += rising(&f, source.counts[i])
    return total


def pair_gains(rows, double eta):
    """What merging each pair of topics adds to `sum_of_cells(rows)`: int64 (K, K), in multiples of UNIT.

    At [a, b] for a < b, it is `(f(rows[:, a] + rows[:, b]) - f(rows[:, a]) - f(rows[:, b])).sum()`. The rest is 0.
    """
    cdef Part source = part_of(rows)
    cdef int64_t[:, ::1] gains = np.zeros((rows.width, rows.width), np.int64)
    cdef int64_t[::1] alone = np.empty(rows.width, np.int64)
    cdef Rising f
    cdef int64_t row, i, j, start, end, gain, length = len(rows)
    with nogil:
        start_rising(&f, eta)
        for row in range(length):
            start, end = source.offsets[row], source.offsets[row + 1]
            for j in range(start, end):
                alone[j - start] = rising(&f, source.counts[j])
            for i in range(start, end):
                for j in range(i + 1, end):
                    gain = rising(&f, source.counts[i] + source.counts[j]) - alone[i - start] - alone[j - start]
                    gains[source.topics[i], source.topics[j]] += max(gain, 0)  # below 0 only by rounding
    return gains.base
