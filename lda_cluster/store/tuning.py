"""The tuning numbers for stored corpora and runs."""

# Corpora

# The shards that stay mapped. Each holds a file descriptor, and 256 is the default limit on macOS.
OPEN_SHARDS = 128
# A document costs about as much work as this many more words in it. Without that, a span of very short documents
# would take longer than the others.
DOCUMENT_COST = 16
# The documents that are searched at once for any word to train on. The first few nearly always have one.
PROBED_DOCUMENTS = 256

# Runs

# A change of labels takes milliseconds, so this is enough for hundreds at once, or to outlast a dead process's lock.
LABELS_WAIT_SECONDS = 60.0
# The lines of an lda-c gamma file that are read at once, so that memory does not grow with the documents.
GAMMA_LINES = 1000

# Locks

# How often the holder rewrites its lock. A process on another machine needs this long to see that the holder is alive.
RENEW_SECONDS = 1.0
# A lock that has not changed for this long is abandoned. With less, a slow disk could cost a live holder its lock.
STALE_SECONDS = 20.0
# How often a waiting process reads the lock in the time between two renewals, so that it sees a change soon.
READS_PER_RENEWAL = 10
