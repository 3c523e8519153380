"""Launchers start the same worker command in different places. They know nothing of topics.

To add one, write a module here whose class is named after it, such as `NiceLauncher` in `nice.py`, and add the module's
name to `LAUNCHERS` in `cluster/placement.py`.
"""

import importlib
from pathlib import Path

from lda_cluster.cluster.launchers.base import Launcher
from lda_cluster.cluster.placement import Placement


def make_launcher(placement: Placement, folder: Path) -> Launcher:
    """Only the chosen launcher is imported, because some need libraries that are optional or slow to load."""
    module = importlib.import_module(f"{__name__}.{placement.launcher}")
    class_name = str(placement.launcher).title().replace("_", "") + "Launcher"
    return getattr(module, class_name)(placement, folder)
