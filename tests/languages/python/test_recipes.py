"""What is read from a Python project's files, and what is tried after each kind of failure."""

import subprocess

import pytest

from fixhunt.languages.language import Failure, Situation
from fixhunt.languages.python.detect import recipes
from fixhunt.project import Project
from tests.projects import write

TEST = {"tests/test_a.py": "def test_a():\n    pass\n"}
PACKAGE = '[build-system]\n[project]\nname = "a"\n'
MANAGE = 'import django\nos.environ.setdefault("DJANGO_SETTINGS_MODULE", "site.settings")'
DJANGO_TEST = {"shop/tests.py": "from django.test import TestCase"}
TOX = """\
[tox]
envlist = lint, py{39,311,312,313,314}-dj{42,main}
[base]
deps = six
[testenv]
deps =
    {[base]deps}
    dj42: Django~=4.2
    djmain: https://example.com/django.zip
    flake8
setenv =
    MODE = {env:MODE:fast}
    COVERAGE_FILE = {envtmpdir}/c
commands =
    flake8
    coverage run -m django test --settings=s --parallel 2 {posargs:shop}
    coverage report --fail-under=100
"""
TOX_TOML = """[tool.tox.env_run_base]
deps = ["six"]
commands = [["pytest", {replace = "posargs", default = ["tests"], extend = true}]]
"""
NOX = """\
NEEDED = ["six"]
@nox.session
def lint(session):
    session.run("ruff")
@nox.session
def tests(session):
    session.install(*NEEDED)
    session.run("pytest", "--cov", "tests", "-m", "not slow", *session.posargs, env={"A": "1"})
"""
HATCH = '[tool.hatch.envs.default]\ndependencies = ["six"]\nscripts.test = "pytest {args:tests}"'
WORKFLOW = """\
jobs:
  test:
    steps:
      - run: python -m pip install -U pip "six==${{ matrix.six }}" codecov
      - run: make test
        env: {A: b c, DATABASE_URL: "postgres://db/a", KEY: "${{ secrets.KEY }}"}
"""


def tried(folder, files, *failures, run=None, pythons=()):
    """The recipes up to the one after the last failure. Nothing is installed but the `pythons`."""
    seen = []

    def succeeds(command):
        return command.startswith("uv python find") and command.split()[-1].strip("'") in pythons

    found = recipes(Situation(Project.at(write(folder, files)), run, None, True, succeeds, failures=seen))
    result = [next(found)]
    for failure in failures:
        seen.append(failure if isinstance(failure, Failure) else Failure(failure, in_setup=False))
        result.append(next(found, None))
    return result


@pytest.mark.parametrize(
    ("files", "installs", "run"),
    [
        ({"tox.ini": TOX}, "six 'Django~=4.2'", "MODE=fast python -m django test --settings=s shop"),
        (TEST | {"pyproject.toml": TOX_TOML}, "six pytest", "python -m pytest tests"),
        (TEST | {"noxfile.py": NOX}, "six pytest", "A=1 python -m pytest -m 'not slow'"),
        (TEST | {"pyproject.toml": HATCH}, "six pytest", "python -m pytest tests"),
        (
            TEST | {".github/workflows/a.yml": WORKFLOW, "Makefile": "test:\n\tuv run pytest -n 4 -x tests"},
            "six pytest",
            "A='b c' python -m pytest tests",
        ),
        (
            TEST | {"Pipfile": '[packages]\nsix = "*"\n[dev-packages]\nblack = "*"\nmock = "==5"'},
            "six mock==5 pytest",
            "python -m pytest",
        ),
        (
            TEST | {"pyproject.toml": '[tool.poetry.group.test.dependencies]\npytest = "^0.8.1"'},
            "'pytest>=0.8.1,<0.9'",
            "python -m pytest",
        ),
        (
            TEST | {"setup.py": 'E = {"testing": ["pytest"]}\nsetup(extras_require=E)'},
            "-e '.[testing]'",
            "python -m pytest",
        ),
        (
            TEST | {"pytest.ini": "[pytest]\naddopts = --cov=a -n auto"},
            "pytest pytest-cov pytest-xdist",
            "python -m pytest --no-cov",
        ),
        (
            TEST | {"Pipfile.lock": '{"default": {"six": {"version": "==1.16.0"}}}'},
            "pytest six==1.16.0",
            "python -m pytest",
        ),
        (DJANGO_TEST | {"manage.py": MANAGE}, "django", "python manage.py test"),
        (
            {
                "web/manage.py": MANAGE,
                "web/requirements.txt": "Django",
                "web/a/tests.py": "import django.test",
            },
            "-r web/requirements.txt",
            "cd web && python manage.py test",
        ),
        (
            TEST | {"manage.py": MANAGE, "requirements.txt": "django"},
            "-r requirements.txt pytest pytest-django",
            "DJANGO_SETTINGS_MODULE=site.settings python -m pytest",
        ),
        (
            {"test.py": "def test_a(): pass"},
            "pytest",
            "python -m pytest -o 'python_files=test*.py *_tests.py'",
        ),
        ({"a.py": '"""\n>>> 1\n1\n"""'}, "pytest", "python -m pytest --doctest-modules a.py"),
        (
            TEST | {"tox.ini": "[", "noxfile.py": "(", "pyproject.toml": "tool = 1", "Pipfile": "="},
            "pytest",
            "python -m pytest",
        ),
    ],
)
def test_what_the_project_has_written_down(tmp_path, files, installs, run):
    saved = {name: ("\ufeff" + text.replace("\n", "\r\n")).encode() for name, text in files.items()}
    [recipe] = tried(tmp_path, saved)
    assert (recipe.setup.partition("install --python .venv ")[2], recipe.run) == (installs, run)


@pytest.mark.parametrize(
    ("pythons", "start"),
    [
        (["3.13", ">=3.12"], "uv venv --clear .venv --python 3.13 "),
        ([">=3.12"], "uv venv --clear .venv --python '>=3.12' "),
        ([], "UV_PYTHON_INSTALL_DIR="),
    ],
)
def test_the_python_that_the_project_asks_for(tmp_path, pythons, start):
    files = TEST | {".python-version": "3.13.2", "pyproject.toml": PACKAGE + 'requires-python = ">= 3.12"'}
    assert tried(tmp_path, files, pythons=pythons)[0].setup.startswith(start)


def test_a_lock_file_gives_way_to_the_declarations_and_then_to_whatever_installs(tmp_path):
    files = TEST | {"poetry.lock": "", "pyproject.toml": PACKAGE + 'dependencies = ["psycopg2"]'}
    locked, declared, piecemeal = tried(tmp_path, files, *[Failure("", in_setup=True)] * 2)
    assert locked.setup.endswith("-e . pytest -c .venv/locked.txt")
    assert declared.setup.endswith("-e . pytest")
    assert "for p in psycopg2-binary pytest;" in piecemeal.setup


def test_a_missing_module_is_installed_only_if_the_project_names_its_package(tmp_path):
    files = TEST | {"pyproject.toml": PACKAGE + 'optional-dependencies.env = ["python-dotenv>=1"]'}
    first, second = tried(tmp_path, files, "No module named 'dotenv'\nNo module named 'stranger'")
    assert second.setup == f"{first.setup} && uv pip install --python .venv 'python-dotenv>=1'"


def test_a_module_of_the_project_is_put_on_the_path(tmp_path):
    _, second = tried(tmp_path, TEST | {"lib/cart.py": ""}, "No module named 'cart'")
    assert second.run == "PYTHONPATH=lib python -m pytest"


def test_a_given_command_gets_the_set_up_only_when_it_lacks_something(tmp_path):
    files, run = {"requirements.txt": "django"}, "python manage.py test"
    as_it_is, set_up = tried(tmp_path, files, "No module named 'django'", run=run)
    assert (as_it_is.setup, set_up.programs) == (None, ".venv/bin")
    assert set_up.setup.endswith("-r requirements.txt")
    assert tried(tmp_path, files, "Ran 0 tests", run=run)[1] is None


def test_a_package_with_a_source_of_its_own_is_never_asked_of_the_index(tmp_path):
    manifest = f"""{PACKAGE}dependencies = ["ours", "linked @ git+https://git.example/linked", "six>=1"]
[tool.uv.sources]
Ours = {{ git = "https://git.example/ours" }}
"""
    project = Project.at(write(tmp_path, TEST | {"pyproject.toml": manifest}))
    failures = []
    ways = recipes(Situation(project, None, None, False, lambda _: False, failures=failures))
    next(ways)
    failures.append(Failure("fatal: unable to access", in_setup=True))
    loop = next(recipe.setup for recipe in ways if "for p in" in recipe.setup).partition("for p in")[2]
    script = f'uv() {{ echo "${{@: -1}}"; false; }}; for p in {loop.partition("; done")[0]}; done'
    asked = set(subprocess.check_output(["bash", "-c", script], text=True).splitlines())
    assert asked == {"linked @ git+https://git.example/linked", "six>=1", "six", "pytest"}


def test_a_plugin_that_stops_pytest_from_starting_is_turned_off(tmp_path):
    failures = []
    ways = recipes(
        Situation(Project.at(write(tmp_path, TEST)), None, None, False, lambda _: False, failures=failures)
    )
    first = next(ways)
    failures.append(
        Failure("PluginValidationError: Plugin 'old' for hook 'pytest_collect_file'", in_setup=False)
    )
    assert next(ways).run == f"{first.run} -p no:old"
