"""The lines that a master and its workers send along the launcher's channel.

They only save the time of polling for files. A run ends with the same model if any or all of them are lost.
"""

import re
from collections.abc import Iterable
from typing import Literal

# "ready" names files that are complete, "registered" a worker that has started, and "stop" workers that must exit.
type Kind = Literal["ready", "registered", "stop"]

# Other programs write to the same channel, and a line that does not fit into a full pipe loses its end.
LINE = re.compile(r"ldacluster-(ready|registered|stop)((?: [\w-][\w.@-]*)*) ;", re.ASCII)


def format_notification(kind: Kind, names: Iterable[str]) -> str:
    return " ".join([f"ldacluster-{kind}", *names, ";"])


def parse_notification(line: str) -> tuple[str, list[str]]:
    """Return a notification's kind and its names. Both are empty for any other line."""
    found = LINE.fullmatch(line.strip())
    return (found[1], found[2].split()) if found else ("", [])
