"""Detecting how a Python project is set up and tested."""

import os
import re
import shlex
import tomllib
from collections.abc import Iterator
from contextlib import suppress
from typing import Any

from packaging.requirements import InvalidRequirement, Requirement

from fixhunt.languages.language import Recipe, Situation
from fixhunt.project import Project

_TEST_GROUPS = ("test", "tests", "testing", "dev")
_TEST_FILES = ("test*.py", "*_test.py", "test*/**/*.py", "*/test*/*.py", "*/test*.py", "src/*/test*/*.py")
_REQUIREMENTS = (
    "requirements.txt",
    "*requirements*test*.txt",
    "*test*requirements*.txt",
    "requirements/test*.txt",
)
_DEV_REQUIREMENTS = ("*requirements*dev*.txt", "*dev*requirements*.txt", "requirements/dev*.txt")
_UV_CHOICE = (
    r"--(?:extra|group|only-group|no-group|package|python)[ =][\w.-]+|--(?!with|module|script)[a-z-]+"
)
_HAS_PACKAGES = "import sys, importlib.metadata as m; [m.version(name) for name in sys.argv[1:]]"


def recipes(situation: Situation) -> Iterator[Recipe]:
    yield detect(situation)


def detect(situation: Situation) -> Recipe:
    project, run = situation.project, situation.run
    if run and situation.setup is not None:
        return Recipe()
    if run and (uv_run := re.search(rf"\buv run((?: +(?:{_UV_CHOICE}))*)", run)):
        # Runs may not change their environment, so set-up lets uv bring a private copy of it up to date.
        wants_more = re.search("extra|group|package|dev|python", uv_run[1])
        return Recipe(
            setup=f"uv run{uv_run[1]} true" if wants_more or not _ready_venv(situation, False) else None
        )
    uses_poetry = bool(run and re.search(r"\bpoetry run\b", run))
    if run and situation.own and (not uses_poetry or situation.succeeds("poetry env info --path")):
        return Recipe()
    if not run and not project.find(*_TEST_FILES):
        return Recipe()
    with_pytest = "pytest" in run if run else _uses_pytest(project)
    arguments = "-m pytest" if with_pytest else _unittest_arguments(project)
    source = "PYTHONPATH=src " if project.find("src/*/*.py", "src/*.py") else ""
    if situation.setup is not None:
        return Recipe(f"{source}python3 {arguments}", programs=".venv/bin")
    if programs := _ready_venv(situation, with_pytest):
        return Recipe(f"{source}{shlex.quote(programs)}/python {arguments}", programs=programs)
    # A lock file wins over whatever a global interpreter has, but not over an activated environment.
    locked = project.find("uv.lock", "poetry.lock", upwards=True)
    is_usable = not locked or situation.succeeds('test -n "$VIRTUAL_ENV$CONDA_PREFIX"')
    if is_usable and not uses_poetry and _has_packages(situation, "python3", with_pytest):
        return Recipe(f"{source}python3 {arguments}")
    return Recipe(
        f"{source}python {arguments}", _setup(project, with_pytest, uses_poetry), _programs(project)
    )


def _ready_venv(situation: Situation, with_pytest: bool) -> str | None:
    """The programs of the checkout's own environment, if it has what the tests need."""
    project = situation.project
    venv = project.find(".venv/pyvenv.cfg", "venv/pyvenv.cfg", upwards=True) if situation.own else None
    programs = os.path.relpath(venv.parent / "bin", project.directory) if venv else None
    return programs if programs and _has_packages(situation, f"{programs}/python", with_pytest) else None


def _has_packages(situation: Situation, python: str, with_pytest: bool) -> bool:
    packages = _packages(situation.project) + ["pytest"] * with_pytest
    return situation.succeeds(shlex.join([python, "-c", _HAS_PACKAGES, *packages]))


def _uses_pytest(project: Project) -> bool:
    """pytest runs unittest's tests too, so it is the choice unless every test is unittest's own."""
    if project.find("pytest.ini", "conftest.py", "test*/conftest.py"):
        return True
    if any("pytest" in project.text(name) for name in ("pyproject.toml", "setup.cfg", "setup.py", "tox.ini")):
        return True
    texts = [project.text(file) for pattern in _TEST_FILES for file in project.glob(pattern)]
    if any(
        re.search(r"(?m)^(?:import pytest|from pytest|(?:async )?def test|class Test\w*:)", t) for t in texts
    ):
        return True
    return not any("unittest" in text for text in texts) or not project.find("test*.py", "test*/test*.py")


def _unittest_arguments(project: Project) -> str:
    test = project.find("test*/test*.py")
    if test and not (test.parent / "__init__.py").exists():
        return f"-m unittest discover -s {shlex.quote(test.parent.name)}"
    return "-m unittest"


def _manifest(project: Project) -> dict[str, Any]:
    with suppress(tomllib.TOMLDecodeError):
        return tomllib.loads(project.text("pyproject.toml"))
    return {}


def _table(manifest: dict[str, Any], *path: str) -> dict[str, Any]:
    for key in path:
        manifest = value if isinstance(value := manifest.get(key), dict) else {}
    return manifest


def _test_group(manifest: dict[str, Any], *path: str) -> str | None:
    return next((name for name in _TEST_GROUPS if name in _table(manifest, *path)), None)


def _requirement_files(project: Project) -> list[str]:
    found = [file for pattern in _REQUIREMENTS for file in project.glob(pattern)]
    if not any("test" in file.name for file in found):
        found += [file for pattern in _DEV_REQUIREMENTS for file in project.glob(pattern)]
    return list(dict.fromkeys(str(file.relative_to(project.directory)) for file in found))


def _packages(project: Project) -> list[str]:
    """What the tests need, as far as it is declared where it can be read without running anything."""
    manifest = _manifest(project)
    lines = [*(_table(manifest, "project").get("dependencies") or ())]
    lines += [name for name in _table(manifest, "tool", "poetry", "dependencies") if name != "python"]
    for path in (("project", "optional-dependencies"), ("dependency-groups",)):
        if group := _test_group(manifest, *path):
            lines += _for_tests(_table(manifest, *path)[group], group)
    for file in _requirement_files(project):
        lines += _for_tests([line.split(" #")[0] for line in project.text(file).splitlines()], file)
    if re.search(r"install_requires\s*=\s*(?!\[\s*\])", project.text("setup.py") + project.text("setup.cfg")):
        lines.append(project.directory.name)  # only its being installed shows that these are
    names = []
    for line in lines:
        with suppress(InvalidRequirement):
            requirement = Requirement(str(line).strip(" \\"))
            names += [] if requirement.marker else [requirement.name]
    return names


def _for_tests(requirements: object, source: str) -> list[str]:
    """Of the tools for development, the tests surely need only the runner's plugins."""
    lines = [str(line) for line in requirements] if isinstance(requirements, list) else []
    return [line for line in lines if "dev" not in source or line.lower().startswith("pytest")]


def _programs(project: Project) -> str:
    lock = project.find("uv.lock", upwards=True)
    return os.path.relpath((lock.parent if lock else project.directory) / ".venv/bin", project.directory)


def _setup(project: Project, with_pytest: bool, runs_poetry: bool) -> str:
    manifest = _manifest(project)
    extra, group = (
        _test_group(manifest, "project", "optional-dependencies"),
        _test_group(manifest, "dependency-groups"),
    )
    wanted = f" --group {group}" * bool(group)
    if lock := project.find("uv.lock", "poetry.lock", upwards=True):
        if lock.name == "uv.lock":
            install = "uv sync --frozen" + f" --extra {extra}" * bool(extra) + wanted
        else:
            install = "uv venv --clear && . .venv/bin/activate && uv tool run poetry install --all-extras"
            install += " && uv tool install poetry" * runs_poetry
        lacks_pytest = with_pytest and 'name = "pytest"' not in project.text(lock)
        return install + " && uv pip install pytest" * lacks_pytest
    packages = [f"-r {shlex.quote(file)}" for file in _requirement_files(project)]
    if project.find("setup.py") or "build-system" in manifest:
        packages.insert(0, f"-e '.[{extra}]'" if extra else "-e .")
    elif "project" in manifest:
        packages.insert(0, "-r pyproject.toml" + f" --extra {extra}" * bool(extra))
    packages = " ".join([*packages, *["pytest"] * with_pytest]).split(" ") + wanted.split()
    install = f" && uv pip install --python .venv {' '.join(packages)}" if any(packages) else ""
    return f"uv venv --clear .venv{install}"
