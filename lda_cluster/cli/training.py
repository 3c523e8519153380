"""The options that decide a model, shared by the commands that train."""

from collections.abc import Callable
from functools import wraps
from pathlib import Path
from typing import Any

import click

from lda_cluster.cli.common import PATH
from lda_cluster.cli.config import read_yaml
from lda_cluster.errors import InputError
from lda_cluster.methods.registry import METHODS

OPTIONS: dict[str, dict[str, Any]] = {
    "topics": {"type": int, "metavar": "K", "help": "How many topics; for hdp, how many to start from.  [default: 50]"},
    "method": {
        "type": click.Choice(METHODS),
        "help": "auto is LDA by whichever stages suit the corpus.  [default: auto]",
    },
    "seed": {"type": int, "help": "The same seed gives the same model.  [default: 0]"},
    "init": {"type": PATH, "metavar": "MODEL", "help": "Start from this run, or lda-c model prefix."},
    "iterations": {"type": int, "help": "Passes over the corpus at most, warm-up included."},
    "tolerance": {"type": float, "help": "Stop when the objective changes by less than this share; 0 never does."},
    "warmup": {"type": int, "help": "Passes of the accelerated start; 0 leaves the textbook algorithm."},
    "inner_iterations": {"type": int, "help": "Sweeps over a document in the E-step, at most.  [default: 20]"},
    "inner_tolerance": {"type": float, "help": "Leave a document at this mean change in γ.  [default: 0.001]"},
    "inner_bound_tolerance": {"type": float, "help": "Leave it at this relative change in its bound, as lda-c does."},
    "alpha": {"type": float, "help": "The documents' prior on each topic, to start with; for hdp, the total."},
    "alpha_mode": {
        "type": click.Choice(["fixed", "symmetric", "asymmetric"]),
        "help": "How α is learned.  [default: asymmetric for auto, otherwise symmetric]",
    },
    "eta": {
        "type": float,
        "help": "The topics' prior on each word; 0 is unsmoothed, for vem.  [default: learned by auto, otherwise 0.01]",
    },
    "gamma": {"type": float, "help": "For hdp: how readily topics are added.  [default: 1]"},
    "max_topics": {"type": int, "metavar": "K", "help": "For hdp: the most topics to allow.  [default: 1000]"},
    "holdout": {
        "type": float,
        "metavar": "SHARE",
        "help": "Keep this share of the documents, such as 0.05, for evaluate.",
    },
    "seed_words": {"type": PATH, "metavar": "FILE", "help": "YAML that names topics and gives each a few words."},
}


def _read_seed_words(path: Path) -> dict[str, list[str]]:
    """Each name has a list of words, or one line of them with commas or spaces between."""
    content, seeds = read_yaml(path), {}
    for name, words in content.items() if isinstance(content, dict) else ():
        seeds[name] = words.replace(",", " ").split() if isinstance(words, str) else words
    if not seeds or not all(
        isinstance(words, list) and all(isinstance(w, str) for w in words) for words in seeds.values()
    ):
        raise InputError(f"{path} must give each topic a name and words, such as: heart: [artery, cardiac]")
    return seeds


def settings_of(values: dict[str, Any]) -> Any:
    """The `Settings` for these options' values. Other keys are passed over."""
    from lda_cluster.methods.settings import Settings

    given = {name: values[name] for name in OPTIONS if values.get(name) is not None}
    if "seed_words" in given:
        given["seed_words"] = _read_seed_words(Path(given["seed_words"]))
    return Settings(**given)


def settings_options(*, without: tuple[str, ...] = ()) -> Callable[[Callable[..., None]], Callable[..., None]]:
    """Adds the options, and hands the command one `settings` argument."""
    names = [name for name in OPTIONS if name not in without]

    def decorate(function: Callable[..., None]) -> Callable[..., None]:
        @wraps(function)
        def run(**options: Any) -> None:
            settings = settings_of({name: options.pop(name) for name in names})
            function(settings=settings, **options)

        decorated: Callable[..., None] = run
        for name in reversed(names):
            decorated = click.option(f"--{name.replace('_', '-')}", **OPTIONS[name])(decorated)
        return decorated

    return decorate
