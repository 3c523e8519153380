"""The lines that a master and its workers send along the launcher's channel.

They only save looking for files: a run ends with the same model if any or all of them are lost.
"""

import re
from collections.abc import Iterable
from typing import Literal

# These files are whole; this worker has written its hello; these workers are to end.
type Kind = Literal["ready", "hello", "leave"]

# Other programs write to the same channel, and a line that does not fit into a full pipe loses its end.
LINE = re.compile(r"ldacluster-(ready|hello|leave)((?: [\w-][\w.@-]*)*) ;", re.ASCII)


def nudge(kind: Kind, names: Iterable[str]) -> str:
    return " ".join([f"ldacluster-{kind}", *names, ";"])


def read_nudge(line: str) -> tuple[str, list[str]]:
    """Its kind and its names, both of which are empty for any other line."""
    found = LINE.fullmatch(line.strip())
    return (found[1], found[2].split()) if found else ("", [])
