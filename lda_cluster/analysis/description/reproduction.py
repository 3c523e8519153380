"""A config with which `split` and `train` make a run again."""

import re
import sys
from collections.abc import Mapping
from dataclasses import asdict
from functools import partial
from glob import has_magic
from pathlib import Path
from typing import Any

import yaml

from lda_cluster.analysis.description.facts import Facts
from lda_cluster.analysis.outputs import require_replaceable, starts_like
from lda_cluster.errors import InputError
from lda_cluster.ingest.languages import LISTED
from lda_cluster.ingest.provenance import FILES, MAY_NAME_A_FILE, checksum_of
from lda_cluster.methods.settings import DEFAULT_ETA, Settings
from lda_cluster.paths import exists
from lda_cluster.store.files import atomic_file
from lda_cluster.store.passages import NOTE
from lda_cluster.version import VERSION

FIRST_LINE = "# Made by ldacluster describe."
# Unlike the usual names, so that the commands do not find their work done.
CORPUS, RUN = "reproduced-corpus", "reproduced-run"
PRIVATE, WITHHELD = ("inputs", "corpus", "init", "drop_pattern", "seed_words", *MAY_NAME_A_FILE), "WITHHELD"


def _as_yaml(content: Mapping[str, Any]) -> str:
    return yaml.safe_dump(content, sort_keys=False, allow_unicode=True, width=sys.maxsize)


def _as_config(content: Mapping[str, Any]) -> str:
    commands = [f"ldacluster {name} --config FILE" for name in ("split", "train") if name in content]
    return f"{FIRST_LINE} Run: {' && '.join(commands)}\n{_as_yaml(content)}"


def _withheld(content: Mapping[str, Any]) -> dict[str, Any]:
    public = (CORPUS, "none", *LISTED)
    shown = {name: _withheld(value) if isinstance(value, dict) else value for name, value in content.items()}
    return shown | {name: WITHHELD for name in PRIVATE if name in content and content[name] not in public}


class Reproduction:
    def __init__(self, facts: Facts) -> None:
        self._facts = facts
        self._content: dict[str, Any] = {}
        self.files: dict[str, str] = {}
        self.caveats: list[str] = []
        self.config: str | None = None
        if facts.is_imported:
            self.caveats.append("The model was imported, so no config can make it again.")
            return
        self._content = self._corpus() | {"train": self._train()}
        self.config = _as_config(self._content)
        self._note_machine()

    def config_for_others(self) -> str | None:
        """Without the paths, word lists and patterns, which may name people or places."""
        return self.config and _as_config(_withheld(self._content))

    def _corpus(self) -> dict[str, Any]:
        corpus, notes = self._facts.corpus, self._facts.notes
        if corpus is None:
            self.caveats.append("The corpus is gone or was replaced, with the record of its options. Restore it first.")
            return {"corpus": self._facts.info.corpus}
        source = notes.get("input", {})
        if source.get("kind") != FILES:
            self.caveats.append("The corpus names no input files, so the config starts from the corpus.")
            return {"corpus": str(corpus.folder)}
        if lost := [path for path in source["paths"] if not has_magic(path) and not exists(path)]:
            self.caveats.append(f"The input {lost[0]} has moved or is gone. Correct its path in the config.")
        if "typed" in source:
            self.caveats.append("Ids hold the input's paths, so save the config and run it where split was run.")
        options = source["options"] | notes["selection"] | {NOTE: notes[NOTE], "duplicates": notes["duplicates"]}
        options |= {name: self._word_file(name, source) for name in MAY_NAME_A_FILE if name in options}
        given = {name: value for name, value in (options | notes["pruning"]).items() if value not in (None, [])}
        return {"inputs": source.get("typed", source["paths"]), "corpus": CORPUS, "split": given}

    def _word_file(self, option: str, source: dict[str, Any]) -> str:
        """Words that were given in Python become a file."""
        value = source["options"][option]
        if isinstance(value, str):
            if option in source["checksums"] and checksum_of(value) != source["checksums"][option]:
                self.caveats.append(f"{value} has changed or is gone since the split. Restore it first.")
            return value
        lines = map("\t".join, [("from", "to"), *value.items()]) if isinstance(value, dict) else value
        self.files[name := f"reproduced-{option.replace('_', '-')}.txt"] = "".join(f"{line}\n" for line in lines)
        return name

    def _train(self) -> dict[str, Any]:
        facts, defaults = self._facts, asdict(Settings())
        settings = facts.info.settings
        if facts.is_update and facts.nightly_settings:
            self.caveats.append(
                "This version was trained from earlier ones. The config trains anew on the same documents, "
                "which gives similar topics but not the same model."
            )
            settings = facts.nightly_settings | {"holdout": settings["holdout"]}
            if settings["eta"] == DEFAULT_ETA:  # a home records that also where none was given
                settings["eta"] = facts.info.settings["eta"]
        elif settings["init"]:
            self.caveats.append(f"Training starts from {settings['init']}, which must be as it was.")
        given = {
            name: value for name, value in settings.items() if value != defaults[name] or name in ("method", "seed")
        }
        if "seed_words" in given:
            self.files[name := "reproduced-seed-words.yaml"] = _as_yaml(given["seed_words"])
            given["seed_words"] = name
        return {"out": RUN} | given

    def _note_machine(self) -> None:
        info = self._facts.info
        releases = f"ldacluster {info.release}" + (f", NumPy {info.numpy}" if info.numpy else "")
        now = "" if info.release == VERSION else f" This is ldacluster {VERSION}, which gives another model."
        self.caveats.append(
            f"To get the same bytes, use the same input, {releases} and LDACLUSTER_ISA={info.instruction_set}.{now}"
        )

    def write(self, out: Path) -> None:
        """It replaces only an earlier config of its own, and no file beside it that differs."""
        if self.config is None:
            raise InputError(self.caveats[0])
        if out.suffix.lower() not in (".yaml", ".yml"):
            raise InputError(f"--out must end in .yaml, and is {out}.")
        require_replaceable(out, "a config", partial(starts_like, pattern=re.escape(FIRST_LINE.encode())))
        beside = {out.with_name(name): text.encode() for name, text in self.files.items()}
        for path in beside:
            require_replaceable(path, "this run's list", lambda found: found.read_bytes() == beside[found])
        for path, content in (beside | {out: self.config.encode()}).items():
            with atomic_file(path) as file:
                file.write(content)
