"""The variational E-step of LDA (Blei, Ng and Jordan 2003). lda_cluster/core/model.py defines the symbols.

Let c (n,) be the counts of a document's n distinct words, and B (n, K) their rows of Φ. ψ is the digamma function.
From γ = α + sum(c) / K, each inner iteration computes

    weight = exp(ψ(γ));  ratio = c / (B @ weight);  γ = α + weight * (ratio @ B)

until γ settles. The paper's φ, each word's probability of each topic, is ratio[:, None] * B * weight / c[:, None], and
is formed only at the end. B is gathered once and transposed, so that words run across a vector's lanes. A topic that
has been dropped from the document is then skipped at no cost. The other topics are called live.
"""

from libc.math cimport INFINITY, fabsf, llrint

include "vector/common.pxi"
include "vector/special.pxi"
include "tally.pxi"

cdef enum:
    BLOCK = 8  # vectors of words that are kept in registers at once
    # Vectors of the next document's rows that each inner iteration fetches. Many more would stall the arithmetic.
    PREFETCHED_VECTORS = 48
    # Topics are dropped only once one in this many can go, since for fewer, moving the rest costs more than it saves.
    DROP_ONE_IN = 4


cdef struct Settings:
    const vf* table
    int64_t row_vectors
    int64_t n_topics
    const float* alpha
    float alpha_sum
    int inner_iterations
    float tolerance
    float token_tolerance
    float bound_tolerance
    float drop_below
    double per_sum_unit


cdef struct Document:
    # By word, padded with words of count 0:
    int64_t vectors
    int32_t* rows
    vf* counts
    vf* norm  # B @ weight
    vf* ratio
    vf* columns  # B transposed: `vectors` for each topic
    float tokens
    # The next document's words whose rows are still to be prefetched:
    const int32_t* upcoming
    const int32_t* upcoming_end
    # By live topic, padded with topics of weight 0:
    int64_t live
    int32_t* topics
    vf* alpha
    vf* present  # 1, or 0 for padding
    vf* expected  # γ - α
    vf* weight
    vf* products  # ratio * B, not yet summed across lanes


cdef inline void gather(const Settings* settings, const Batch* batch, int64_t index, Document* doc) noexcept nogil:
    cdef float* counts = <float*>doc.counts
    cdef int64_t i, lane, column, n_words = 0, row_vectors = settings.row_vectors
    cdef int32_t row
    for i in range(batch.starts[index], batch.stops[index]):
        row = batch.word_rows[batch.words[i]]
        doc.rows[n_words], counts[n_words] = row, batch.counts[i]
        n_words += row >= 0
    cdef int64_t vectors = vectors_for(n_words)
    for i in range(n_words, vectors * LANES):
        doc.rows[i], counts[i] = doc.rows[0], 0
    cdef vf block[LANES]
    cdef vf tokens = splat(0)
    cdef vf* columns = doc.columns
    for i in range(vectors):
        tokens += doc.counts[i]
        for column in range(row_vectors):
            for lane in range(LANES):
                block[lane] = settings.table[doc.rows[i * LANES + lane] * row_vectors + column]
            transpose(block)
            for lane in range(LANES):
                columns[(column * LANES + lane) * vectors + i] = block[lane]
    doc.vectors, doc.tokens = vectors, sum_lanes(tokens)
    index = min(index + 1, batch.size - 1)
    doc.upcoming, doc.upcoming_end = batch.words + batch.starts[index], batch.words + batch.stops[index]
    index = min(index + 1, batch.size - 1)
    for i in range(batch.starts[index], min(batch.stops[index], batch.starts[index] + PREFETCHED_ENTRIES), 16):
        prefetch(batch.words + i)
        prefetch(batch.counts + i)


cdef inline void prefetch_rows(const Settings* settings, const Batch* batch, Document* doc) noexcept nogil:
    """Fetch a few of the next document's rows, so that the wait for memory overlaps with the arithmetic."""
    cdef const int32_t* end = min(doc.upcoming + PREFETCHED_VECTORS // settings.row_vectors, doc.upcoming_end)
    cdef const char* row
    cdef int64_t i
    while doc.upcoming < end:
        row = <const char*>(settings.table + max(batch.word_rows[doc.upcoming[0]], 0) * settings.row_vectors)
        for i in range(0, settings.row_vectors * sizeof(vf), 64):
            prefetch_far(row + i)
        doc.upcoming += 1


cdef inline void multiply_block(Document* doc, int64_t first, int size) noexcept nogil:
    """Both matrix-vector products for `size` vectors of words. Inlined with a constant size, it runs in registers."""
    cdef vf ratio[BLOCK]
    cdef vf weight, product
    cdef const vf* column
    cdef const vf* columns = doc.columns + first
    cdef const int32_t* topics = doc.topics
    cdef const float* weights = <float*>doc.weight
    cdef vf* products = doc.products
    cdef int64_t j, live = doc.live, vectors = doc.vectors
    cdef int i
    for i in range(size):
        ratio[i] = splat(0)
    for j in range(live):
        weight, column = splat(weights[j]), columns + topics[j] * vectors
        for i in range(size):
            ratio[i] += weight * column[i]
    for i in range(size):
        doc.norm[first + i] = ratio[i]
        ratio[i] = doc.counts[first + i] / ratio[i]
        doc.ratio[first + i] = ratio[i]
    for j in range(live):
        column = columns + topics[j] * vectors
        product = products[j] if first else splat(0)
        for i in range(size):
            product += ratio[i] * column[i]
        products[j] = product


cdef inline float update_gamma(Document* doc) noexcept nogil:
    """Update γ from the weights. Returns the sum of its changes."""
    cdef int64_t i, first = 0
    while doc.vectors - first >= BLOCK:
        multiply_block(doc, first, BLOCK)
        first += BLOCK
    cdef int64_t rest = doc.vectors - first
    if rest == 1: multiply_block(doc, first, 1)
    elif rest == 2: multiply_block(doc, first, 2)
    elif rest == 3: multiply_block(doc, first, 3)
    elif rest == 4: multiply_block(doc, first, 4)
    elif rest == 5: multiply_block(doc, first, 5)
    elif rest == 6: multiply_block(doc, first, 6)
    elif rest == 7: multiply_block(doc, first, 7)
    cdef vf expected, change = splat(0)
    for i in range(vectors_for(doc.live)):
        expected = doc.weight[i] * sum_each(doc.products + i * LANES)
        change += vabs(expected - doc.expected[i])
        doc.expected[i] = expected
    return sum_lanes(change)


cdef inline void update_weights(Document* doc) noexcept nogil:
    cdef int64_t i
    cdef float largest = 0, shift = 0
    # When every γ may be tiny, so is every exp(ψ(γ)). A common factor changes nothing, and keeps the largest near 1.
    if doc.tokens < 0.25 * doc.live:
        for i in range(doc.live):
            largest = max(largest, (<float*>doc.alpha)[i] + (<float*>doc.expected)[i])
        shift = first_lane(digamma_shift(splat(largest)))
    cdef vf gamma, exponent
    for i in range(vectors_for(doc.live)):
        gamma = doc.alpha[i] + doc.expected[i]
        exponent = (splat(shift) - digamma_shift(gamma)) * doc.present[i]
        doc.weight[i] = exp_shifted_digamma(gamma) * doc.present[i] * vexp(exponent)


cdef inline void set_live(Document* doc, int64_t live) noexcept nogil:
    cdef int64_t j
    doc.live = live
    for j in range(live, vectors_for(live) * LANES):
        (<float*>doc.alpha)[j], (<float*>doc.present)[j], (<float*>doc.expected)[j] = 1, 0, 0
        doc.products[j] = splat(0)


cdef inline void drop_unused_topics(Document* doc, float threshold) noexcept nogil:
    cdef int64_t j, alive = 0
    for j in range(vectors_for(doc.live)):
        alive += count_bits(at_least(doc.expected[j], splat(threshold)))
    if DROP_ONE_IN * alive > (DROP_ONE_IN - 1) * doc.live:
        return
    cdef float* alpha = <float*>doc.alpha
    cdef float* expected = <float*>doc.expected
    cdef float value
    alive = 0
    for j in range(doc.live):
        value = expected[j]
        doc.topics[alive], alpha[alive], expected[alive] = doc.topics[j], alpha[j], value
        alive += value >= threshold
    set_live(doc, alive)


cdef inline float bound(const Settings* settings, const Document* doc) noexcept nogil:
    """lda-c's bound. With γ - α equal to the sum of φ, its terms in E[log θ] cancel, and a dropped one's vanish."""
    cdef vf terms, total = splat(0)
    cdef int64_t i
    for i in range(doc.vectors):
        total += doc.counts[i] * vlog(doc.norm[i])
    for i in range(vectors_for(doc.live)):
        terms = log_gamma(doc.alpha[i] + doc.expected[i]) - log_gamma(doc.alpha[i])
        total += (terms - doc.expected[i] * vlog(doc.weight[i])) * doc.present[i]
    terms = log_gamma(splat(settings.alpha_sum)) - log_gamma(splat(settings.alpha_sum + doc.tokens))
    return sum_lanes(total) + first_lane(terms)


cdef void fit(const Settings* settings, const Batch* batch, Document* doc) noexcept nogil:
    cdef int64_t k, done = 0, n_topics = settings.n_topics
    cdef float change, previous, current = 0, even_share = doc.tokens / n_topics
    for k in range(n_topics):
        doc.topics[k], (<float*>doc.alpha)[k] = k, settings.alpha[k]
        (<float*>doc.present)[k], (<float*>doc.expected)[k] = 1, even_share
    set_live(doc, n_topics)
    # The threshold is at most half an even share, so that some topic stays however small the counts are.
    cdef float threshold = min(settings.drop_below, <float>0.5 * even_share)
    cdef float settled = min(settings.tolerance * n_topics, settings.token_tolerance * doc.tokens)
    while True:
        prefetch_rows(settings, batch, doc)
        if done:
            update_weights(doc)
        else:
            # The first weights are γ itself. With a short document's tiny γ, exp(ψ(γ)) would give every word to the
            # topic with the largest α.
            for k in range(vectors_for(n_topics)):
                doc.weight[k] = (doc.alpha[k] + doc.expected[k]) * doc.present[k]
        change = update_gamma(doc)
        done += 1
        # The first inner iteration is no variational update, so its change says nothing of whether γ has settled.
        if done >= settings.inner_iterations or (done > 1 and change < settled):
            return
        if settings.bound_tolerance > 0:
            previous, current = current, bound(settings, doc)
            if done > 1 and current - previous <= settings.bound_tolerance * fabsf(previous):
                return
        if threshold > 0:
            drop_unused_topics(doc, threshold)


cdef void count_words(Document* doc, Adder* shared, float per_unit, bint carry, uint64_t key) noexcept nogil:
    """Tally c × φ, rounded to whole units.

    With `carry`, what rounding takes from one topic goes to the next, so that a word keeps its whole count however
    thinly it is spread. The first remainder follows the document's key, and so favours no topic.
    """
    cdef vf shares[16]  # room for 64 words at any width
    cdef vf weight, share
    cdef vf* remainders = doc.norm  # no longer needed
    cdef const vf* column
    cdef int64_t i, j, first
    cdef uint64_t bits
    cdef int32_t topic
    cdef const int32_t* rows = doc.rows
    cdef Adder adder = shared[0]
    for i in range(doc.vectors):
        remainders[i] = splat(0.01 + 0.98 * (((key * 0x9E3779B97F4A7C15ULL) >> 40) / 16777216.0) if carry else 0.5)
    for j in range(doc.live):
        topic = doc.topics[j]
        weight = splat((<float*>doc.weight)[j] * per_unit)
        column = doc.columns + topic * doc.vectors
        first = 0
        while first < doc.vectors:
            bits = 0
            for i in range(min(64 // LANES, doc.vectors - first)):
                shares[i] = share = column[first + i] * doc.ratio[first + i] * weight + remainders[first + i]
                if carry:
                    remainders[first + i] = share - vfloor(share)
                bits |= at_least(shares[i], splat(1)) << (i * LANES)
            while bits:
                i = lowest_bit(bits)
                bits &= bits - 1
                tally_add(&adder, rows[first * LANES + i], topic, <int64_t>(<float*>shares)[i])
            first += 64 // LANES
    shared.next = adder.next


cdef inline void count_alpha(const Settings* settings, Document* doc, int64_t* sums) noexcept nogil:
    """Add ψ(γ) - ψ(α) for each topic and, last, for their totals."""
    cdef int64_t j
    for j in range(vectors_for(doc.live)):
        doc.products[j] = digamma(doc.alpha[j] + doc.expected[j]) - digamma(doc.alpha[j])
    for j in range(doc.live):
        sums[doc.topics[j]] += llrint((<float*>doc.products)[j] * settings.per_sum_unit)
    cdef vf rise = digamma(splat(settings.alpha_sum + doc.tokens)) - digamma(splat(settings.alpha_sum))
    sums[settings.n_topics] += llrint(first_lane(rise) * settings.per_sum_unit)


def run(
    documents,
    const float[:, ::1] table,
    alpha,
    *,
    int inner_iterations,
    float tolerance,
    double sum_unit,
    float token_tolerance=INFINITY,
    float bound_tolerance=0,
    float drop_below=0,
    tally=None,
    double unit=1,
    bint keep_totals=False,
    float[:, ::1] expected=None,
    double[::1] lengths=None,
):
    """Fit γ to each of D documents, with Φ fixed.

    documents: a `Documents`, whose `word_rows` point into `table`.
    table (V, K padded with zeros to whole vectors): Φ, aligned to a vector.
    alpha (K,) float64: α.
    inner_iterations: the most updates of one document's γ.
    tolerance, token_tolerance: a document has settled when γ's mean change is under the first, and its whole change is
        under the second times its tokens.
    bound_tolerance: if above 0, it has also settled when its bound gains no more than this share.
    drop_below: a topic with fewer expected tokens than this may be dropped from the document.
    tally (V, K): a `Tally` that gains the expected counts, in multiples of `unit`. With `keep_totals`, they are rounded
        so that each word keeps its whole count.
    expected (D, K), lengths (D,): without a tally, these zeroed arrays receive γ - α and each document's tokens.

    Returns int64 sums over the documents that have words. "documents" is their number. "tokens", "bound" and
    "alpha" (K + 1,) are in multiples of `sum_unit`; the last is ψ(γ) - ψ(α) for each topic, and then ψ(Σγ) - ψ(Σα).
    """
    cdef Batch batch = batch_of(documents)
    cdef const float[::1] alpha32 = alpha.astype(np.float32)
    cdef int64_t n_topics = len(alpha), row_vectors = table.shape[1] // LANES
    cdef Settings settings = Settings(
        <const vf*>&table[0, 0], row_vectors, n_topics, &alpha32[0], alpha.sum(),
        inner_iterations, tolerance, token_tolerance, bound_tolerance, drop_below, 1 / sum_unit,
    )
    cdef int64_t by_word = (vectors_for((documents.stops - documents.starts).max(initial=0)) + 1) * sizeof(vf)
    cdef int64_t by_topic = row_vectors * sizeof(vf)
    cdef Document doc
    memory = []
    doc.rows, doc.counts = <int32_t*>scratch(memory, by_word), <vf*>scratch(memory, by_word)
    doc.norm, doc.ratio = <vf*>scratch(memory, by_word), <vf*>scratch(memory, by_word)
    doc.columns = <vf*>scratch(memory, by_word * row_vectors * LANES)
    doc.topics, doc.alpha = <int32_t*>scratch(memory, by_topic), <vf*>scratch(memory, by_topic)
    doc.present, doc.expected = <vf*>scratch(memory, by_topic), <vf*>scratch(memory, by_topic)
    doc.weight, doc.products = <vf*>scratch(memory, by_topic), <vf*>scratch(memory, by_topic * LANES)

    cdef bint counting = tally is not None
    cdef Adder adder
    if counting:
        adder = start_adding(counter_of(tally))
    cdef int64_t[::1] alpha_sums = np.zeros(n_topics + 1, np.int64)
    cdef int64_t index, j, total_bound = 0, fitted = 0, tokens = 0
    cdef uint64_t mode
    with nogil:
        mode = flush_denormals()
        for index in range(batch.size):
            gather(&settings, &batch, index, &doc)
            if doc.vectors == 0:
                continue
            fit(&settings, &batch, &doc)
            fitted += 1
            tokens += llrint(doc.tokens * settings.per_sum_unit)
            total_bound += llrint(bound(&settings, &doc) * settings.per_sum_unit)
            if counting:
                count_words(&doc, &adder, 1 / unit, keep_totals, batch.keys[index])
                count_alpha(&settings, &doc, &alpha_sums[0])
            else:
                lengths[index] = doc.tokens
                for j in range(doc.live):
                    expected[index, doc.topics[j]] = (<float*>doc.expected)[j]
        if counting:
            finish_adding(&adder)
        restore_denormals(mode)
    sums = {"documents": fitted, "tokens": tokens, "bound": total_bound, "alpha": alpha_sums.base}
    return {name: np.asarray(value, np.int64) for name, value in sums.items()}
