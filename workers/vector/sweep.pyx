"""The sweep that all samplers share (Magnusson et al. 2018). lda_cluster/core/model.py defines the symbols.

With Φ fixed, each token in turn draws its topic k in proportion to

    φ[word, k] * (α[k] + m[k]),     where m counts the document's other tokens in each topic.

With few topics, that is one product of vectors. With many, it is the sum of two terms. The m term runs over the topics
that the document has, each of which has a slot, and the α term uses the word's running sums. Both ways are exact.

Each draw in a document must wait for the one before. So LANES documents are swept together, one token each per round.
"""

from libc.string cimport memcpy, memset

include "vector/common.pxi"
include "vector/special.pxi"
include "tally.pxi"
include "vector/choice.pxi"
include "vector/topic_index.pxi"

cdef enum:
    AHEAD = 2  # tokens between a prefetch and its use
    # A draw from the α term that lands on the token's own count is repeated, at most this often. Without a limit, a
    # word that has no other count could be redrawn almost for ever.
    MOST_REDRAWS = 16
    UNROLLED_COUNT = 8  # Few words occur more often in a document, so listing this many rarely needs a branch.
    PREFETCHED_GROUPS = 32  # of a word in the sparse index: four cache lines, which cover 1,024 topics
    NONE = -1
    UNASSIGNED = 0xFFFF


cdef struct Settings:
    int n_topics
    int vectors
    const vf* table  # dense Φ
    Index index  # or sparse
    const float* alpha
    const float* smoothing  # by topic: η's part of φ
    const float* one_token  # by topic: what one token adds to φ, if each is to be left out of its own draw


cdef struct Document:
    # By token: the current one, the first, and the end.
    int32_t* row
    uint16_t* topic
    int32_t* rows
    uint16_t* topics
    int32_t* rows_end
    int sweeps_left
    int tries  # at the current token
    # By slot. With dense Φ, slot k is topic k.
    int slots
    int32_t* counts
    float* weights  # α + m with dense Φ; with sparse Φ, the φ of the current word
    vf* running
    uint16_t* slot_topics
    int32_t* slot_of  # by topic, or NONE
    int32_t current_row
    float own_weight  # what `weights` held before the current token was left out


cdef inline float without_own(const Settings* settings, float phi, int topic) noexcept nogil:
    return max(phi - settings.one_token[topic], settings.smoothing[topic])


cdef inline const vf* dense_row(const Settings* settings, int32_t row, int vectors) noexcept nogil:
    return settings.table + <int64_t>row * vectors


cdef inline void take_out_dense(const Settings* settings, Document* doc, int vectors, bint leave_out) noexcept nogil:
    cdef int i, topic = doc.topic[0]
    for i in range(0, vectors * sizeof(vf), 64):
        prefetch(<const char*>dense_row(settings, doc.row[AHEAD], vectors) + i)
    if not leave_out and topic == UNASSIGNED:
        return
    cdef int32_t count = doc.counts[topic] - 1
    cdef float phi, weight = count + settings.alpha[topic]
    if leave_out:
        phi = (<const float*>dense_row(settings, doc.row[0], vectors))[topic]
        weight *= without_own(settings, phi, topic) / phi
    doc.counts[topic], doc.weights[topic] = count, weight


cdef inline void put_back_dense(const Settings* settings, Document* doc, int topic, bint leave_out) noexcept nogil:
    cdef int old = doc.topic[0]
    if leave_out:
        doc.weights[old] = doc.counts[old] + settings.alpha[old]
    cdef int32_t count = doc.counts[topic] + 1
    doc.topic[0], doc.counts[topic], doc.weights[topic] = topic, count, count + settings.alpha[topic]


cdef inline int unmoved(const Document* doc) noexcept nogil:
    """Where a token goes when no topic has its word."""
    return 0 if doc.topic[0] == UNASSIGNED else doc.topic[0]


cdef inline int slot_for(Document* doc, int topic, int spare) noexcept nogil:
    """The topic's slot. A new one takes the place of `spare` if that is empty."""
    if doc.slot_of[topic] == NONE:
        if spare != NONE and doc.counts[spare] == 0:
            doc.slot_of[doc.slot_topics[spare]] = NONE
        else:
            spare = doc.slots
            doc.slots += 1
        doc.slot_of[topic], doc.slot_topics[spare], doc.current_row = spare, topic, NONE
    return doc.slot_of[topic]


cdef inline void take_out_sparse(const Settings* settings, Document* doc, bint leave_out) noexcept nogil:
    cdef const Index* index = &settings.index
    cdef int32_t row = doc.row[0], upcoming = doc.row[AHEAD]
    cdef const Group* groups = index.groups + upcoming * index.n_groups
    cdef int slot, topic
    prefetch(index.words + upcoming)
    for slot in range(0, min(index.n_groups, PREFETCHED_GROUPS), 8):
        prefetch(groups + slot)
    prefetch(index.values + index.words[doc.row[1]].first)
    cdef float* weights = doc.weights
    cdef const uint16_t* slot_topics = doc.slot_topics
    if row != doc.current_row:
        groups, doc.current_row = index.groups + row * index.n_groups, row
        for slot in range(doc.slots):
            topic = slot_topics[slot]
            weights[slot] = look_up(index, groups, topic) + settings.smoothing[topic]
    topic = doc.topic[0]
    if topic != UNASSIGNED:
        slot = doc.slot_of[topic]
        doc.counts[slot] -= 1
        if leave_out:
            doc.own_weight = weights[slot]
            weights[slot] = without_own(settings, weights[slot], topic)


cdef int draw_from_prior(const Settings* settings, Document* doc, uint64_t* random) noexcept nogil:
    """A topic in proportion to α φ, or NONE if the whole draw is to be repeated."""
    cdef const Index* index = &settings.index
    cdef Word word = index.words[doc.row[0]]
    cdef float mass = word.prior_mass + index.smoothing_mass, value
    if not mass > 0:
        return unmoved(doc)
    if uniform_of(next_bits(random)) * mass < index.smoothing_mass or not word.prior_mass > 0:
        return draw_alias(index.smoothing, settings.n_topics, next_bits(random))
    cdef int topic = pick_topic(index, settings.alpha, doc.row[0], next_uniform(random))
    if settings.one_token and topic == doc.topic[0] and doc.tries < MOST_REDRAWS:
        # φ counts the token itself, so that share of it is rejected.
        value = look_up(index, index.groups + doc.row[0] * index.n_groups, topic)
        if uniform_of(next_bits(random)) * value < settings.one_token[topic]:
            doc.tries += 1
            return NONE
    return topic


cdef inline void put_back_sparse(Document* doc, int slot, int topic, bint leave_out) noexcept nogil:
    """Into `slot`, or if that is NONE, into `topic`."""
    if leave_out:
        doc.weights[doc.slot_of[doc.topic[0]]], doc.tries = doc.own_weight, 0
    if slot == NONE:
        slot = slot_for(doc, topic, NONE if doc.topic[0] == UNASSIGNED else doc.slot_of[doc.topic[0]])
    doc.counts[slot] += 1
    doc.topic[0] = doc.slot_topics[slot]


cdef struct Job:
    Batch batch
    int64_t next_document
    uint16_t* next_topics
    uint64_t seed
    int sweeps
    bint start
    int scatter_over
    Adder words, histogram, pairs
    bint count_pairs


cdef inline int64_t list_tokens(const Batch* batch, int64_t index, int32_t* rows) noexcept nogil:
    cdef int64_t i, j, count, length = 0
    cdef int32_t row
    cdef const int32_t* words = batch.words
    cdef const int32_t* word_rows = batch.word_rows
    cdef const float* counts = batch.counts
    for i in range(batch.starts[index], batch.stops[index]):
        row = word_rows[words[i]]
        count = <int64_t>counts[i] if row >= 0 else 0
        for j in range(UNROLLED_COUNT):
            rows[length + j] = row
        for j in range(UNROLLED_COUNT, count):
            rows[length + j] = row
        length += count
    for j in range(AHEAD + 1):
        rows[length + j] = 0
    return length


cdef bint load(const Settings* settings, Job* job, Document* doc, uint64_t* random) noexcept nogil:
    """Take up the next document that has words, if there is one."""
    cdef int64_t i, length = 0
    while length == 0:
        if job.next_document == job.batch.size:
            return False
        length = list_tokens(&job.batch, job.next_document, doc.rows)
        random[0] = state_for(job.batch.keys[job.next_document], job.seed)
        job.next_document += 1
    cdef uint16_t* topics = job.next_topics
    cdef int32_t* counts = doc.counts
    job.next_topics += length
    # The next document is wanted in a few rounds, and too much else is read meanwhile for the processor to guess it.
    if job.next_document < job.batch.size:
        for i in range(0, PREFETCHED_ENTRIES, 16):
            prefetch(job.batch.words + job.batch.starts[job.next_document] + i)
            prefetch(job.batch.counts + job.batch.starts[job.next_document] + i)
            prefetch(job.next_topics + 2 * i)
    doc.row, doc.rows_end, doc.topic, doc.topics = doc.rows, doc.rows + length, topics, topics
    doc.sweeps_left, doc.current_row = job.sweeps, NONE
    if job.scatter_over:
        for i in range(length):
            topics[i] = ((next_bits(random) >> 32) * job.scatter_over) >> 32
    elif job.start:
        for i in range(length):
            topics[i] = UNASSIGNED
    if topics[0] == UNASSIGNED:
        length = 0
    if settings.table:
        # Neighbours often share a topic. Counting the two halves side by side shortens the wait on each count.
        for i in range(length // 2):
            counts[topics[i]] += 1
            counts[topics[length - 1 - i]] += 1
        if length & 1:
            counts[topics[length // 2]] += 1
        for i in range(settings.vectors):
            (<vf*>doc.weights)[i] = load_counts(counts + i * LANES) + (<const vf*>settings.alpha)[i]
    else:
        for i in range(length):
            counts[slot_for(doc, topics[i], NONE)] += 1
    return True


cdef void count_pairs(const Document* doc, Adder* adder) noexcept nogil:
    """For each pair of the document's topics: log Γ(m + n) - log Γ(m) - log Γ(n) in 256ths, and in the next row 1."""
    cdef int a, b, low, high
    cdef vf m, n, gain
    for a in range(doc.slots):
        for b in range(a if doc.counts[a] else 0):
            if doc.counts[b]:
                m, n = splat(doc.counts[a]), splat(doc.counts[b])
                gain = log_gamma(m + n) - log_gamma(m) - log_gamma(n)
                low, high = min(doc.slot_topics[a], doc.slot_topics[b]), max(doc.slot_topics[a], doc.slot_topics[b])
                tally_add(adder, 2 * low, high, <int64_t>(first_lane(gain) * 256 + 0.5))
                tally_add(adder, 2 * low + 1, high, 1)


cdef void unload(const Settings* settings, Job* job, Document* doc) noexcept nogil:
    """Count the document, and clear its slots."""
    cdef Adder words = job.words
    cdef const int32_t* rows = doc.rows
    cdef const uint16_t* topics = doc.topics
    cdef int64_t i, slot, length = doc.rows_end - rows
    cdef uint64_t bits
    for i in range(length):
        tally_add(&words, rows[i], topics[i], 1)
    job.words.next = words.next
    if job.count_pairs:
        count_pairs(doc, &job.pairs)
    tally_add(&job.histogram, length, settings.n_topics, 1)
    for i in range(vectors_for(doc.slots)):
        bits = at_least(load_counts(doc.counts + i * LANES), splat(1))
        while bits:
            slot = i * LANES + lowest_bit(bits)
            bits &= bits - 1
            tally_add(&job.histogram, doc.counts[slot], doc.slot_topics[slot], 1)
        (<vf*>doc.counts)[i] = splat(0)
    if not settings.table:
        for slot in range(doc.slots):
            doc.slot_of[doc.slot_topics[slot]] = NONE
        doc.slots = 0


cdef inline void take_out(const Settings* settings, Document* doc, int dense_vectors, bint leave_out) noexcept nogil:
    if dense_vectors:
        take_out_dense(settings, doc, dense_vectors, leave_out)
    else:
        take_out_sparse(settings, doc, leave_out)


cdef inline void sweep(Settings* shared, Job* job, Document* docs, int dense_vectors, bint leave_out) noexcept nogil:
    """`dense_vectors` is 0 for sparse Φ. Inlined with constant arguments, it becomes tight loops for each case."""
    cdef Settings settings = shared[0]
    cdef vf sums[LANES]
    cdef uint64_t random[LANES]
    cdef int32_t lanes[LANES]
    cdef vf extras = splat(0), uniforms, rests, total
    cdef int i, d, slot, topic = 0, active = 0, vectors = dense_vectors
    cdef Document* doc
    cdef const vf* row
    cdef vf* running
    for d in range(LANES):
        sums[d], random[d] = splat(0), 0
    while active < LANES and load(shared, job, docs + active, random + active):
        take_out(&settings, docs + active, dense_vectors, leave_out)
        active += 1
    while active:
        for d in range(LANES):
            (<float*>&uniforms)[d] = uniform_of(next_bits(random + d))
        if not dense_vectors:
            slot = 1
            for d in range(active):
                slot = max(slot, docs[d].slots)
                (<float*>&extras)[d] = settings.index.words[docs[d].row[0]].prior_mass + settings.index.smoothing_mass
            vectors = vectors_for(slot)
        # In the same order as below, which gives each document's last stores time to settle.
        for d in reversed(range(active)):
            doc, total = docs + d, splat(0)
            running, row = doc.running, dense_row(&settings, doc.row[0], vectors) if dense_vectors else NULL
            for i in range(vectors):
                total += (<vf*>doc.weights)[i] * (row[i] if dense_vectors else load_counts(doc.counts + i * LANES))
                running[i] = total
            sums[d] = total
        pick_lanes(sums, extras, uniforms, lanes, <float*>&rests)
        d = active
        while d:
            d -= 1
            doc, slot = docs + d, NONE
            if lanes[d] < LANES:
                slot = pick_vector(doc.running, vectors, lanes[d], (<float*>&rests)[d])
            elif dense_vectors:
                slot = unmoved(doc)
            else:
                topic = draw_from_prior(shared, doc, random + d)
                if topic == NONE:
                    continue
            if dense_vectors:
                put_back_dense(&settings, doc, slot, leave_out)
            else:
                put_back_sparse(doc, slot, topic, leave_out)
            doc.row, doc.topic = doc.row + 1, doc.topic + 1
            if doc.row == doc.rows_end:
                doc.row, doc.topic, doc.sweeps_left = doc.rows, doc.topics, doc.sweeps_left - 1
                if doc.sweeps_left == 0:
                    unload(shared, job, doc)
                    if not load(shared, job, doc, random + d):
                        active -= 1
                        docs[d], docs[active], random[d] = docs[active], docs[d], random[active]
                        continue
            take_out(&settings, doc, dense_vectors, leave_out)


cdef inline void sweep_any_width(Settings* settings, Job* job, Document* docs, bint leave_out) noexcept nogil:
    if not settings.table: sweep(settings, job, docs, 0, leave_out)
    elif settings.vectors == 1: sweep(settings, job, docs, 1, leave_out)
    elif settings.vectors == 2: sweep(settings, job, docs, 2, leave_out)
    elif settings.vectors == 3: sweep(settings, job, docs, 3, leave_out)
    elif settings.vectors == 4: sweep(settings, job, docs, 4, leave_out)
    elif settings.vectors == 7: sweep(settings, job, docs, 7, leave_out)  # the default 50 topics, on AVX2
    else: sweep(settings, job, docs, max(settings.vectors, 5), leave_out)


cdef const float* padded(list owner, values, int vectors) except NULL:
    cdef const float[::1] source = np.ascontiguousarray(values, np.float32)
    return <const float*>memcpy(scratch(owner, vectors * sizeof(vf)), &source[0], source.shape[0] * sizeof(float))


def run(
    documents,
    uint16_t[::1] assignments,
    *,
    phi,
    alpha,
    smoothing,
    one_token,
    tallies,
    int64_t longest_document,
    uint64_t seed,
    int sweeps=1,
    bint start=False,
    int scatter_over=0,
):
    """Draw a new topic for each of the documents' N tokens, `sweeps` times over, and count the result.

    documents: a `Documents` with whole counts, whose `word_rows` point into `phi`.
    assignments (N,): z, the topic of each token, document after document. It is updated in place.
    phi: Φ, as a `SparseTopics`, or as an aligned float32 table (V, K padded with zeros to whole vectors).
    alpha (K,): α.
    smoothing (K,): φ of a word that has no count in the topic, η / (n_k + Vη).
    one_token (K,) or None: what one token adds to φ, 1 / (n_k + Vη). If given, each token is left out of the φ that
        it is drawn from.
    tallies: a `Tally` by name.
        "words" (V, K) gains the tokens of each word in each topic.
        "histogram" (longest_document + 1, K + 1) gains the documents that have each count in each topic. Its last
            column counts documents by their length.
        "pairs" (2K, K), if present, gains what `count_pairs` describes.
    longest_document: the most tokens in any document.
    seed: with a document's key, it decides that document's draws.
    start: the tokens have no topics yet, and get them one by one in the first sweep.
    scatter_over: if above 0, each token first gets one of this many topics at random.
    """
    memory = []
    cdef Settings settings
    cdef const float[:, ::1] table
    settings.n_topics, settings.vectors, settings.table = len(alpha), vectors_for(len(alpha)), NULL
    settings.alpha = padded(memory, alpha, settings.vectors)
    settings.smoothing = padded(memory, smoothing, settings.vectors)
    settings.one_token = NULL if one_token is None or start else padded(memory, one_token, settings.vectors)
    if isinstance(phi, SparseTopics):
        settings.index = (<SparseTopics>phi).index
    else:
        table = phi
        settings.table = <const vf*>&table[0, 0]

    cdef Job job
    job.batch, job.next_document, job.next_topics, job.seed = batch_of(documents), 0, &assignments[0], seed
    job.sweeps, job.start, job.scatter_over = sweeps, start, scatter_over
    job.words, job.histogram = start_adding(counter_of(tallies["words"])), start_adding(counter_of(tallies["histogram"]))
    job.count_pairs = "pairs" in tallies
    if job.count_pairs:
        job.pairs = start_adding(counter_of(tallies["pairs"]))

    cdef Document docs[LANES]
    cdef int64_t d, k, by_slot = settings.vectors * sizeof(vf)
    # One block for all, in strides that keep the documents from crowding the same cache sets.
    cdef int64_t stride = (5 * by_slot + (longest_document + 16) * sizeof(int32_t) + 63) // 64 * 64 | 64
    cdef char* block = <char*>scratch(memory, LANES * stride)
    for d in range(LANES):
        docs[d].counts, docs[d].weights = <int32_t*>block, <float*>(block + by_slot)
        docs[d].running, docs[d].slot_topics = <vf*>(block + 2 * by_slot), <uint16_t*>(block + 3 * by_slot)
        docs[d].slot_of, docs[d].rows = <int32_t*>(block + 4 * by_slot), <int32_t*>(block + 5 * by_slot)
        docs[d].slots, docs[d].tries = settings.n_topics if settings.table else 0, 0
        for k in range(settings.n_topics):
            docs[d].slot_topics[k], docs[d].slot_of[k] = k, NONE
        block += stride
    cdef uint64_t mode, random
    with nogil:
        mode = flush_denormals()
        if sweeps == 0:
            while load(&settings, &job, docs, &random):
                unload(&settings, &job, docs)
        elif settings.one_token:
            sweep_any_width(&settings, &job, docs, True)
        else:
            sweep_any_width(&settings, &job, docs, False)
        finish_adding(&job.words)
        finish_adding(&job.histogram)
        if job.count_pairs:
            finish_adding(&job.pairs)
        restore_denormals(mode)


def pick_at(weights, float uniform):
    """For tests: the index that a sweep picks in `weights` (K,) for `uniform` in [0, 1), or None if all are zero."""
    memory = []
    cdef int i, vectors = vectors_for(len(weights))
    cdef vf* running = <vf*>padded(memory, weights, vectors)
    cdef vf sums[LANES]
    cdef int32_t lanes[LANES]
    cdef vf rests
    for i in range(1, vectors):
        running[i] += running[i - 1]
    for i in range(LANES):
        sums[i] = running[vectors - 1]
    pick_lanes(sums, splat(0), splat(uniform), lanes, <float*>&rests)
    return None if lanes[0] == LANES else pick_vector(running, vectors, lanes[0], first_lane(rests))
