"""Runs the real command on a small project."""

import json
import subprocess
from contextlib import chdir, redirect_stderr, redirect_stdout
from io import StringIO
from unittest.mock import patch

import pytest

from fixhunt.cli.app import main

CHECK = "python shop.py"

# F541 is harmless here. RUF005 turns a Key into a plain tuple.
SHOP = """\
class Key(tuple):
    def __add__(self, other):
        return Key([*self, *other])


key = Key([1])
print(f"kind:", type(key + (2,)).__name__)
"""


def make_shop(folder):
    folder.mkdir(parents=True)
    (folder / "shop.py").write_text(SHOP)
    return folder


def shop_flags(folder, rules="F541,RUF005"):
    return ["--dir", folder, "--tool", "ruff", "--run", CHECK, "--rules", rules, "--unsafe"]


def fixhunt(*arguments, **options):
    return subprocess.run(["fixhunt", *arguments], capture_output=True, text=True, timeout=120, **options)


def fixhunt_json(*arguments, **options):
    done = fixhunt(*arguments, "--json", **options)
    return done.returncode, json.loads(done.stdout)


def in_process(*arguments, cwd="."):
    """Like `fixhunt`, without the second that a start takes. For tests that are not about the process."""
    argv, out, err = ["fixhunt", *map(str, arguments)], StringIO(), StringIO()
    with (
        chdir(cwd),
        patch("sys.argv", argv),
        redirect_stdout(out),
        redirect_stderr(err),
        pytest.raises(SystemExit) as ended,
    ):
        main({})
    return subprocess.CompletedProcess(argv, ended.value.code or 0, out.getvalue(), err.getvalue())


def in_process_json(*arguments, **options):
    done = in_process(*arguments, "--json", **options)
    return done.returncode, json.loads(done.stdout)
