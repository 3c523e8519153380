"""The tuning numbers of the modules that every package uses."""

# Helper processes

# How often a helper checks that its parent is alive. After the parent is killed, the helper runs on for this long.
PARENT_CHECK_SECONDS = 0.5
# The size of a helper's pipes. Each time that a pipe is full, the helper waits until the reading thread gets the GIL.
# By default, Linux allows no more than this.
PIPE_BYTES = 1 << 20

# Signals

# The time that a command has to end itself after a signal. It is long enough to end workers that are frozen, and short
# enough for a person who has pressed Ctrl-C.
GRACE_SECONDS = 4.0

# Shared disks

# The pauses before each further try of an operation that met a temporary error. They are short so that a fault which
# lasts is reported soon.
RETRY_SECONDS = (0.02, 0.2, 1.0)
# How long a new file may take to appear on another machine. A mistyped path is reported only after this time.
APPEARING_SECONDS = 10.0
# The pause between listings of that file's folder. Each listing is a request to the file server.
LISTING_SECONDS = 0.5
# The pause between requests for that file by name. It is longer than a tick of the coarsest clock of a file server.
BY_NAME_SECONDS = 2.0

# Progress

# The pause between lines of progress in a log. Lines that came more often would bury the warnings of a long run.
SECONDS_BETWEEN_LINES = 10.0
