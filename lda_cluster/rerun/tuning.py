"""The tuning numbers for reruns."""

# The corpus

# Small shards are merged once this many stand in a row. Merging sooner would copy the same documents every night.
SMALL_SHARDS_TO_MERGE = 8
# A rerun stops if it would lose more than this share of the documents. A night's ordinary deletions are far fewer.
MOST_LOST_SHARE = 0.1
# A word's spelling is checked once it loses this share of its tokens. The spelling is the word's commonest form, so
# it outlasts a smaller loss.
RESPELLING_LOST_SHARE = 0.1

# Training from the published model

# The tokens that a rerun visits, within these numbers of passes. More passes let the topics drift, but a small corpus
# needs them to average out its noise.
RETRAINING_TOKENS = 60e6
FEWEST_PASSES, MOST_PASSES = 4, 24
# The passes grow with the share of the documents that changed, up to about those of a new run.
PASSES_IF_ALL_IS_NEW = 100
# The exact samplers need more passes, because they mix slowly and only a third of their passes are averaged.
PASS_FACTORS = {"gibbs": 3, "polya-urn": 3, "hdp": 2}
# The published model's weight in the blend with the new one, when little has changed. A higher weight slows drift,
# and makes deleted documents fade more slowly.
PREVIOUS_MODEL_WEIGHT = 0.75
# That weight falls to 0 at this share of changed documents, where the published model describes another collection.
CHANGED_SHARE_WITHOUT_BLENDING = 0.3
# Blended counts are rounded to this part of a token, which is negligible beside the usual η.
BLENDED_COUNT_UNIT = 2.0**-8

# Loosening the topics after much growth

# Topics are loosened once the corpus has this many times the documents that they were fitted to. Otherwise they keep
# the chance patterns of the smaller corpus, however long they are trained.
GROWTH_BEFORE_LOOSENING = 1.5
# Enough smoothing for rare words to leave their topic. Much more turns topics to other subjects.
LOOSENING_ETA = 0.1
# This is above the α that is usually learned, so that documents do not settle before the topics do.
LOOSENING_ALPHA = 0.2
# With 60 and 20, a grown model can end over 1% worse than a new one.
LOOSENING_PASSES, LOOSENING_WARMUP_PASSES = 100, 50

# Finding new subjects

# The newest share of the corpus is searched, or all that has just arrived if that is more. Looking back this far
# finds a subject that arrives a few documents at a time.
RECENT_SHARE = 0.15
# The recent documents' entries are held in memory, so their number is bounded.
MOST_RECENT_DOCUMENTS = 2_000_000
# A word is new if it has this many times its earlier rate, with a log-likelihood ratio of this many nats. That is far
# beyond what chance gives among a million words.
NEW_WORD_RATIO, NEW_WORD_SURPRISE = 6, 20
# The same for the words that are typical of a group of documents, against all other documents. The test is weaker
# because the group has already been found.
TYPICAL_WORD_RATIO, TYPICAL_WORD_SURPRISE = 3, 8
# A subject's typical words must make up this share of its tokens, and be this many. Documents that share only a
# notice or a stock phrase fall far short of that.
LEAST_TYPICAL_SHARE, FEWEST_TYPICAL_WORDS = 0.2, 4
# Fewer documents than this are too few to estimate a topic from.
FEWEST_SUBJECT_DOCUMENTS = 15
# The new words from which a group is grown, and the rounds in which it grows. Each round reads all new words' entries.
GROUP_ATTEMPTS, GROUP_ROUNDS = 30, 4
# A document stays in a group if the group's words are at least a third as dense in it as in the median member.
# That leaves out those which mention the subject in passing.
GROUP_DENSITY_DIVISOR = 3

# Giving a subject a topic

# A subject needs this share of the mean topic's tokens. A smaller one is not worth merging two topics for.
LEAST_SUBJECT_SIZE = 0.1
# A topic already covers a subject if it gives the new words this much of the share that the subject does, or if the
# two have this Bhattacharyya coefficient. Higher values would give one subject a second topic on the next night.
COVERING_NEW_WORD_SHARE, COVERING_SIMILARITY = 0.35, 0.6
# The share of the topics that may be new in one rerun, so that one night cannot replace much of the model.
MOST_NEW_TOPICS_SHARE = 0.1
# A topic that is less similar than this to its earlier self is about something else, and gets a new id.
SAME_TOPIC_SIMILARITY = 0.4
# That test needs this many tokens in the mean topic. With fewer, similarity is noise.
FEWEST_TOKENS_FOR_SIMILARITY = 100

# The quality gate

# The documents to hold out by default, within these shares of the corpus. More would be missed in training, and
# fewer would make the comparison noisy.
HELD_OUT_DOCUMENTS = 2000
LEAST_HOLDOUT, MOST_HOLDOUT = 0.001, 0.05
# A smaller corpus cannot spare any document.
FEWEST_DOCUMENTS_FOR_HOLDOUT = 100
# Only a sample of this many held-out documents is scored, which bounds the gate's time.
MOST_SCORED_DOCUMENTS = 20_000
# On fewer scored tokens, chance alone would refuse good models.
FEWEST_SCORED_TOKENS = 200
# The smoothing for scoring a model that has none. Without it, one token could make a perplexity infinite.
SCORING_ETA = 1e-6

# The change report and the log

# The ids of each kind of change, and the new or dropped words, that the JSON report lists. It is meant to be read.
REPORTED_IDS, REPORTED_WORDS = 10, 20
# The words, and the words of each topic, that fit on a line of the text report.
PRINTED_WORDS, PRINTED_TOPIC_WORDS = 10, 8
# A topic is reported if its share changes by this factor, or its similarity to its earlier self is below this.
# Tighter limits would list most topics every night.
REPORTED_SIZE_FACTOR, REPORTED_DRIFT_SIMILARITY = 1.1, 0.9
# The size at which the log starts a new file. One older file is kept, so a nightly job cannot fill the disk.
LOG_BYTES = 1 << 20
