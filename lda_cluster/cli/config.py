"""The config file: one section for each command, whose keys are its options with underscores."""

from collections.abc import Collection
from pathlib import Path
from typing import Any

import click

from lda_cluster.errors import InputError
from lda_cluster.options import suggestion
from lda_cluster.paths import is_file

DEFAULT_NAME = "ldacluster.yaml"
LONGEST_FILE_NAME = 255  # Filesystems give an error for a longer name, so such a value is taken as words.
# These keys may stand at the top of the file. Each fills the listed parameters of the listed commands.
SHARED_KEYS = {
    "inputs": [("split", "inputs")],
    "corpus": [("split", "out"), ("vocab", "corpus"), ("train", "corpus"), ("sweep", "corpus")],
}


class WordOrPath(click.ParamType):
    """A word such as a language, or a file. In a config, it is a file if there is one of that name beside it."""

    name = "text"

    def shell_complete(self, ctx: click.Context, param: click.Parameter, incomplete: str) -> list[Any]:
        return click.Path().shell_complete(ctx, param, incomplete)


def _refuse_unknown(key: Any, known: Collection[str], where: str) -> None:
    if key not in known:
        raise InputError(f"{where}: unknown key {key!r}. {suggestion(str(key), known)}")


def read_yaml(path: Path) -> Any:
    import yaml

    class Loader(yaml.BaseLoader):
        """It keeps every value as text for click to parse. YAML would read the language `no` as false."""

        def construct_mapping(self, node: Any, deep: bool = False) -> dict[Any, Any]:
            mapping = super().construct_mapping(node, deep)
            seen = set()
            for key, _ in node.value:
                if key.value in seen:
                    raise InputError(f"{path}, line {key.start_mark.line + 1}: {key.value!r} is given twice.")
                seen.add(key.value)
            return mapping

    try:
        with path.open("rb") as file:
            return yaml.load(file, Loader)
    except OSError as error:
        raise InputError(f"Cannot read {path}: {error.strerror}.") from error
    except (yaml.YAMLError, RecursionError) as error:
        raise InputError(f"{path} is not valid YAML: {' '.join(str(error).split())}") from error


def _read(path: Path) -> dict[str, Any]:
    content = read_yaml(path) or {}
    if not isinstance(content, dict):
        raise InputError(f"{path} must hold one section for each command, such as 'train:'.")
    return content


def _convert(value: Any, parameter: click.Parameter, folder: Path, where: str) -> Any:
    def locate(text: Any) -> str:
        if not isinstance(text, str):
            raise InputError(f"{where} must be a value or a list of values.")
        if isinstance(parameter.type, click.Path) and text != "-":
            return str(folder / Path(text).expanduser())
        if isinstance(parameter.type, WordOrPath) and len(text) <= LONGEST_FILE_NAME:
            path = folder / Path(text).expanduser()
            return str(path) if is_file(path) else text
        return text

    items = [locate(item) for item in (value if isinstance(value, list) else [value])]
    # A list for an option that takes one value is what the command line writes with commas.
    converted = items if parameter.multiple or parameter.nargs == -1 else ",".join(items)
    try:
        _parsed(parameter, converted)
    except (click.BadParameter, InputError) as error:
        raise InputError(f"{where}: {error}") from error
    return converted


def _parsed(parameter: click.Parameter, text: Any) -> Any:
    """Parse and check a value as the command line would."""
    context = click.get_current_context()
    value = parameter.type_cast_value(context, text)
    return parameter.callback(context, parameter, value) if parameter.callback else value


def _key(parameter: click.Parameter) -> str:
    return max(parameter.opts, key=len).lstrip("-").replace("-", "_")


def _command(name: str) -> click.Command:
    root = click.get_current_context().find_root()
    assert isinstance(root.command, click.Group)
    command = root.command.get_command(root, name)
    assert command is not None
    return command


def _parameters(name: str) -> dict[str, click.Parameter]:
    return {_key(parameter): parameter for parameter in _command(name).params if parameter.name != "config"}


def section_defaults(path: Path, name: str) -> dict[str, Any]:
    """The config's values for one command, by parameter name. A wrong key in any section is refused."""
    content, root = _read(path), click.get_current_context().find_root()
    assert isinstance(root.command, click.Group)
    commands = root.command.list_commands(root)
    for key, section in content.items():
        if key in SHARED_KEYS or (key in commands and not section):
            continue
        if not isinstance(section, dict):
            for home in ("train", "split"):
                if key in _parameters(home):
                    raise InputError(f"{path}: {key!r} belongs in a section. Indent it under '{home}:'.")
        _refuse_unknown(key, [*commands, *SHARED_KEYS], str(path))
        if not isinstance(section, dict):
            raise InputError(f"{path}: the section {key!r} must hold keys and values.")
        for option in section:
            _refuse_unknown(option, _parameters(key), f"{path}, section {key!r}")
    shared = {key: content[top] for top in content for user, key in SHARED_KEYS.get(top, []) if user == name}
    parameters, defaults = _parameters(name), {}
    if "run" in parameters and "out" in (content.get("train") or {}):
        shared["run"] = content["train"]["out"]
    for key, value in (shared | (content.get(name) or {})).items():
        if value not in ("", "~", "null"):
            where = f"{path}, {key!r} in section {name!r}"
            defaults[str(parameters[key].name)] = _convert(value, parameters[key], path.parent, where)
    return defaults


def section_values(path: Path, name: str) -> dict[str, Any]:
    """The config's values for a command other than the one that is running, parsed as that command would."""
    parameters = {each.name: each for each in _command(name).params}
    return {key: _parsed(parameters[key], value) for key, value in section_defaults(path, name).items()}


def apply_config(context: click.Context, parameter: click.Parameter, path: Path | None) -> None:
    if path is None and is_file(DEFAULT_NAME):
        path = Path(DEFAULT_NAME)
    context.meta["config"] = path
    if path is not None and not context.resilient_parsing:
        context.default_map = section_defaults(path, str(context.command.name))
