"""The tuning numbers for reading input.

The limits that guard against harmful files are in `limits.py`. Rules that turn text into words stay beside their
code, because stored corpora depend on them.
"""

# Batches and blocks

# A reader hands on a batch once it has this many bytes or documents. Much smaller batches spend their time in Python
# calls, and much larger ones only take more memory.
BATCH_BYTES, BATCH_DOCUMENTS = 1 << 21, 20_000
# Batches of records that are Python objects are shorter, because each field takes far more memory than its text.
BATCH_NESTED_RECORDS, BATCH_MEMORY_RECORDS, BATCH_PARQUET_ROWS = 1000, 2000, 2000
# The batches that wait for the scanning thread. A few keep it busy while the reader is slow.
BATCHES_AHEAD = 3
# The most of a Parquet file that is decoded at once, unless one row is larger. A dictionary can repeat one long value
# in every row.
PIECE_BYTES = 16 << 20
# The streaming JSON parser turns all that it is given into events at once, so it is given this much at a time.
JSON_FEED_BYTES = 1 << 19
# From this size NumPy counts line ends faster than Python does. Below it, the call costs more than it saves.
NUMPY_COUNT_BYTES = 4096
# Blank lines are counted only in a block whose lines average under this many bytes, to spare other files the time.
SHORT_LINE_BYTES = 8
# The file's strings, the library's cells and Python's objects are all in memory while a sheet loads.
WORKBOOK_COPIES = 3
# A PDF is in the child process's memory as a message and as the library's input.
PDF_COPIES = 2

# Reading in several processes
# A cost is the number of bytes of JSON Lines that take as long to read.

# A piece of the input must be large enough to outweigh sending it and its new words to another process.
PIECE_COST = 32 << 20
# Opening a file costs this much, so that a folder of tiny files is cut into pieces too.
FILE_COST = 10_000
# Each byte of a compressed file or a formatted document costs this many times more, as it must be unpacked or parsed.
SLOW_FILE_FACTOR = 10
# Below this total cost, starting other processes takes longer than they save.
WORTH_PROCESSES = 128 << 20
# JSON Lines are parsed so fast that one process keeps this many cores busy, so only more cores gain from others.
JSON_LINES_CORES = 2
# A task's result is held whole, so a piece with more stored bytes is streamed by the main process.
LARGEST_TASK_BYTES = 256 << 20
# The stored bytes of all the pieces that one machine reads ahead. This bounds the memory of their results.
READ_AHEAD_BYTES = 2 << 30
# Each process works on one task and has another waiting, so that it is never idle.
TASKS_AHEAD = 2

# Telling formats and encodings

# The format and encoding are told from this much of a file's start. It must hold a table's header and some rows.
HEAD_BYTES = 1 << 16
# An unusual encoding is accepted only with this confidence. A line or two of Windows-1252 is sometimes taken for one,
# with a confidence of up to 0.23.
LEAST_ENCODING_CONFIDENCE = 0.25
# A file with more NULs than one in this many bytes is binary. Databases leave a NUL in a cell now and then.
BYTES_PER_NUL = 20
# The share of rows that must be as wide as the header, for a file without a table's suffix to be read as one. It is
# high because prose has commas too.
TABLE_AGREEMENT = 0.8
# Below this share, the best separator is not trusted and the suffix decides.
SEPARATOR_AGREEMENT = 0.6
# The lines that show whether a MALLET file uses tabs. Prose seldom has two tabs in each of so many.
MALLET_SAMPLE_LINES = 20
# The lines, and then the characters, that show whether an SVMlight file has words or ids. Early lines may be empty.
SVMLIGHT_SAMPLE_LINES, SVMLIGHT_SAMPLE_CHARACTERS = 2000, 2000
# The items that show whether a list in memory holds file names. One document may look like a name by chance.
MEMORY_SAMPLE_ITEMS = 20
# The levels of JSON objects in which a list of records is looked for. Deeper lists are usually one record's fields.
JSON_WRAPPER_LEVELS = 4
# A JSON string with more characters is a document. A shorter one beside a list may be that list's label.
LONGEST_JSON_LABEL = 200
# A JSON object with this many strings holds documents by their ids. With fewer, they may be one record's fields.
FEWEST_JSON_DOCUMENTS_BY_ID = 21

# Tables

# The header and the columns' roles are told from this many rows, which are held in memory until then.
SAMPLE_ROWS = 200
# The header is looked for within this many rows. Further down, a cell such as `Abstract` is likely to be a value.
HEADER_SEARCH_ROWS = 30
# A row is full enough to be the header with more than this share of the usual number of cells. Titles have fewer.
HEADER_FULLNESS = 0.75
# Qualtrics writes this many more rows of headings below the header.
EXTRA_HEADER_ROWS = 2
# A cell with this many words is a sentence, since headings are nearly always shorter.
SENTENCE_WORDS = 6
# A column whose cells average this many words may be the text. Names and categories have fewer.
PROSE_WORDS = 3
# Only so many words of each cell are counted for that average, so that one long cell cannot decide it.
MOST_COUNTED_WORDS = 50
# A key longer than this is data and not a column's name, so no time is spent on comparing it.
LONGEST_COLUMN_NAME = 1000
# A first row of at most this many cells, one of them a sentence, is a record. A survey's header has more cells.
MOST_CELLS_WITHOUT_HEADER = 3
# A line of LDA-C that the sample cuts short ends within this many characters of a whole pair.
LONGEST_PAIR = 20
# The share of rows that must have an id of their own in an id column. Real exports lack or repeat a few.
DISTINCT_ID_SHARE = 0.9

# Repeated ids

# If later files would replace more than this share of the records, they probably just number their records alike.
DOUBTFUL_REPLACED_SHARE = 0.25
# A file needs this many records before ids such as 1, 2 and 3 show that they only count its rows.
FEWEST_NUMBERED_RECORDS = 3
# Up to this many replaced records are accepted without a comparison, because a correction may rewrite a whole text.
MOST_UNCOMPARED_RECORDS = 2
# So are up to this many, if one of them has fewer distinct words than that. Short texts share few words anyway.
MOST_UNCOMPARED_SHORT_RECORDS, SHORT_RECORD_WORDS = 5, 20
# The pairs of records that are compared for each pair of files. More would only take longer.
MOST_COMPARED_RECORDS = 100
# The pairs of files whose records are compared at once. This bounds the records in memory.
COMPARED_FILES_AT_ONCE = 50
# Each record is also compared with this many others, to learn how alike unrelated records are.
CONTROL_RECORDS = 5
# Revisions must be more alike than unrelated records by this much cosine similarity, and by this many standard
# errors. With less, records on one subject would pass for revisions.
REVISION_EXCESS, REVISION_STANDARD_ERRORS = 0.1, 3

# Language, phrases and pruning

# The characters at the start of the input whose texts decide the language. They are held in memory until then.
LANGUAGE_SAMPLE = 300_000
# The detector sees this many of them, from the starts of all those texts, so that no long text decides alone.
LANGUAGE_DETECTOR_CHARACTERS = 40_000
# The characters at the start of the input from which phrases are learned. They are held in memory too.
PHRASE_SAMPLE = 50_000_000
# A phrase needs this many uses, because the mutual information of a rarer pair is mostly chance.
FEWEST_PHRASE_USES = 10
# Its normalised pointwise mutual information. Much lower joins words that are merely common, and much higher finds
# only names.
LEAST_PHRASE_NPMI = 0.45
# Each phrase is one more row of the model, and is stored in the corpus's manifest.
MOST_PHRASES = 20_000
# Names such as "United States of America" have this many words. A longer stop entry is as likely to be a list.
LONGEST_SPACED_STOP_PHRASE = 4
# The default --min-df, by the number of documents from which it applies. A word in very few documents says little
# about topics, but a small corpus has few other words.
DEFAULT_MIN_DF = {0: 1, 200: 2, 10_000: 5}
# The default --max-words for text. The model's size follows the number of words, and further ones are very rare.
DEFAULT_MAX_WORDS = 100_000

# Shards

# The (document, word) pairs of a shard. Smaller shards make many files. Larger ones take more memory to write, and
# more time to rewrite when a rerun deletes a document.
SHARD_COST = 1_000_000
# The threads that write shards, or that order documents by similarity. Each holds a shard or a group in memory.
SHARD_THREADS = 4
# How often --partition similarity halves the corpus. Nine times gives 512 groups, more than a run has workers.
SIMILARITY_LEVELS = 9
# The rounds of each halving. Each reads all of the group, and later ones move few documents.
SIMILARITY_ROUNDS = 8
# A group with fewer documents is not halved, since no worker gets so few.
SIMILARITY_SMALLEST_GROUP = 8
# A group with more (document, word) pairs is read from disk in each round, to bound the memory.
SIMILARITY_HELD_ENTRIES = 8_000_000
# A side's nth document with a word counts n to this power, so its second matters far more than its hundredth.
SIMILARITY_EXPONENT = -0.3

# Messages

# The file names, column values and commonest words that a message lists, so that it fits on a line or two.
FILE_NAMES_SHOWN, COLUMN_VALUES_SHOWN, COMMONEST_WORDS_SHOWN = 3, 8, 12
# A listed value is cut to this length, because a column may hold whole texts.
VALUE_CHARACTERS_SHOWN = 40
# The commonest words that are checked for stop words. Where stop words were missed, they lead the list.
COMMONEST_WORDS_CHECKED = 25

# Telling the language

# The detector reads only the first thousand bytes of a text, so it is given parts from all over the text. More parts
# take longer and tell little more.
PART_WORDS, MOST_PARTS = 100, 20
# The share of the text that a language must have. In a mixture of two languages, the commoner one has more.
LEAST_LANGUAGE_SHARE = 0.4
# The detector is confident and wrong on a few words, however often they are repeated. So a text must have this many
# different words, or else this many different stop words of the language that was detected.
LEAST_DIFFERENT_WORDS, LEAST_DIFFERENT_STOP_WORDS = 200, 3
# So many stop words among a corpus's commonest words show that a stop list is missing. Fewer can be chance.
LEAST_LEADING_STOP_WORDS = 5
