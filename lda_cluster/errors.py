"""Errors that are shown to the user as one message, each with its exit status."""


class LdaClusterError(Exception):
    """The job failed. The message names the cause and the next step."""

    exit_status = 1


class InputError(LdaClusterError, ValueError):
    """An option or an input file cannot be used."""

    exit_status = 2


class DamagedFileError(LdaClusterError):
    """A stored file is cut short or fails its checksum."""


class LockedError(LdaClusterError):
    """Another process is at work on the same folder."""

    exit_status = 75


class RefusedError(LdaClusterError):
    """A new model is worse than the published one."""

    exit_status = 3


def cause_of(error: OSError | MemoryError) -> str:
    """The message for an error of the operating system, or for a lack of memory."""
    if isinstance(error, MemoryError):
        return "Out of memory. Use fewer topics or words, or a larger machine."
    return f"{error.filename}: {error.strerror}." if error.filename else str(error)
