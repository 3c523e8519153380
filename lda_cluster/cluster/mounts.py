"""Settings of a shared disk's mount under which a run cannot work."""

from pathlib import Path

import psutil


def mount_problem(folder: Path) -> str:
    """A message that says what is wrong with the folder's mount on this machine. It is empty if nothing is."""
    mounts = [mount for mount in psutil.disk_partitions(all=True) if folder.resolve().is_relative_to(mount.mountpoint)]
    # Of two mounts on one folder, the later hides the earlier.
    mount = max(reversed(mounts), key=lambda mount: len(mount.mountpoint), default=None)
    if mount and "nocto" in mount.opts.split(","):
        return (
            f"{mount.mountpoint} is mounted with nocto, so heartbeats may not show for a minute. "
            "Use a folder on another mount, or ask for this one to be mounted with cto."
        )
    return ""
