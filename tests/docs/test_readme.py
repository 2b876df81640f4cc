"""Runs the commands in the README's `sh` blocks, as they stand there."""

import os
import shlex
import shutil
import subprocess

import pytest

from tests.conftest import CHECKOUT
from tests.docs.reading import blocks

LINES = [line for block in blocks("README.md", "sh") for line in block.splitlines()]
COMMANDS = [words for line in LINES if (words := shlex.split(line, comments=True))]

# The exit status, and what is printed.
ENDINGS = {
    "script/fixhunt scan": (1, blocks("README.md", "")[0].splitlines()),
    "script/fixhunt hunt": (1, ["SIM118 breaks the syntax"]),
    "script/fixhunt risk": (1, ["SIM118", "known to go wrong"]),
}


def name(command):
    return " ".join(command[:2])


def the(wanted):
    [command] = [command for command in COMMANDS if name(command) == wanted]
    return command


def run(command, folder=CHECKOUT):
    return subprocess.run(command, cwd=folder, capture_output=True, text=True, timeout=300)


def test_no_command_is_left_out():
    """tests/e2e/test_serve.py runs the one that serves."""
    assert set(map(name, COMMANDS)) == {*ENDINGS, "script/demo", "script/fixhunt serve", "script/test"}
    assert os.access(CHECKOUT / "script/test", os.X_OK)  # it is what runs this test


@pytest.mark.parametrize("command", [command for command in COMMANDS if name(command) in ENDINGS], ids=name)
def test_a_command_ends_as_the_readme_says(command, tmp_path):
    # In the checkout itself, a scan would copy the whole repository for each run.
    (tmp_path / "script").symlink_to(CHECKOUT / "script")
    shutil.copytree(CHECKOUT / "examples", tmp_path / "examples")
    status, lines = ENDINGS[name(command)]
    ended = run(command, tmp_path)
    assert ended.returncode == status, ended.stdout + ended.stderr
    assert [line for line in lines if line.strip() not in ended.stdout] == [], ended.stdout


def test_the_demo_shows_the_finding_and_keeps_out_of_the_user_s_data(fixhunt_home):
    ended = run(the("script/demo"))
    assert ended.returncode == 0, ended.stdout + ended.stderr
    assert "stand-in" in ended.stdout
    assert "Annotation (failure): shop/checkout.py:3" in ended.stdout
    assert "fixhunt verify: failure" in ended.stdout
    assert list(fixhunt_home.iterdir()) == []
