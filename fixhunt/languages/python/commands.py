"""The commands that may run a Python project's tests, likeliest first."""

import re
import shlex
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from pathlib import PurePosixPath

from fixhunt.languages.python.manifest import PythonManifest
from fixhunt.languages.workflows import ShellStep
from fixhunt.project import Project

_TEST_FILES = (
    *("test*.py", "*_test.py", "*_tests.py", "[Tt]est*/**/*.py", "[!.]*/test*/*.py", "[!.]*/test*.py"),
    *("[!.]*/*_test.py", "[!.]*/*/test*/*.py", "[!.]*/*/test*.py", "[!.]*/*/*_test.py"),
)
_MAX_FILES_READ = 500
_RUNNER_SCRIPT = re.compile(r"(?:.*/)?(?:run_?)?(?:all_?)?tests?(?:_all)?\.py|tests?/run\w*\.py")
# Only options that decide which tests run, or how they are loaded. The rest is about reports and CI.
_KEPT_FLAGS = ("--doctest-modules", "--pyargs", "--no-migrations", "--nomigrations")
_KEPT_OPTIONS = {
    "pytest": "-m -k -c -p --ds --dc --ignore --ignore-glob --deselect"
    " --doctest-glob --import-mode --asyncio-mode",
    "django": "--settings --pythonpath --configuration --exclude-tag --pattern -p",
    "unittest": "-s -p -t --start-directory --pattern --top-level-directory",
}
_DROPPED_OPTIONS = re.compile(
    r"-[nrWo]|--(?:cov|cov-report|cov-config|rootdir|basetemp|junit-?xml|parallel|verbosity|tag)"
)
_DROPPED_VARIABLES = re.compile(
    r"(?:COV|PIP_|UV_|TOX|NOX|PYTEST_ADDOPTS|PYTHON(?!PATH|UTF8|IOENC)|POETRY|PDM|HATCH|CIBW_|FIXHUNT|LD_).*"
    r"|.*(?:COLORS?|TOKEN|VERSION|HOST|PORT)|PATH|HOME|CI"
)


@dataclass(frozen=True, slots=True)
class RunnerCommand:
    arguments: tuple[str, ...]  # Python's
    env: Mapping[str, str] = field(default_factory=dict)
    folder: str = "."

    @property
    def uses_pytest(self) -> bool:
        return self.arguments[:2] == ("-m", "pytest")

    def importing_from(self, folder: str) -> "RunnerCommand":
        folders = [*self.env.get("PYTHONPATH", "").split(":"), folder]
        return replace(self, env={**self.env, "PYTHONPATH": ":".join(dict.fromkeys(filter(None, folders)))})

    def line(self, python: str) -> str:
        variables = "".join(f"{name}={shlex.quote(value)} " for name, value in self.env.items())
        if self.folder == ".":
            return variables + shlex.join([python, *self.arguments])
        # The folder of the environment's programs is on PATH.
        return f"cd {shlex.quote(self.folder)} && {variables}" + shlex.join(
            [PurePosixPath(python).name, *self.arguments]
        )


def texts_of_tests(project: Project) -> list[str]:
    files = dict.fromkeys(file for pattern in (*_TEST_FILES, "conftest.py") for file in project.glob(pattern))
    return [project.text(file) for file in list(files)[:_MAX_FILES_READ]]


def pytest_settings(project: Project) -> str:
    """pytest's section of each file that may configure it."""
    names = ("pytest.ini", ".pytest.ini", "pytest.toml", "pyproject.toml", "setup.cfg", "tox.ini")
    section = re.compile(r"(?m)^\[(?:tool[.:])?pytest[\w.]*\].*(?:\n(?!\[).*)*")
    texts = (project.text(file) for name in names for file in project.glob(name, upwards=True))
    return re.sub(r"(?m)^\s*#.*", "", "\n".join(found for text in texts for found in section.findall(text)))


def candidates(
    manifest: PythonManifest, declared: RunnerCommand | None, tests: Sequence[str]
) -> list[RunnerCommand]:
    """`tests` are the texts of the test files."""
    project = manifest.project
    found = [*filter(None, [declared]), *_guesses(project, tests, declared)]
    if re.search(r"--cov\b", pytest_settings(project)):
        found = [_without_coverage(command) for command in found]
    if project.find("src/*/*.py", "src/*.py"):
        found = [command.importing_from("src") if command.folder == "." else command for command in found]
    return [command for index, command in enumerate(found) if command not in found[:index]]


def _without_coverage(command: RunnerCommand) -> RunnerCommand:
    """A fix moves lines about, which must not trip a threshold of coverage."""
    if not command.uses_pytest or "addopts=" in command.arguments:
        return command
    return replace(command, arguments=(*command.arguments, "--no-cov"))


def _guesses(
    project: Project, tests: Sequence[str], declared: RunnerCommand | None
) -> Iterator[RunnerCommand]:
    env = declared.env if declared and declared.folder == "." else {}
    with_pytest = _uses_pytest(project, tests)
    django = _django(project) if tests else None
    scripts = [name for name in ("runtests.py", "run_tests.py", "tests/runtests.py") if project.find(name)]
    if django:
        settings, command = django
        if with_pytest and "DJANGO_SETTINGS_MODULE" not in pytest_settings(project):
            env = {"DJANGO_SETTINGS_MODULE": settings, **env} if settings else env
        if not with_pytest:
            yield from (RunnerCommand((name,)) for name in scripts)
            yield command
    elif tests and not with_pytest:
        yield RunnerCommand(("-m", "unittest", *_unittest_arguments(project)))
    if tests:
        pytest = RunnerCommand(("-m", "pytest", *_unusual_names(project)), env)
        if not declared and (with_pytest or not django):
            yield pytest
        pytest = declared if declared and declared.uses_pytest else pytest
        yield replace(pytest, arguments=(*pytest.arguments, "--continue-on-collection-errors"))
        yield from [django[1]] if django else ()
        yield from (RunnerCommand((name,)) for name in scripts)
        folders = [name for name in ("tests", "test") if project.find(f"{name}/")]
        unset = ("-o", "addopts=", "-o", "filterwarnings=", "--continue-on-collection-errors")
        yield RunnerCommand(("-m", "pytest", *(_unusual_names(project) or folders), *unset))
        yield from (RunnerCommand((name,)) for name in ("test.py", "tests.py") if project.find(name))
    if documented := _with_doctests(project):
        yield RunnerCommand(("-m", "pytest", "--doctest-modules", *documented))


def _uses_pytest(project: Project, tests: Sequence[str]) -> bool:
    """pytest runs unittest's tests too, so it is the choice unless every test is unittest's own."""
    if project.find("pytest.ini", "conftest.py", "test*/conftest.py"):
        return True
    if any("pytest" in project.text(name) for name in ("pyproject.toml", "setup.cfg", "setup.py", "tox.ini")):
        return True
    sign = re.compile(r"(?m)^(?:import pytest|from pytest|(?:async )?def test|class Test\w*:)")
    if any(map(sign.search, tests)):
        return True
    if any("django.test" in text or "rest_framework.test" in text for text in tests):
        return False
    return not any("unittest" in text for text in tests) or not project.find("test*.py", "test*/test*.py")


def _unittest_arguments(project: Project) -> list[str]:
    test = project.find("test*/test*.py")
    return ["discover", "-s", test.parent.name] if test and not (test.parent / "__init__.py").exists() else []


def _unusual_names(project: Project) -> list[str]:
    """The test files, if pytest would find none of them by itself."""
    usual = (file for pattern in _TEST_FILES for file in project.glob(pattern))
    if "python_files" in pytest_settings(project) or any(re.match(r"test_|.*_test\.", f.name) for f in usual):
        return []
    if project.find("test*.py", "*/test*.py", "*/*/test*.py", "*_tests.py", "*/*_tests.py"):
        return ["-o", "python_files=test*.py *_tests.py"]
    return [str(file.relative_to(project.directory)) for file in project.glob("[Tt]est*/*.py")]


def _django(project: Project) -> tuple[str, RunnerCommand] | None:
    """The settings for the tests, and the command that runs them with Django's own runner."""
    manage = project.find("manage.py")
    settings = project.find("test*/settings.py", "test*/test_settings.py", "test_settings.py")
    if settings and not manage and "INSTALLED_APPS" in project.text(settings):
        module = ".".join(settings.relative_to(project.directory).with_suffix("").parts)
        return module, RunnerCommand(("-m", "django", "test", f"--settings={module}"))
    manage = manage or project.find("[!.]*/manage.py")
    if not manage or "django" not in project.text(manage):
        return None
    folder = str(manage.parent.relative_to(project.directory))
    if re.match(r"example|demo|sample|sandbox", folder):
        return None
    default = re.search(r"""DJANGO_SETTINGS_MODULE['"],\s*['"]([\w.]+)""", project.text(manage))
    module, arguments = default[1] if default else "", ["manage.py", "test"]
    if own := project.find("*/settings/test.py", "*/settings/testing.py", "*/settings_test.py"):
        module = ".".join(own.relative_to(project.directory).with_suffix("").parts)
        arguments.append(f"--settings={module}")
    return module if folder == "." else "", RunnerCommand(tuple(arguments), folder=folder)


def _with_doctests(project: Project) -> list[str]:
    files = (file for pattern in ("*.py", "[!.]*/*.py", "src/*/*.py") for file in project.glob(pattern))
    documented = (file for file in files if re.search(r"(?m)^\s*>>> ", project.text(file)))
    return sorted(
        {file.relative_to(project.directory).parts[0] for file in documented} - {"setup.py", "docs"}
    )


def command_of(step: ShellStep, project: Project) -> RunnerCommand | None:
    """The step as a plain run of a test runner, if it is one."""
    if "$" in step.folder or not (project.directory / step.folder[:200]).is_dir():
        return None
    match _unwrapped(step.words):
        case ["pytest" | "py.test", *rest]:
            arguments = ["-m", "pytest", *_selection("pytest", rest, project, step.folder)]
        case ["unittest", *rest]:
            arguments = ["-m", "unittest", *_selection("unittest", rest, project, step.folder)]
        case ["django" | "django-admin" | "django-admin.py", "test", *rest]:
            arguments = ["-m", "django", "test", *_selection("django", rest, project, step.folder)]
        case [script, "test", *rest] if script.endswith("manage.py") and _exists(
            project, step.folder, script
        ):
            arguments = [script, "test", *_selection("django", rest, project, step.folder)]
        case [script, *_] if _RUNNER_SCRIPT.fullmatch(script) and _exists(project, step.folder, script):
            arguments = [script]
        case _:
            return None
    env = {
        name: re.sub(r":?\$\{?PYTHONPATH\}?:?", "", value)
        for name, value in step.env.items()
        if re.fullmatch(r"[A-Za-z_]\w*", name) and not _DROPPED_VARIABLES.fullmatch(name)
    }
    # A variable with an address points at a service that only CI has.
    env = {name: value for name, value in env.items() if value and not re.search(r"\$|\w://\w", value)}
    return RunnerCommand(tuple(arguments), env, step.folder)


def _unwrapped(words: Sequence[str]) -> list[str]:
    """Drops what only starts the runner, as in `uv run --frozen coverage run -m pytest`."""
    names = [word if word.endswith(".py") else PurePosixPath(word).name for word in words]
    if not re.fullmatch(r"python[\d.]*|coverage|uvx?|poetry|pdm|pipenv|hatch|rye", names[0]):
        return [names[0], *words[1:]]
    if {"install", "add", "pip", "sync"} & set(words):
        return []
    for index, name in enumerate(names[1:], 1):
        is_runner = name in ("pytest", "py.test", "unittest", "django", "django-admin") or name.endswith(
            ".py"
        )
        is_value = words[index - 1] in ("--with", "--group", "--extra", "--source", "--omit", "--include")
        if is_runner and not is_value and not name.startswith("-"):
            return [name, *words[index + 1 :]]
        if name in ("mypy", "flake8", "pylint", "black", "isort", "ruff", "pyright", "report"):
            break
    return []


def _selection(runner: str, words: Sequence[str], project: Project, folder: str) -> list[str]:
    kept, rest = [], list(words)
    while rest:
        word = rest.pop(0)
        option, has_value, value = word.partition("=")
        if option in _KEPT_OPTIONS[runner].split():
            value = value if has_value or not rest else rest.pop(0)
            # CI may split the suite between jobs, and only leaving tests out is a sign of their needs.
            picks_a_part = runner == "pytest" and option in ("-m", "-k") and not value.startswith("not ")
            if value and "$" not in value and not picks_a_part:
                kept += [word] if has_value else [option, value]
        elif _DROPPED_OPTIONS.fullmatch(word) or (word == "-v" and runner == "django"):
            rest = rest[1:] if rest and not rest[0].startswith("-") else rest
        else:
            takes_modules = runner != "pytest" or "--pyargs" in kept
            is_module = takes_modules and re.fullmatch(r"[A-Za-z_][\w.]*", word)
            is_one_of_many = runner == "pytest" and re.search(r"/test_\w+\.py$", word)
            is_path = _exists(project, folder, word) and not is_one_of_many
            kept += [word] if is_module or is_path or word in _KEPT_FLAGS else []
    return kept


def _exists(project: Project, folder: str, path: str) -> bool:
    return bool(re.fullmatch(r"[\w.][\w./ -]{0,200}", path)) and (project.directory / folder / path).exists()
