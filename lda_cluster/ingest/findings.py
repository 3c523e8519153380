"""What reading has chosen and come across, shared by all files of one input."""

import logging
from dataclasses import dataclass, field
from typing import Any, NamedTuple

from lda_cluster.helper import Helper
from lda_cluster.ingest.tuning import FILE_NAMES_SHOWN
from lda_cluster.progress import log


class Roles(NamedTuple):
    """What a table's columns are for."""

    texts: list[list[str]]  # for each part of the text, the columns that may hold it; the first filled one counts
    id: str | None
    title: str | None  # a text column that is kept as a column too
    seconds: str | None = None  # a column of Unix times


@dataclass
class Findings:
    ids_may_repeat: bool = False  # a column of repeated values can still be the id
    roles: dict[str, Roles] = field(default_factory=dict)  # by kind of table, so that its files are all read alike
    notes: dict[str, tuple[str, int]] = field(default_factory=dict)  # each with its first file and logging level
    files_read: int = 0
    left_out: dict[str, list[str]] = field(default_factory=dict)  # files, by the reason
    helper: Helper = field(
        default_factory=Helper
    )  # a child process, for libraries whose time and memory must be limited
    least_level: int = logging.INFO  # of the notes that are shown

    def note(self, message: str, file: str, level: int = logging.INFO) -> None:
        """Tell the user, once however many files it holds for."""
        if message not in self.notes:
            self.notes[message] = file, level
            if level >= self.least_level:
                log.log(level, "%s: %s.", file, message)

    def leave_out(self, file: str, reason: str) -> None:
        self.left_out.setdefault(reason, []).append(file.encode(errors="replace").decode())

    def log_left_out(self) -> None:
        """Log the files that were left out, for a command that prints no summary of them."""
        for line in describe_left_out(self.left_out):
            log.info("Left out: %s.", line)

    def sentences_on_left_out(self) -> str:
        return "".join(f" Left out: {line}." for line in describe_left_out(self.left_out))

    def to_plain(self) -> dict[str, Any]:
        """Dictionaries become lists, because `to_message` gives some keys a meaning of its own."""
        tables = {name: list(getattr(self, name).items()) for name in ("roles", "notes", "left_out")}
        return tables | {"ids_may_repeat": self.ids_may_repeat, "files_read": self.files_read}

    @classmethod
    def from_plain(cls, plain: dict[str, Any]) -> Findings:
        roles = {kind: Roles(*chosen) for kind, chosen in plain["roles"]}
        return cls(plain["ids_may_repeat"], roles, dict(plain["notes"]), plain["files_read"], dict(plain["left_out"]))

    def agrees_with(self, other: Findings) -> bool:
        return all(self.roles.get(kind, roles) == roles for kind, roles in other.roles.items())

    def add(self, later: Findings) -> None:
        """Add the findings for the next part of the input, which another process has read."""
        self.roles |= later.roles
        for message, (file, level) in later.notes.items():
            self.note(message, file, level)
        self.files_read += later.files_read
        for reason, files in later.left_out.items():
            self.left_out.setdefault(reason, []).extend(files)


def describe_left_out(left_out: dict[str, list[str]]) -> list[str]:
    """A line for each reason."""
    lines = []
    for reason, files in left_out.items():
        more = f" and {len(files) - FILE_NAMES_SHOWN:,} more" if len(files) > FILE_NAMES_SHOWN else ""
        names = "".join(filter(str.isprintable, ", ".join(files[:FILE_NAMES_SHOWN])))
        lines.append(f"{names}{more} ({reason})")
    return lines
