"""Running a step on the threads of one process."""
