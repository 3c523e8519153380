"""The options of a command that can run on workers."""

from functools import wraps
from typing import Any

from lda_cluster.cli.declared import Function, options_of
from lda_cluster.cluster.placement import Placement
from lda_cluster.options import take


def placement_options(function: Function) -> Function:
    """Add the options, and hand them to the command as one argument, `placement`. Only the master runs the command."""

    @options_of(Placement)
    @wraps(function)
    def run(**options: Any) -> None:
        placement = take(Placement, options)
        function(placement=placement.on_the_master(), **options)

    return run
