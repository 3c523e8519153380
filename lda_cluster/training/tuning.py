"""The numbers that tune a run's bookkeeping and checks. It imports nothing, so that the command line can read it."""

# Saving progress

# Long enough for a short run to write no checkpoint, and short enough that a crash loses little work.
CHECKPOINT_SECONDS = 15.0
# progress.json is written at most this often. A long trace is slow to write, so the wait is also at least this many
# times as long as the last write took.
PROGRESS_SECONDS, PROGRESS_WAIT_FACTOR = 0.5, 100

# `status`

# The time left is judged from this many of the last iterations, since earlier stages go at another pace.
RECENT_ITERATIONS = 5
# How long a master on another machine has to show that it is alive. `status` may wait this long for its answer.
STATUS_WAIT_SECONDS = 3.0

# The first model

# A seed word starts with at least this many tokens in its topic, to stand out from the first model's noise.
SEED_WORD_TOKENS = 10

# How many topics a corpus can support

# With fewer documents for each topic, single documents take topics for themselves, however long they are.
FEWEST_DOCUMENTS_PER_TOPIC = 7
# With fewer tokens, chance puts unrelated words among a topic's top ten.
FEWEST_TOKENS_PER_TOPIC = 1000
# Topics worsen gradually, so only this many times the suitable number is too many.
TOO_MANY_TOPICS_FACTOR = 2

# The check of memory

# The least that Python and NumPy take, apart from what processes share. More could refuse a job that fits.
PROCESS_BYTES = 16 << 20
