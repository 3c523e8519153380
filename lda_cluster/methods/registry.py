"""The methods by name. The command line reads the names, so nothing heavy is imported until one is used."""

from pkgutil import resolve_name
from typing import TYPE_CHECKING

from lda_cluster.errors import InputError

if TYPE_CHECKING:
    from lda_cluster.methods.settings import Settings
    from lda_cluster.methods.stage import Method

# Each value is a module in this package, and the name of the `Method` in it.
METHODS = {
    "auto": "auto:AUTO",
    "vem": "variational.vem:VEM",
    "gibbs": "samplers.lda:GIBBS",
    "polya-urn": "samplers.lda:POLYA_URN",
    "hdp": "samplers.hdp:HDP",
}


def method_of(settings: Settings) -> Method:
    if settings.method not in METHODS:
        raise InputError(f"--method must be one of {', '.join(METHODS)}, not {settings.method!r}.")
    return resolve_name(f"{__package__}.{METHODS[settings.method]}")
