"""The numbers that tune the commands."""

# How much is printed in a terminal. Files and --json always have everything.

# A line of this many characters fits a wide terminal, and is still easy to read.
LINE_WIDTH = 110
# An excerpt below a topic is cut to this many characters, so that each document takes about one line.
EXCERPT_CHARACTERS = 100
# A document's columns are cut to these limits, because exports have dozens, and some are as long as the text.
SHOWN_COLUMNS = 6
COLUMN_CHARACTERS = 60

# A table of scores has room for this many words of each topic.
SCORED_TOPIC_WORDS = 6
# A list that is only a sample, such as the largest differences or the absent words, is cut to this length.
SHOWN_EXAMPLES = 10

# A longer time is shown as hours, minutes and seconds, which are easier to read.
PLAIN_SECONDS = 100

# Logs.

# A rerun keeps this many files from its Slurm jobs, so that a recent failure can be traced and the folder stays small.
SLURM_LOGS_KEPT = 30
