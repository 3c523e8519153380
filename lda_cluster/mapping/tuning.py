"""The numbers that divide a step among threads. None of them changes a model."""

# Chunks of documents

# Threads take chunks as they come free. More chunks even out the finish, and each costs a little Python. Mini-batches
# divide the first number among them, down to the second.
CHUNKS_PER_THREAD, FEWEST_CHUNKS_PER_THREAD = 8, 2
# The most documents that are mapped at once. It bounds a chunk's memory, and the wait for an interrupt.
LARGEST_CHUNK = 8192
# A process remembers the chunks and the words of its last spans. Lists of chunks are small. A span's words take arrays
# as long as the vocabulary, so fewer are kept.
CACHED_CHUNK_LISTS, CACHED_WORD_LISTS = 64, 4

# Blocks of words

# Threads take blocks as they come free. More blocks even out the finish, and each costs a little Python.
BLOCKS_PER_THREAD = 4
# Tallies are emptied in pieces whose size is known only loosely, so threads take several as they come free.
PIECES_PER_THREAD = 4
# The work of a row apart from its cells, in cells. Without it, one block would get all of the many rare words.
ROW_COST = 1.0
# A word's tokens gather in some topics, so it fills about their number to this power, until it is in most topics.
CELLS_POWER = 0.75
# A tally is reused while it has under this many times the rows that are needed. A far larger one wastes memory.
OVERSIZED_TALLY_FACTOR = 2
