import pytest

from fixhunt.languages.language import Recipe, Situation
from fixhunt.languages.python.detect import recipes
from fixhunt.languages.python.probe import stale_files
from fixhunt.project import Project
from tests.projects import blamed, scan_by_tests, write

TEST = {"tests/test_a.py": "import a\ndef test_a():\n    assert a.json\n"}
VENV = {".venv/pyvenv.cfg": ""}
UV = {"uv.lock": 'name = "pytest"', "pyproject.toml": '[dependency-groups]\ntest = ["pytest"]\n'}


@pytest.mark.parametrize(
    ("files", "run", "installed", "recipe"),
    [
        ({}, None, True, Recipe()),
        (TEST, None, True, Recipe("python3 -m pytest")),
        ({"tests/test_a.py": "import unittest"}, None, True, Recipe("python3 -m unittest discover -s tests")),
        (TEST | VENV, None, True, Recipe(".venv/bin/python -m pytest", None, ".venv/bin")),
        (TEST | UV, None, True, Recipe("python -m pytest", "uv sync --frozen --group test", ".venv/bin")),
        (TEST, "make test", False, Recipe()),
        (UV | VENV, "uv run pytest", True, Recipe()),
        (UV | VENV, "uv run pytest", False, Recipe(setup="uv run true")),
        (UV | VENV, "uv run --extra t pytest -q", True, Recipe(setup="uv run --extra t true")),
    ],
)
def test_detection(tmp_path, files, run, installed, recipe):
    def succeeds(command):
        return installed and "VIRTUAL_ENV" not in command

    assert next(recipes(Situation(Project.at(write(tmp_path, files)), run, None, True, succeeds))) == recipe


def test_with_no_flags_what_the_tests_need_is_installed_in_the_sandbox(tmp_path):
    files = {"a.py": "import json\nimport six as six\n", "requirements.txt": "six==1.16.0\r\n", **TEST}
    result = scan_by_tests(write(tmp_path, files))
    assert (result.tool.id, result.command, result.problem) == ("ruff", "python -m pytest", None)
    assert blamed(result) == [("F401", [("a.py", 1)])]


@pytest.mark.parametrize(
    ("file", "module", "is_stale"),
    [
        ("backend/shop/cart.py", "shop.cart", True),
        ("src/space/shop/cart.py", "space.shop.cart", True),
        ("vendor/shop/cart.py", "shop.cart", False),
        ("scripts/cart.py", "cart", False),
    ],
)
def test_another_copy_is_told_from_a_namesake(file, module, is_stale):
    files = [file, *([file.replace("cart", "__init__")] if "shop" in file else [])]
    assert bool(stale_files([file], files, lambda _: b"edited", [(module, "/elsewhere", 1)])) == is_stale
