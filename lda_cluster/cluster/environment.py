"""How to start this Python where the user's modules are not loaded: under sshd, cron and batch systems."""

import os
import shlex
import sys

from lda_cluster.cluster.placement import Placement


def python_variables() -> dict[str, str]:
    """The variables that `module load` sets, without which its Python finds neither its libraries nor its packages."""
    variables = {name: value for name in ("LD_LIBRARY_PATH", "PYTHONHOME") if (value := os.environ.get(name))}
    if folders := os.environ.get("PYTHONPATH"):
        variables["PYTHONPATH"] = os.pathsep.join(map(os.path.abspath, filter(None, folders.split(os.pathsep))))
    return variables


def environment_prefix(placement: Placement) -> list[str]:
    """The words to put before the workers' Python. A different Python is not given this one's variables."""
    carried = {} if placement.remote_python else python_variables()
    words = ["env", *(f"{name}={value}" for name, value in carried.items())] if carried else []
    if placement.worker_setup:
        # `module` is a function of login shells. Inside a function of ours, a sourced script sees no arguments.
        script = f'setup() {{ eval {shlex.quote(placement.worker_setup)}; }}; setup </dev/null && exec "$@"'
        words += ["bash", "-l", "-c", script, "worker-setup"]
    return words


def ldacluster_command(placement: Placement) -> list[str]:
    return [*environment_prefix(placement), placement.remote_python or sys.executable, "-P", "-m", "lda_cluster"]
