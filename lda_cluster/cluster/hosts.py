"""Lists of hosts, as people write them."""

import re
from pathlib import Path

from lda_cluster.cluster import tuning
from lda_cluster.errors import InputError
from lda_cluster.paths import is_file

ITEM = re.compile(r"(?:\[[^\]\n]*\]|[^\s,])+")
RANGE = re.compile(r"\[(\d{1,9}(?:-\d{1,9})?(?:, ?\d{1,9}(?:-\d{1,9})?)*)\]")
HOST = re.compile(r"(\w[\w.@\\-]*@)?(\w[\w.-]*|[\da-fA-F]*:[\da-fA-F]*:[\w:.%]*)", re.ASCII)
FILE_NAME_BYTES = 255  # the longest name that filesystems allow


def _expand(item: str, where: str) -> list[str]:
    names, pieces = [""], RANGE.split(item)
    for text, ranges in zip(pieces[:-1:2], pieces[1::2], strict=True):
        numbers: list[str] = []
        for part in ranges.replace(" ", "").split(","):
            first, _, last = part.partition("-")
            span = range(int(first), int(last or first) + 1)
            if not span:
                raise InputError(f"{where}: the range in {item!r} runs backwards.")
            if (len(numbers) + len(span)) * len(names) > tuning.MAX_NODES:
                raise InputError(f"{where}: {item!r} names more than {tuning.MAX_NODES:,} hosts.")
            numbers += [str(number).zfill(len(first)) for number in span]
        names = [name + text + number for name in names for number in numbers]
    return [name + pieces[-1] for name in names]


def _parse_line(line: str, where: str) -> list[str]:
    hosts: list[str] = []
    for item in ITEM.findall(line.partition("#")[0]):
        names = _expand(item, where) if len(item) <= tuning.MAX_HOST_CHARACTERS else []
        if not names or not HOST.fullmatch(names[0]) or names[0].isdecimal():
            shown = item[: tuning.HOST_CHARACTERS_SHOWN]
            raise InputError(
                f"{where}: {shown!r} is not a host. Write names such as node7, user@node7 or node[01-90]; "
                "in YAML, put quotes around a range. A port goes in --ssh-port or ~/.ssh/config."
            )
        hosts += names
        if len(hosts) > tuning.MAX_NODES:
            break
    return hosts


def parse_hosts(hosts: str | None) -> list[str]:
    """The hosts in a list or a file, in order. One that is named twice gets two workers."""
    if not hosts:
        raise InputError("The ssh launcher needs --hosts: a list such as node[01-90], or a file of names.")
    lines = {"--hosts": hosts}
    if "/" in hosts or (len(hosts) <= FILE_NAME_BYTES and is_file(hosts)):
        try:
            text = Path(hosts).expanduser().read_text("utf-8-sig", "replace")
        except OSError as error:
            raise InputError(f"Cannot read the host file {hosts}: {error.strerror}.") from error
        lines = {f"{hosts}, line {number}": line for number, line in enumerate(text.splitlines(), 1)}
    found: list[str] = []
    for where, line in lines.items():
        found += _parse_line(line, where)
        if len(found) > tuning.MAX_NODES:
            raise InputError(f"{where}: the list names more than {tuning.MAX_NODES:,} hosts.")
    if not found:
        raise InputError(f"--hosts {hosts} names no host.")
    return found
