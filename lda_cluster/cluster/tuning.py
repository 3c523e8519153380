"""The timeouts, limits and intervals of work on a cluster. None of them changes a model.

A name that ends in TIMEOUTS is a multiple of `--worker-timeout`. One that ends in BACKOFF is the fraction of the time
waited so far for which a loop sleeps next, so that short waits end promptly and long ones cost little.
"""

# Hosts

# This is far more than a step can use, so a larger number is taken for a typing error, such as node[1-900000].
MAX_NODES = 10_000
# No real name or range of hosts is longer. The limit bounds the work of parsing a file that is no list of hosts.
MAX_HOST_CHARACTERS = 1000

# Starting and stopping workers

# The first worker gets at least this long to start, because Python loads slowly from a cold shared disk.
FIRST_START_SECONDS = 60.0
# A lost worker is restarted this many times. More would hide a lasting fault, such as too little memory.
MAX_RESTARTS = 3
# A worker that is told to stop gets SIGTERM after half of this time, and SIGKILL after all of it. A frozen worker
# holds up the end of the command for so long.
EXIT_GRACE_SECONDS = 3.0
# This is the default of `worker --wait`. It allows for a master that starts later, but frees a node if none does.
MASTER_WAIT_SECONDS = 600
# A worker that was started by hand checks this often for a master. Each check lists folders on the file server.
MASTER_POLL_SECONDS = 0.5

# Heartbeats

# With this many heartbeats in a timeout, a few that are late or lost do not make a worker count as failed.
HEARTBEATS_PER_TIMEOUT = 10
# Each heartbeat lists a folder, so more frequent ones would use up MAX_LISTINGS_PER_SECOND.
MIN_HEARTBEAT_SECONDS = 0.2
# A worker exits after this long without the master's heartbeat. It is longer than the master waits for a worker, so
# that a stall of the disk which the master survives does not end all of the workers.
LEASE_TIMEOUTS = 3
# sshd's ChannelTimeout closes a channel that carries no bytes, and its own keepalives do not count.
CHANNEL_KEEPALIVE_SECONDS = 1.0

# Slow, stuck and failing workers

# A task is late once it has taken this many times as long as the median task of its step. With a much lower factor,
# ordinary differences between spans and machines would count as lateness.
LATE_FACTOR = 3
# A worker whose lateness adds up to a timeout gets no work for this long, and twice as long each further time. Trying
# it again may cost another timeout, so the rest must be longer than one.
FIRST_REST_TIMEOUTS = 3
# A worker is stuck once it has had a task, and computed nothing, for this long. The limit doubles each time that it is
# reached, because a very slow disk looks the same.
STUCK_TIMEOUTS = 5
# A worker that does compute is stuck once it has also taken this many times as long as all tasks of the last similar
# step together. With a low factor, a step that is merely heavier would be taken for an endless loop.
ENDLESS_TASK_FACTOR = 100
# The job ends after this many failures of workers, or of the same output, with no finished map between them. By then
# the cause is the job or the disk, and not one host.
MAX_ERRORS_PER_STEP = 3

# Waiting for files

# Each listing is a call to the file server, and sites end jobs that make too many. This includes the heartbeat's.
MAX_LISTINGS_PER_SECOND = 9
# A process that gets no notifications lists the folder. These bound how long a finished file can go unseen.
POLL_BACKOFF = 1 / 16
MAX_POLL_SECONDS = 1.0
# A process that gets notifications lists the folder only in case one was lost. It does so after a time without any,
# which doubles from the first of these to the second.
MIN_FALLBACK_POLL_SECONDS = 1.0
MAX_FALLBACK_POLL_SECONDS = 5.0
# A waiting process wakes to check whether those that it waits for have failed. The upper limit lets a dead worker's
# tasks move within a second, and the lower one keeps the checks from taking the master's time.
CHECK_BACKOFF = 1 / 2
MIN_CHECK_SECONDS = 0.05
MAX_CHECK_SECONDS = 0.5
# A longer gap between two checks means that this process was suspended, so the excess is not counted against others.
MAX_COUNTED_GAP_SECONDS = 0.75
# On a shared disk, a file's name may show before its content does. An unreadable file counts as damaged after this
# long, which leaves time to make it again before its reader counts as late.
INCOMPLETE_FILE_TIMEOUTS = 1 / 4
# Where reading a file takes longer than this, most of the time goes in waiting for a server, so files are read in
# parallel. On a faster disk, the threads would cost more than they save.
SLOW_FILE_SECONDS = 0.0005
# A task reads one file from each worker, so this lets it read those of a hundred workers at once.
FILE_READER_THREADS = 128

# Dividing a step among workers

# Smaller blocks stay in the cache while they are unpacked, and let a worker's threads share the work.
MIN_BLOCKS = 32
# Each map writes a slice for each block, so there must not be a block for every thread of a large cluster.
MAX_BLOCKS = 512
# The master keeps this many divisions of the documents among the workers, since successive steps use the same few.
CACHED_DIVISIONS = 4
# Until a kind of step has been timed, a worker gets at least this many (word, count) pairs. They take about as long as
# the step's files do, and trying every worker first would cost a slow disk another reading of the corpus.
MIN_ENTRIES_PER_WORKER = 50_000
# The number of workers changes only if that saves this fraction of a step, which is more than the noise in its timing.
MIN_RESCALING_GAIN = 0.05
# The change must also repay the loading of other documents within this many steps. Few stages are shorter.
RESCALING_PAYBACK_STEPS = 10

# SSH

# By default sshd starts to drop logins when ten are under way, and one sshd may answer for many hosts.
SSH_LOGINS_AT_ONCE = 8
# A dropped login is tried again after a random pause, whose limit doubles from twice these seconds. The tries together
# take a few seconds, so a host that always drops logins is soon reported.
SSH_LOGIN_TRIES = 5
SSH_RETRY_SECONDS = 0.2
# A host that is down keeps another login waiting for this long. Much less would skip hosts that are only busy.
SSH_LOGIN_SECONDS = 10
# The user's shell gets this long to start after the login. It hangs on a host that has lost the home folders.
SSH_SHELL_SECONDS = 60
# `ssh -G` usually answers at once, but `Match exec` in the user's config may run any command.
SSH_CONFIG_SECONDS = 30

# Slurm

# Sites ask that their controller is not polled hard, so the pause between questions about a job grows with its age.
SLURM_MIN_POLL_SECONDS = 1.0
SLURM_MAX_POLL_SECONDS = 30.0
SLURM_POLL_BACKOFF = 1 / 20
# A busy controller can take minutes to answer one command.
SLURM_ANSWER_SECONDS = 300.0
# Jobs keep running while their controller restarts, so a job is followed through this long without any answer.
SLURM_OUTAGE_SECONDS = 3600.0
# With --detach, a job is polled this many times, which is enough to learn that it can never start.
SLURM_DETACHED_POLLS = 3

# MPI

# MPI's own waiting keeps a core busy, so a thread polls and sleeps. The upper limit is the most that this adds to the
# delay of a message.
MPI_POLL_BACKOFF = 1 / 16
MPI_MIN_POLL_SECONDS = 0.00005
MPI_MAX_POLL_SECONDS = 0.002
# These heartbeats are empty messages that never touch the disk, so they can be frequent.
MPI_HEARTBEAT_SECONDS = 0.2
# Starting waits for every rank, and the slowest may be loading Python from a cold shared disk.
MPI_START_SECONDS = 240
# Finalizing waits for every rank, and would never return if one had died in the meantime.
MPI_FINALIZE_SECONDS = 30

# Dask

# This is the delay in starting a worker on a job that has just connected, and in stopping one that was cancelled.
DASK_POLL_SECONDS = 0.5
# Once all workers have started, only one poll in this many asks the scheduler whether their hosts are still there.
DASK_POLLS_PER_HOST_CHECK = 10
# HTCondor takes no job without a size for its scratch disk, of which these jobs use almost none.
HTCONDOR_SCRATCH_DISK = "100MB"

# doctor

# This many round trips go without notifications, to test listings. The second meets the caches that the first filled.
DOCTOR_LISTING_ROUNDS = 2
# Polling alone delays a round trip by up to twice MAX_POLL_SECONDS, so a longer one means that listings are cached.
DOCTOR_SLOW_SECONDS = 3.0

# Messages

# These keep an error to a few lines when many hosts fail, or when a list of hosts is not one.
FAULTS_SHOWN = 5
HOSTS_SHOWN_PER_FAULT = 8
HOST_CHARACTERS_SHOWN = 80
# A failed program usually names the cause in its last few lines.
OUTPUT_LINES_SHOWN = 3
# This holds any whole traceback, since Python abridges a recursion.
OUTPUT_LINES_KEPT = 500
