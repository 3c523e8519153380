"""The numbers that tune the use of a model, each with its reason.

Where a reason cites no measurement, the number is a judgement, and one near it would serve as well.
"""

# ---- Inference ----

# A document's proportions have nearly always settled long before this many inner iterations.
MOST_INFER_ITERATIONS = 100
# They have settled when γ's mean change over the topics is below the first number. Among thousands of topics that
# mean is small before anything has settled, so the change must also add up to less than the second.
INFER_TOLERANCE, INFER_TOTAL_TOLERANCE = 1e-3, 0.1
# One call of the kernel takes at most this many documents, and this many documents × topics. That is enough to make
# the call's own cost small, and little enough to keep every thread busy.
CHUNK_DOCUMENTS, CHUNK_CELLS = 2048, 1 << 20
# Each thread works this many chunks ahead of the reader, which evens out chunks of unequal cost in little memory.
CHUNKS_AHEAD = 8
# Words × topics. A model of up to half a gigabyte is made dense once. A larger one is made dense in parts of the second
# size, each for the words of a few documents.
WHOLE_TABLE_CELLS, PART_TABLE_CELLS = 1 << 27, 1 << 23
# It pays to make the whole model dense once the documents have an entry for every so many of its words.
WORDS_PER_ENTRY = 8
# Documents × topics that workers return at once. It takes a quarter of a gigabyte on the master.
WINDOW_CELLS = 1 << 26
# A Parquet row group waits in memory, so it is closed at so many rows or so many rows × topics.
GROUP_ROWS, GROUP_CELLS = 1 << 14, 1 << 25
# The export of counts holds this many entries at once, which takes about 30 MB. A document's cells count as 20 more.
BATCH_ENTRIES, DOCUMENT_ENTRIES = 1 << 18, 20

# ---- Showing topics, words and documents ----

# A topic is unused if its tokens round to none, unless the weights are so small that it still has this share.
UNUSED_TOKENS, UNUSED_SHARE = 0.5, 0.01
# The step of a relevance slider. Finer steps hardly change the order of the words.
RELEVANCE_STEP = 0.1
# A list of topics that has other things to show has room for this many words of each.
BRIEF_TOP_WORDS = 8
# Each topic shows this many of its best documents, which are enough to tell whether its words mislead.
BEST_DOCUMENTS = 5
# An overview has this many large, medium and small topics, which fit one screen together.
OVERVIEW_TOPICS = 5
# A topic without a label is named by this many words, which fit a figure's axis.
NAMING_WORDS = 3
# A theme's commonest words are those of every theme, so it is named at this lower relevance.
THEME_NAMING_RELEVANCE = 0.6
# Characters. Anything longer is a description, or a wrong column of a table.
LONGEST_LABEL = 200
# A row of a table of labels fits its topic if it starts with one of the topic's first words, at either relevance.
# The user may have written the table with any --relevance, and these two cover that range.
CHECKED_WORDS, CHECKED_RELEVANCES = 30, (1.0, 0.3)
# A search leaves out topics that hold less of a word than this share of what the heaviest topic holds.
SMALLEST_MATCH = 0.05
# A search's work grows with the square of its words.
MOST_SEARCH_WORDS = 1000
# A very short document can be all of one topic by chance. To be ranked, a document needs this share of the mean
# length or, if that is less, this many tokens.
SHORTEST_RANKED_SHARE, SHORTEST_RANKED_TOKENS = 0.25, 20
# `documents` lists this many by default, which fit one screen.
LISTED_DOCUMENTS = 10
# A quotation has about this many words, in whole sentences, so that it can be read alone.
QUOTED_WORDS = 70
# `vocab` shows this many words of each status, which fit one line.
EXAMPLE_WORDS = 8
# `topics --by` reads a sample of this many documents, since more do not change the words.
GROUP_WORDS_SAMPLE = 200_000
# A word is a group's own if it has this many tokens there, and so many standard deviations more than chance gives.
OWN_WORD_TOKENS, OWN_WORD_DEVIATIONS = 3, 2

# ---- Similarity of topics ----

# Topics are compared by this many top words. Rarer words differ by chance, even between two runs of one topic.
PROFILE_WORDS = 100
# Similarities are worked out for this many topics at a time, so that no table of topics × topics is held.
SIMILARITY_BLOCK_TOPICS = 500
# Effects, correlations and clustering hold a table of topics × topics, and some take the cube of this in time.
MOST_PAIRED_TOPICS = 2000
# Above this similarity two topics mostly read as one subject. docs/quality.md has the counts behind it.
SAME_TOPIC_SIMILARITY = 0.55
# A further part of a topic must add this much similarity. Less comes from any topic on a neighbouring subject.
LEAST_PART_GAIN = 0.05
# Only the nearest topics are tried as parts, which bounds the work where one run has far more topics.
MOST_PARTS = 10
# With less of a run's tokens in words that the other has, topics may differ by their vocabularies alone.
LEAST_SHARED_TOKENS = 0.8
# The map keeps each topic near this many others. More would blur the groups of a model of twenty topics.
MAP_NEIGHBOURS = 10
# The groups of a map have formed after this many steps, each of which takes the square of the topics in time.
MAP_STEPS = 200

# ---- Scores and flags. docs/quality.md says how well the flags agree with model-labelled verdicts. ----

# The field shows and scores topics by their top ten words, and the flags' thresholds suit that number.
TOP_WORDS = 10
# Coherence takes the square of the top words in time.
MOST_TOP_WORDS = 100
# Training documents give only a rough perplexity, and a sample gives it as well.
PERPLEXITY_SAMPLE = 10_000
# Two words are linked if they meet more often than chance by this many standard deviations, which decides in a small
# corpus. They must also have this NPMI, which decides in a large one, where the slightest association is significant.
LINK_DEVIATIONS, LEAST_LINK_NPMI = 1.5, 0.075
# Chance is reckoned among documents of like length: two strata for each doubling, up to 65,536 tokens.
STRATA_PER_DOUBLING, STRATA = 2, 33
# A sample of this size settles nearly every link.
LINK_SAMPLE_DOCUMENTS, LINK_SAMPLE_TOKENS_PER_TOPIC = 5000, 20_000
# Above this similarity, a topic is a duplicate of its nearest.
DUPLICATE_ABOVE = 0.75
# Small topics differ in their rarer words by chance. At this similarity, so many shared top words make a duplicate.
ALIKE_ABOVE, SHARED_WORDS = 0.5, 7
# A topic is incoherent if a smaller share of its pairs of top words is linked. Four related words are enough to pass.
INCOHERENT_BELOW = 0.1
# Two subjects in one topic each have links, but never meet. A negative NPMI shows that if the median topic has this.
TELLING_NPMI = 0.1
# A topic is narrow if one document has this share of its tokens, since that document then supplies most top words.
NARROW_ABOVE = 0.4
# Only a long document can fill a topic, so only this many of the longest are inferred.
LONGEST_DOCUMENTS = 500
# A topic is generic if this many of its top words are among so many of the corpus's commonest.
GENERIC_WORDS, COMMONEST_WORDS = 7, 20
# A common word does not count if the topic has this share of its tokens, since it is then the topic's own.
OWN_SHARE = 0.5
# A topic with this many times the mean α is in most documents, so no word is its own.
BACKGROUND_ALPHA = 2.5
# It is also generic if it diverges from the corpus by less than this, both in nats and as a share of the median topic.
GENERIC_BELOW = 0.5
# A topic is tiny with less than this share of the mean topic's tokens. Its words are then mostly chance.
TINY_BELOW = 0.02

# ---- Choosing the number of topics ----

# The runs for each number. Three are the fewest among which an odd one stands out.
SWEEP_SEEDS = 3
# Each seed is a whole run, so more than this is a slip of the keyboard.
MOST_SEEDS = 100
# A sweep holds out this share of the documents, but no more than so many, which already give a steady perplexity.
HELD_OUT_SHARE, HELD_OUT_DOCUMENTS = 0.1, 5000
# With this share of its topics flagged, a number of topics is only the best of a poor lot.
WEAK_FLAGGED = 0.5
# A perplexity within this share of the lowest is as good, since seeds differ by about as much.
FIT_MARGIN = 0.02
# With fewer held-out documents, perplexity differs by more than FIT_MARGIN between seeds.
ENOUGH_HELD_OUT = 50
# Few documents are enough where topics are this clear, since a missing topic then shows in any document that has it.
CLEARLY_LINKED = 0.5
# Seeds and small topics move a row's links by about this share of the best row's, and at least by this much.
LINK_MARGIN, LEAST_LINK_MARGIN = 0.2, 0.1

# ---- Groups, periods and effects ----

# Of a column with too many values, such as keywords, this many of the commonest are compared. They fit one figure.
COMMONEST_CATEGORIES = 30
# A column holds dates or numbers if this share of its filled cells do. Exports have some such as "in press".
PARSED_SHARE = 0.8
# Dates are cut into at most this many periods, which a chart can still show apart, and into as many as the second
# number even where the documents are few, since fewer show no trend.
MOST_PERIODS, FEW_PERIODS = 80, 6
# The round numbers of years that a period may span.
YEAR_WIDTHS = (2, 5, 10, 25, 50, 200)
# A column of numbers is cut into about this many ranges, which show a curve and still hold many documents each.
NUMBER_PERIODS = 12
# A period must be wider than this share of the largest number, or rounding would decide where a document falls.
FINEST_PERIOD = 1e-9
# A period has this many documents on average, at least. With fewer, its own words would be those of one document.
WORDS_PERIOD_DOCUMENTS = 5
# For effects it has this many, since with fewer the intervals are too wide to read.
EFFECTS_PERIOD_DOCUMENTS = 10
# The regression's work grows with the square of each of these.
MOST_GROUPS, MOST_MEANS, MOST_CONTROL_VALUES = 200, 1000, 1000
# With fewer documents for each of its values, a control takes away most of what there is to compare.
CONTROL_DOCUMENTS = 3
# With fewer degrees of freedom, the skew of topic shares makes intervals cover less often than they say.
FEW_DEGREES = 10
# A term has an interval if the clusters whose variance is known make up this share of it.
LEAST_KNOWN_SHARE = 0.8
# A topic is confused if its estimates are this many times as noisy as if it shared no words. Real topics reach about 3.
CONFUSED_NOISE = 10
# Documents × topics, or half a gigabyte. A larger table of shares waits in a file.
MOST_CELLS_IN_MEMORY = 1 << 27
# A product of matrices is quicker in sparse form where less than this share of the cells is filled.
SPARSE_SHARE = 0.1

# ---- Importing and exporting ----

# Where nothing tells a topic's size, it gets this many tokens, so that even its rarer words have whole ones.
NOMINAL_TOKENS = 100_000
# This many documents give a topic's share to about a third of a percentage point at worst.
SIZE_SAMPLE = 20_000
# A model's language is told from this many of its commonest words. Rarer ones are mostly names.
LANGUAGE_WORDS = 2000
# A word that the corpus would hold this often is absent by chance once in 20,000 times.
EXPECTED_TOKENS = 10
# The share of a model that lies on such absent words, which gives a warning and a refusal. Effects are off by about as
# much. MALLET's `u.s` and `well-known` make up a few hundredths, and stems read as whole words a third or more.
NOTED_ABSENCE, MOST_ABSENCE = 0.05, 0.2
# MALLET's file of weights has a line for every word and topic. This many take gigabytes.
MOST_WEIGHT_LINES = 100_000_000
# LDAvis shows this many words by default. Its map takes the square of the topics in time.
LDAVIS_WORDS, MOST_LDAVIS_TOPICS = 30, 3000

# ---- The report ----

# The words of a topic's chart, which fit one screen with its heading.
SHOWN_WORDS = 15
# A topic links to this many similar ones. Below this similarity, two share little more than a common word.
SIMILAR_TOPICS, LEAST_SIMILARITY = 3, 0.1
# The map has this many of the largest topics, since its time grows with their square.
MAPPED_TOPICS = 1000
# Nobody reads more of a topic's best documents, and each adds to the page.
MOST_BEST_DOCUMENTS = 100
# A document's cell is cut at this many characters, since a paper may have a thousand authors.
LONGEST_CELL = 300
# The report reads about this many documents, which give a topic's share to a sixth of a percentage point at worst.
REPORT_SAMPLE = 100_000
# Perplexity is one number, so it needs only this share of the report's sample.
REPORT_HELD_OUT_SAMPLE = 0.1
# The search holds this many pairs of a word and a topic. Each takes about four bytes, and the page must stay under
# 15 MB.
MOST_SEARCH_ENTRIES = 1_200_000
# It also holds this many of the dictionary's forms. That is all of English, but a Finnish noun has dozens.
MOST_LISTED_FORMS = 150_000
# A chart of a stage's fit has room for no more points.
TRACE_POINTS = 500
# Training has settled if its fit gains this share in an iteration. It is the strictest of the methods' own tolerances.
SETTLED_GAIN = 1e-4
# The gain is averaged over as many iterations as a sampler averages its own noisy fit over.
RECENT_ITERATIONS = 10
