"""The reference names exactly the commands, flags, settings and keys that there are."""

import re

import click
import pytest
import yaml
from pydantic import BaseModel

import ghapp.main
from fixhunt.cli import app
from fixhunt.planning.config import Accepted, RepositoryConfig, parse_config
from fixhunt.settings import VARIABLES, Settings
from tests.docs.reading import blocks, code, page, rows

EVERYWHERE = {"--version"}  # click adds --help only when it parses


@pytest.fixture(scope="module")
def commands():
    """The flags of each command that can be run, such as "token list"."""
    started = []
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(app, "run", started.append)
        ghapp.main.main()
    return dict(leaves(started[0], []))


def leaves(command, path):
    if isinstance(command, click.Group):
        context = click.Context(command)
        for name in command.list_commands(context):
            yield from leaves(command.resolve_command(context, [name])[1], [*path, name])
    else:
        yield " ".join(path), {name for flag in command.params for name in flag.opts if name.startswith("-")}


def command_names(cell):
    return [re.match(r"[a-z]+( [a-z]+)?", span)[0] for span in code(cell)]


def flags_in(*cells):
    return {flag for cell in cells for span in code(cell) for flag in re.findall(r"--[a-z-]+", span)}


def test_every_command_is_listed(commands):
    listed = [
        name for row in rows("docs/cli.md", "command", "what it does") for name in command_names(row[0])
    ]
    assert sorted(listed) == sorted(commands)


def test_every_flag_is_listed_under_its_command(commands):
    scan = flags_in(*(row[0] for row in rows("docs/cli.md", "flag")))
    listed = {name: set() for name in commands} | {"scan": scan, "apply": scan}
    for names, *cells in rows("docs/cli.md", "command", "flags of its own"):
        listed |= dict.fromkeys(command_names(names), flags_in(*cells))
    assert {name: flags | EVERYWHERE for name, flags in listed.items()} == commands


def setting_keys(model, prefix=""):
    for name, field in model.model_fields.items():
        if isinstance(field.default, BaseModel):
            yield from setting_keys(type(field.default), f"{prefix}{name}.")
        else:
            yield prefix + name


def listed_settings(name, section=""):
    """Each key with its variable. In a row, `.b` after `a.a` stands for `a.b`."""
    for variables, keys, *_ in rows(name, "variable", "key"):
        first, *others = code(keys)
        whole = [first, *(first.partition(".")[0] + key if key[0] == "." else key for key in others)]
        if "…" not in first:  # a pointer to another page
            yield from zip([section + key for key in whole], code(variables) or [None], strict=True)


def test_every_setting_is_listed_with_its_variable():
    listed = {*listed_settings("docs/configuration.md"), *listed_settings("docs/models.md", "llm.")}
    variables = {key: variable for variable, key in VARIABLES.items()}
    assert listed == {(key, variables.pop(key, None)) for key in setting_keys(Settings)}
    assert variables == {}


def test_the_example_of_fixhunt_yml_is_valid_and_has_every_key():
    [example] = blocks("docs/configuration.md", "yaml")
    assert parse_config(example).tool == "ruff"
    keys = yaml.safe_load(example)
    assert set(keys) == set(RepositoryConfig.model_fields)
    assert set(keys["accept"][0]) == set(Accepted.model_fields)


def test_the_reference_mentions_no_flag_that_is_gone(commands):
    of_other_programs = {"--help", "--scan", "--test"}
    assert flags_in(page("docs/cli.md")) - of_other_programs <= set().union(*commands.values())
