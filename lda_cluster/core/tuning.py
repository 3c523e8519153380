"""The numbers that divide a model's rows among threads. Neither changes a model."""

# Below this many entries, giving work to another thread costs more than it saves.
ENTRIES_PER_THREAD = 30_000
# A first model is loaded in this many blocks at most, which is enough to keep a large machine's threads busy.
MOST_FIRST_BLOCKS = 64
