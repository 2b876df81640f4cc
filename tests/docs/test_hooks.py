"""The hooks in .pre-commit-hooks.yaml start as pre-commit starts them, and docs/ci.md lists them."""

import os
import shlex
import subprocess
import sys

import yaml

from fixhunt.cli.hook import users_environment
from tests.conftest import CHECKOUT
from tests.docs.reading import code, rows

HOOKS = yaml.safe_load((CHECKOUT / ".pre-commit-hooks.yaml").read_text())


def test_each_hook_is_documented_and_is_a_command():
    assert [code(row[0])[0] for row in rows("docs/ci.md", "hook")] == [hook["id"] for hook in HOOKS]
    for hook in HOOKS:
        _, *arguments = shlex.split(hook["entry"])
        ended = subprocess.run([sys.executable, *arguments, "--help"], capture_output=True, text=True)
        assert ended.stdout.startswith("Usage: fixhunt"), ended.stderr


def test_the_tests_get_the_users_environment_and_not_the_hooks(tmp_path):
    (tmp_path / "pyvenv.cfg").touch()
    users = {"PATH": f"{tmp_path}/bin{os.pathsep}/usr/bin", "VIRTUAL_ENV": str(tmp_path), "TZ": "UTC"}
    hooks = {"PATH": f"/hook/bin{os.pathsep}{users['PATH']}", "VIRTUAL_ENV": "/hook", "GIT_DIR": ".git"}
    assert users_environment(users | hooks) == users
    assert users_environment(hooks | {"PATH": f"/hook/bin{os.pathsep}/usr/bin"}) == {"PATH": "/usr/bin"}
