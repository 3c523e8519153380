"""The commands and their Python twins take the same options, and refuse the same values in the same words."""

import inspect
import json
import re
from dataclasses import asdict, dataclass
from functools import partial

import click
import numpy as np
import pytest

import lda_cluster
from lda_cluster.cli import cli
from lda_cluster.cli.declared import options_of
from lda_cluster.cluster.placement import Placement
from lda_cluster.errors import InputError
from lda_cluster.methods.settings import Settings
from lda_cluster.options import Options, WholeNumber, grouped, option
from lda_cluster.store.checkpoint import Checkpoints
from tests.analysis.runs import printed, themed_records

COMMANDS = {name: cli.get_command(click.Context(cli), name) for name in cli.list_commands(click.Context(cli))}
# These are run from a shell or a scheduler.
WITHOUT_TWIN = {"demo", "doctor", "rerun", "worker"}
COMMAND_ONLY = {"config", "quiet", "json", "detach"}
# In Python, these options are a method of the model or an argument under another name.
ELSEWHERE = {
    "evaluate": {"against": ("compare", "against")},
    "themes": {"file": ("themes", "named")},
    "topics": {
        "search": ("search", "word"),
        "documents": ("best_documents", "count"),
        "label": ("label", "labels"),
        "labels": ("label", "labels"),
        "out": ("write_topics", "out"),
        "by": ("group_words", "by"),
        "correlations": ("correlations", "out"),
    },
}


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    folder = tmp_path_factory.mktemp("twins")
    (folder / "a.jsonl").write_text("".join(json.dumps(record) + "\n" for record in themed_records(120)))
    lda_cluster.split(folder / "a.jsonl", folder / "corpus")
    lda_cluster.train(folder / "corpus", folder / "run", topics=6, iterations=5)
    return folder


@pytest.fixture
def model(folder):
    return lda_cluster.load(folder / "run")


def twin_of(name, model, out):
    """The function, with the arguments that it cannot do without."""
    corpus = model.run.corpus().folder
    needed = {"split": (["text"], out), "train": (corpus, out), "sweep": (corpus, out), "import": ("a.npy", out)}.get(
        name, ()
    )
    named = {"sweep": {"topics": [2]}, "infer": {"out": f"{out}.csv"}, "report": {"out": f"{out}.html"}}.get(name, {})
    name = {"import": "import_model"}.get(name, name)
    return partial(getattr(lda_cluster if name in lda_cluster.__all__ else model, name), *needed, **named)


def accepted_by(twin):
    """A function that takes `**options` lists them when it refuses one."""
    names = set(inspect.signature(twin.func).parameters)
    if "options" in names:
        with pytest.raises(InputError, match="There is no option 'qqq'") as refusal:
            twin(qqq=1)
        names.update(re.findall(r"\w+", str(refusal.value).partition("The choices are:")[2]))
    return names


@pytest.mark.parametrize("name", sorted(COMMANDS.keys() - WITHOUT_TWIN))
def test_python_takes_every_option_of_the_command(name, model, tmp_path):
    flags = [parameter.opts[0] for parameter in COMMANDS[name].params if isinstance(parameter, click.Option)]
    wanted = {flag.removeprefix("--").replace("-", "_") for flag in flags} - COMMAND_ONLY
    accepted = accepted_by(twin_of(name, model, tmp_path / "out")) | accepted_by(partial(lda_cluster.load))
    for option_name, (method, argument) in ELSEWHERE.get(name, {}).items():
        assert argument in inspect.signature(getattr(model, method)).parameters
        accepted.add(option_name)
    assert wanted - accepted == set()


@pytest.mark.parametrize(
    ("name", "option_name", "value", "message"),
    [
        ("train", "topics", 0, "--topics must be from 1 to 65,000, not 0."),
        ("train", "tolerance", float("nan"), "--tolerance must be at least 0, not nan."),
        ("train", "alpha_mode", "free", "--alpha-mode must be one of fixed, symmetric, asymmetric, not 'free'."),
        ("train", "method", "lsa", "--method must be one of auto, vem, gibbs, polya-urn, hdp, not 'lsa'."),
        ("train", "checkpoint_seconds", -1.0, "--checkpoint-seconds must be at least 0, not -1.0."),
        ("train", "ssh_client", "putty", "--ssh-client must be paramiko or system, not 'putty'."),
        ("sweep", "worker_timeout", 0.1, "--worker-timeout must be from 0.5 to 86,400, not 0.1."),
        ("split", "min_df", -1, "--min-df must be at least 0, not -1."),
        ("split", "max_df", 0.0, "--max-df must be above 0, not 0.0."),
        ("split", "strip", "html", "--strip must be mail, not 'html'."),
        ("infer", "nodes", 0, "--nodes must be from 1 to 10,000, not 0."),
        ("infer", "top", 0, "--top must be at least 1, not 0."),
        ("topics", "relevance", 1.5, "--relevance must be from 0 to 1, not 1.5."),
        ("topics", "sort", "name", "--sort must be id or size, not 'name'."),
        ("documents", "min", 30.0, "--min must be from 0 to 1, not 30.0."),
        ("effects", "weight", "words", "--weight must be documents or tokens, not 'words'."),
        ("evaluate", "words", 1, "--words must be from 2 to 100, not 1."),
        ("report", "sample", 0, "--sample must be at least 1, not 0."),
        ("sweep", "seeds", 0, "--seeds must be from 1 to 100, not 0."),
        ("import", "alpha", 0.0, "--alpha must be from 1e-09 to 1,000,000, not 0.0."),
        *[(name, "threads", 0, "--threads must be from 1 to 4,096, not 0.") for name in ("evaluate", "report")],
    ],
)
def test_both_refuse_a_value_in_the_same_words(name, option_name, value, message, model, tmp_path):
    with pytest.raises(InputError, match=re.escape(message)):
        printed(name, f"--{option_name.replace('_', '-')}={value}")
    with pytest.raises(InputError, match=re.escape(message)):
        twin_of(name, model, tmp_path / "out")(**{option_name: value})
    assert not list(tmp_path.iterdir())


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"topics": 2.5}, "--topics must be a whole number, not 2.5."),
        ({"topics": "5"}, "--topics must be a whole number, not '5'."),
        ({"alpha": True}, "--alpha must be a number, not True."),
        ({"hosts": [7]}, "--hosts must be a string, not [7]."),
        ({"seed_words": ["heart"]}, "--seed-words must be a name and words for each topic"),
        ({"topcs": 5}, "There is no option 'topcs'. Did you mean 'topics'?"),
    ],
)
def test_python_values_of_the_wrong_kind_are_explained(options, message):
    with pytest.raises(InputError, match=re.escape(message)):
        grouped(options, Settings, Placement)


@pytest.mark.parametrize(
    ("method", "options", "message"),
    [
        ("best_documents", {"count": -1}, "--documents must be at least 0, not -1."),
        ("group_words", {"by": "journal", "words": 0}, "--words must be at least 1, not 0."),
        ("documents", {"topic": 1, "count": 2.5}, "--count must be a whole number, not 2.5."),
        ("effects", {"by": ["journal"]}, "--by must be a string, not ['journal']."),
    ],
)
def test_a_model_s_methods_check_their_arguments(model, method, options, message):
    with pytest.raises(InputError, match=re.escape(message)):
        getattr(model, method)(**options)


def test_python_values_are_stored_as_the_command_would_store_them(tmp_path):
    options = {"topics": np.int64(3), "iterations": 1e3, "gamma": None, "init": tmp_path, "seed_words": {"a": "b, c"}}
    settings, placement = grouped(options | {"hosts": ["a", "b"], "slurm_options": "-p x"}, Settings, Placement)
    expected = Settings(topics=3, iterations=1000, init=str(tmp_path), seed_words={"a": ["b", "c"]})
    assert json.dumps(asdict(settings)) == json.dumps(asdict(expected))
    assert (placement.hosts, placement.slurm_options) == ("a,b", ("-p x",))


@pytest.mark.parametrize("method", ["auto", "vem", "gibbs"])
def test_whole_numbers_as_priors_train_the_same_as_floats(folder, tmp_path, method):
    train = partial(lda_cluster.train, folder / "corpus", topics=3, iterations=8, method=method)
    runs = [train(tmp_path / str(one), alpha=one, eta=one).run for one in (1, 1.0)]
    objectives = [[record["objective"] for record in run.progress()["iterations"]] for run in runs]
    assert objectives[0] == objectives[1]
    assert runs[0].model_path.read_bytes() == runs[1].model_path.read_bytes()


def test_one_declaration_makes_an_option_of_a_command():
    @dataclass(frozen=True)
    class Drawing(Options):
        line_width: int = option(2, WholeNumber(1, 9), "N", "Draw lines this wide.")

    draw = click.command("draw")(options_of(Drawing)(lambda **options: options))
    assert draw.main([], standalone_mode=False) == {"line_width": 2}
    assert draw.main(["--line-width", "3"], standalone_mode=False) == {"line_width": 3}
    assert "--line-width N  Draw lines this wide." in draw.get_help(click.Context(draw))


def test_python_sets_the_time_between_checkpoints(folder, tmp_path, monkeypatch):
    saved, save = [], Checkpoints.save
    monkeypatch.setattr(Checkpoints, "save", lambda *given: saved.append(1) or save(*given))
    train = partial(lda_cluster.train, folder / "corpus", topics=2, iterations=3, method="vem")
    train(tmp_path / "rarely", checkpoint_seconds=3600)
    assert not saved
    train(tmp_path / "often", checkpoint_seconds=0)
    assert saved


def test_the_twins_of_sweep_and_status_give_what_the_commands_print(folder, tmp_path):
    result = lda_cluster.sweep(folder / "corpus", tmp_path / "a", topics=np.array([2, 3]), seeds=1, iterations=3)
    command = ("sweep", folder / "corpus", "--out", tmp_path / "b", "--topics", "2,3", "--seeds", 1, "--iterations", 3)
    assert asdict(result) == json.loads(printed(*command, "--json"))
    assert lda_cluster.status(folder / "run") == json.loads(printed("status", folder / "run", "--json"))


@pytest.mark.parametrize(
    ("options", "flags"),
    [({"sort": "size"}, "--sort size"), ({"topic": [4, 1]}, "--topic 4 --topic 1"), ({"overview": True}, "--overview")],
)
def test_python_chooses_and_orders_topics_as_the_command_does(folder, model, options, flags):
    shown = json.loads(printed("topics", folder / "run", *flags.split(), "--json"))["topics"]
    assert [topic.id for topic in model.topics(**options)] == [topic["id"] for topic in shown]


@pytest.mark.parametrize("name", COMMANDS)
def test_the_help_lists_every_option(name):
    text = printed(name, "--help")
    visible = [each for each in COMMANDS[name].params if isinstance(each, click.Option) and not each.hidden]
    assert all(f"\n  {each.opts[0]}" in text for each in visible)
