"""The numbers that tune the methods. Changing almost any of them changes the models. `core/model.py` has the symbols.

It imports nothing, so that the command line can read it. The kernels' own numbers are at the top of their sources.
"""

# Defaults of the options that each method chooses for itself

# Few enough to read through, and enough to separate the themes of a few thousand documents.
DEFAULT_TOPICS = 50
# The most iterations of a run. They only bound its time, since a stage usually ends earlier, by its tolerance.
AUTO_ITERATIONS, EM_ITERATIONS, SAMPLER_ITERATIONS = 500, 200, 1000
# A stage ends when an iteration gains less than this share of its objective. It is lda-c's value.
STAGE_TOLERANCE = 1e-4
# The E-step updates one document's γ at most this often, as in lda-c, and stops at scikit-learn's mean change.
INNER_ITERATIONS, INNER_TOLERANCE = 20, 1e-3
# The HDP is truncated at this many topics, as in Terenin, Magnusson and Jonsson (2020).
HDP_MAX_TOPICS = 1000

# The first model

# α starts at this scale over √K, up to a limit. That is more than is learned in the end, so that documents do not
# settle on their topics before the topics have formed.
FIRST_ALPHA_SCALE, LARGEST_FIRST_ALPHA = 1.5, 0.2
# The first topics are smoothed by this η, and random counts of up to so many tokens make them differ. With much more
# noise, chance and not the corpus would decide what they become.
FIRST_ETA, FIRST_NOISE = 1.0, 0.4
# Only the commonest words get noise, which keeps the first model small: about this many cells, and at least so many
# words.
NOISY_CELLS, FEWEST_NOISY_WORDS = 200_000, 200

# Learning α and η

# A topic that no document uses would drive its α to 0, and documents that are all alike would drive it to infinity.
SMALLEST_ALPHA, LARGEST_ALPHA = 1e-5, 1e4
# Where every topic uses every word, η would grow until the topics were all alike.
LARGEST_ETA = 0.1
# Newton's method stops at this relative change in α, which float32 kernels cannot tell, or after so many steps.
NEWTON_TOLERANCE, NEWTON_STEPS = 1e-8, 100
# One Newton step divides an α by at most this, since a full step can make it negative.
NEWTON_LARGEST_FALL = 4
# The steps of Minka's fixed point in each iteration. A few are enough, because the next iteration continues them.
FIXED_POINT_STEPS = 3
# When η is learned, larger counts are taken as this. A cell's weight in the fixed point grows only as η × log(count).
LARGEST_COUNT_FOR_ETA = 128

# Variational EM

# Among thousands of topics, γ's mean change is small while most of a short document's tokens are still moving. So by
# default a document has settled only when less than this share of them moves.
TOKEN_TOLERANCE = 0.01
# A topic with fewer expected tokens than the inner tolerance is dropped from a document. A loose tolerance would then
# drop topics that matter, so the threshold is at most this.
LARGEST_DROP_THRESHOLD = 0.01
# A topic whose γ in a document is under this has a weight of about 0.01 and will not recover, so by default it is
# dropped from it. On abstracts that saves a tenth of the time, and changes the bound by under a millionth.
DEAD_GAMMA = 0.25
# Expected counts are rounded to a unit between these, in tokens. A coarser one would bias the counts, and a finer one
# makes the statistics larger and less sparse.
FINEST_COUNT_UNIT, COARSEST_COUNT_UNIT = 2.0**-30, 2.0**-8
# The mean weight of a word in a topic, as a share of η. On TF-IDF, topics were distinct at 0.21 and not at 0.09.
LEAST_WEIGHT_BESIDE_ETA = 0.2

# The warm-up's mini-batches

# A mini-batch has this many documents for each topic. With fewer, its noise outweighs the gain of more steps.
BATCH_DOCUMENTS_PER_TOPIC = 110
# Topics take about this many steps to form. To reach them, a mini-batch may have as few documents for each topic.
FEWEST_WARM_UP_STEPS, FEWEST_BATCH_DOCUMENTS_PER_TOPIC = 30, 40
# A larger mini-batch would leave too few steps in a pass. It is still made larger where there would be over
# MOST_BATCHES, since every step must hash the keys of all documents.
LARGEST_BATCH, MOST_BATCHES = 20_000, 64
# A pass maps at most this many mini-batches, so that a large corpus is warmed up on a sample.
MOST_BATCHES_IN_PASS = 10
# A step moves the model this share of the way to its mini-batch's counts. With up to FEW_BATCHES, each is a large part
# of the corpus and has little noise, so the step is longer.
STEP_SIZE, LONG_STEP_SIZE, FEW_BATCHES = 0.7, 0.9, 3
# The model changes after every mini-batch, so fitting each document closely to it would be wasted.
WARM_UP_INNER_ITERATIONS = 10
# A topic with fewer expected tokens in a document is dropped from it, which is faster and gives a better perplexity.
WARM_UP_DROP_BELOW = 0.4
# The rarest words, which hold this share of the tokens, are skipped. They say little about a topic, and would be most
# of the model's rows.
RARE_TOKEN_SHARE = 0.02
# Early stages raise η to a factor times the root of the mean count in a cell, up to a limit: (factor, limit). With
# less, rare words stay in the first topic that they meet. With more, topics are all alike. A random start needs most.
EARLY_ETA, RANDOM_START_ETA = (0.15, 0.2), (1.25, 0.4)
# The samplers skip the warm-up beyond this many topics, or words × topics. EM holds a dense table, and its time grows
# with the topics.
MOST_WARM_UP_TOPICS, MOST_WARM_UP_CELLS = 2000, 2**27

# The warm-up's length

# By default it makes at most this many steps, and passes. After that, the later stages gain more in the same time.
MOST_WARM_UP_STEPS, MOST_WARM_UP_PASSES = 50, 24
# This much work, in entries × topics × passes, counts as cheap, and is done even where fewer passes would do.
CHEAP_WORK = 10**9
# The fewest passes where two are cheap, where half of one is, and beyond. On abstracts, such large corpora reach the
# same perplexity with the fewer passes.
USUAL_PASSES, COSTLY_PASSES, VERY_COSTLY_PASSES = 7, 5, 4

# Splitting and merging topics

# The share of the topics that a round of the warm-up splits. Only a half reaches small topics that hold two themes,
# but it takes longer, so it is used where passes are cheap.
SPLIT_TOPIC_SHARE, CHEAP_SPLIT_TOPIC_SHARE = 0.3, 0.5
# The steps between a split and its merge. After fewer, the two halves of a topic hardly differ, and are merged again.
STEPS_IN_ROUND = 12
# A round needs one pass before the split, one for the halves to diverge, and one after the merge.
FEWEST_PASSES_FOR_ROUND = 3
# With this many passes, the first split waits for the second pass, so that the topics are better formed.
PASSES_FOR_LATER_SPLIT = 6
# The rounds take this share of the passes, or all but so many if that is more. Merged topics need the rest to settle.
ROUNDS_SHARE_OF_PASSES, SETTLING_PASSES = 0.55, 6
# At most this many surplus topics are merged. The smallest of the rest are dropped, since merging would spread their
# stray words.
MOST_MERGED_TOPICS = 64
# Topics beyond this many are made by splitting. From a random start, many would end as tiny topics of unrelated words.
MOST_RANDOM_TOPICS = 200
# Each half of a split topic gets half of each count, give or take this share. EM cannot separate equal halves.
TOPIC_SPLIT_NOISE = 0.15
# Counts are first made at least this fine, in tokens, because whole counts are too coarse to halve.
TOPIC_SPLIT_UNIT = 2.0**-8
# Topics are compared by this many of the commonest words, whose rows the master must hold as a dense table.
COMPARED_WORDS = 4000
# Comparing all pairs of topics takes memory in their square: about 150 MB at this many. Beyond it, none are merged.
MOST_COMPARED_TOPICS = 2000

# The samplers

# Up to this many vectors of topics, multiplying them all is faster than the sparse sweep.
DENSE_VECTORS = 16
# The first sweep gives each token a topic knowing only the tokens before it, so a second one follows at once.
STARTING_SWEEPS = 2
# A sampler's objective is noisy, so convergence is judged from its means over two windows of this many iterations.
CONVERGENCE_WINDOW = 10
# The burn-in is not exact, so it is cut off here and leaves the other iterations to the method's own sampler.
MOST_BURN_IN_ITERATIONS = 200
# The model is the mean of this many samples. A single sample is noisy, and each further one costs a sweep.
AVERAGED_SAMPLES = 20
# With less prior mass, Vη, than this in a topic, all of an empty one's Gamma draws may be too small to keep.
LEAST_PRIOR_MASS = 50

# The default method

# A sampler takes a document's tokens one after another, on one lane of one thread, where EM takes each distinct word
# once. A document of this many tokens, and this share of the corpus, would take longer than all the others together.
ENORMOUS_DOCUMENT_TOKENS, ENORMOUS_DOCUMENT_SHARE = 500_000, 0.1
# Each topic's α is moved this share of the way to their mean. Otherwise large topics keep growing in short texts,
# which costs 2% of perplexity on tweets.
ALPHA_SHRINKAGE = 0.1
# The sweeps of each stage, and the burn-in's tolerance, at an effort of 1. They were tuned on 54,000 abstracts.
AUTO_LOOSENING_SWEEPS, AUTO_FEWEST_BURN_IN_SWEEPS, AUTO_AVERAGED_SAMPLES, AUTO_TOLERANCE = 8, 4, 5, 2e-3
# More loosening than this changes nothing.
AUTO_MOST_LOOSENING_SWEEPS = 24
# The effort multiplies the sweeps. A corpus with fewer tokens gets more, because its sweeps are cheap and noisier.
ORDINARY_TOKENS, MOST_EFFORT = 7_000_000, 5
# One with more tokens for each topic gets less, because the warm-up has settled most of its model.
ORDINARY_TOPIC_TOKENS, LEAST_EFFORT = 150_000, 0.4
# With more topics than this a sweep costs more and gains less: at 1,000, half as many before the average will do.
MANY_TOPICS, MANY_TOPICS_POWER = 200, 0.4
# A document shorter than this rarely changes its topic. So the burn-in lasts at least these sweeps divided by the mean
# length: 400 for questions, and 230 for tweets.
SHORT_TEXT_LENGTH, SHORT_TEXT_SWEEPS = 30, 1500
# That is cut to what a corpus of few documents can use, and to the tokens that take a few seconds in a large one.
DOCUMENTS_PER_SHORT_TEXT_SWEEP, SHORT_TEXT_TOKENS = 12, 200_000_000

# Sharpening common words

# The strength, by the share of the tokens that common words hold: a fifth in posts, over a quarter in abstracts, and
# half where stop words are kept. Common words pull each other along, so more of them need less. With too much, the
# topics lose words that are truly theirs.
COMMON_TOKEN_SHARES, SHARPENING_STRENGTHS = (0.19, 0.28, 0.5), (0.3, 0.19, 0.07)
# A word with this share of all tokens gets half of the strength. Such words fill the top tens of unrelated topics.
COMMON_WORD_SHARE = 0.002
# In a small vocabulary every word has that share, so a common word must also have this many times the mean count.
COMMON_WORD_RATIO = 10

# The HDP

# A round of the search has this many iterations. The first are EM, in which the halves of each split topic diverge.
SEARCH_ROUND_ITERATIONS, SEARCH_EM_ITERATIONS = 24, 10
# The rest are sweeps. Topics are merged only from this iteration of the round on, once the sampler has settled after
# EM, and not in the last few, so that merged topics settle before they are split again.
SEARCH_FIRST_MERGE, SEARCH_SETTLING_ITERATIONS = 14, 4
# A round can double the topics, so this many rounds are ample. The limit ends a search whose topics never settle.
MOST_SEARCH_ROUNDS = 20
# A round splits to at least this many topics. A handful are all in every document, and would look better merged
# however many themes there are.
FEWEST_SEARCH_TOPICS = 64
# The search ends when a round changes the topics by this share or less. Far from the number that the corpus holds, a
# round adds over a quarter.
SEARCH_SETTLED_CHANGE = 0.1
# The search adds this to each topic's l before it shares out α, so that an empty topic's α is not 0.
SEARCH_PSEUDOCOUNT = 0.1
# Trailing empty topics with less of Ψ than this between them are left out of a sweep. They would get a token only when
# the Poisson draw leaves its word in no other topic.
NEGLIGIBLE_TAIL = 1e-10
# The published sampler opens many of its topics that way, so it keeps them all. Their α has a floor that falls from the
# first value to the second, which keeps them in order and in float32's range.
TAIL_FLOORS = 1e-14, 1e-31
# The sampler keeps opening topics for a few stray tokens. A new one stays apart if it holds as much as the average
# document or, where documents are longer, this many tokens.
LEAST_NEW_TOPIC_TOKENS = 100

# Memory

# A table that is reused from step to step gets one part in this many to spare, so that slight growth needs no new one.
SPARE_MEMORY_ONE_IN = 8
