"""Which packages a Python project's tests need."""

import re
import sys
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field

from packaging.utils import canonicalize_name

from fixhunt.languages.python.manifest import PythonManifest, name_of
from fixhunt.languages.workflows import ShellStep

_FOR_TESTS = re.compile(r"(?i)(?:^|[^a-z])(?:unit|py)?test(?:s|ing)?(?:$|[^a-z])")
_FOR_DEVELOPMENT = re.compile(r"(?i)(?:^|[^a-z])(?:dev|devel|develop|development|local|ci)(?:$|[^a-z])")
_FOR_OTHER_WORK = re.compile(
    r"(?i)docs?\b|lint|typ(?:e|ing)|mypy|style|release|bench|example|demo|integration|e2e|min(?:imum|imal)?\b"
    r"|check|enabler|old|lowest|gpu|cuda|py2|pypy|win(?:dows)?\b"
)
_TOOLS = re.compile(
    r"(?:tox|nox|flake8|sphinx\w*|mkdocs\w*|types|pre-commit|poetry|pdm|hatch|pylint|mypy(?!-ext))(?:-.*)?"
    r"|.*-stubs|pip|uv|pipenv|pip-tools|ruff|black|isort|pyright|basedpyright|ty|pyupgrade|bandit|twine|furo"
    r"|codecov|coveralls|towncrier|bump.*version|codespell|check-manifest|myst-parser|jupyter(?:lab)?|ipdb"
    r"|pytest-(?:flake8|flakes|pep8|pycodestyle|pydocstyle|pylint|black|isort|ruff|checkdocs)"
)
_VALUE_OPTIONS = re.compile(
    r"-[cifpPC]|--(?:constraint|.*index.*url|find-links|python|.*-binary|resolution|.*-strategy)"
)
# A module's name is no evidence of a package's: anyone may publish one under it. These are well known.
_SAME_NAME = (
    *("attrs", "click", "django", "freezegun", "hypothesis", "mock", "numpy", "packaging", "pandas"),
    *(
        "pip",
        "parameterized",
        "pytest",
        "pytz",
        "requests",
        "responses",
        "setuptools",
        "six",
        "typing-extensions",
    ),
)
_PACKAGE_OF_MODULE = {name: name for name in _SAME_NAME} | {
    "attr": "attrs",
    "bs4": "beautifulsoup4",
    "dateutil": "python-dateutil",
    "distutils": "setuptools",
    "pil": "pillow",
    "pkg-resources": "setuptools<81",
    "rest-framework": "djangorestframework",
    "sklearn": "scikit-learn",
    "yaml": "pyyaml",
}
# What shows the need for a plug-in, in pytest's settings, in a test or in an error.
_PLUGINS = {
    "pytest-cov": r"--(?:no-)?cov\b",
    "pytest-xdist": r"(?:addopts|arguments:).*[ \"'=]-n\b|--numprocesses|--dist[ =]",
    "pytest-asyncio": r"asyncio[_-]mode|mark\.asyncio|import pytest_asyncio",
    "pytest-mock": r"def \w+\(.*\bmocker\b|fixture 'mocker'|from pytest_mock",
    "pytest-django": r"(?m)^DJANGO_SETTINGS_MODULE *=|--ds[ =]|mark\.django_db",
    "pytest-timeout": r"(?:addopts|arguments:).*--timeout|config option: timeout|mark\.timeout",
    "pytest-benchmark": r"--benchmark-|fixture 'benchmark'",
    "pytest-httpserver": r"fixture 'httpserver'",
    "requests-mock": r"fixture 'requests_mock'",
}


@dataclass(slots=True)
class Needs:
    packages: list[str] = field(default_factory=list)
    files: list[str] = field(default_factory=list)
    extras: list[str] = field(default_factory=list)
    groups: list[str] = field(default_factory=list)

    def listed(self, manifest: PythonManifest) -> list[str]:
        """Every requirement, with the project's own."""
        return [
            *manifest.dependencies,
            *(line for file in self.files for line in manifest.listed_in(file)),
            *(line for extra in self.extras for line in manifest.extras.get(extra, ())),
            *(line for group in self.groups for line in manifest.groups[group]),
            *self.packages,
        ]


def needs_of(manifest: PythonManifest, steps: Sequence[ShellStep]) -> Needs:
    """What the steps install, and whatever has a name that says it is for the tests."""
    needs = installed_by(manifest, steps)
    kinds = (_FOR_TESTS,) if needs.files or needs.extras or needs.groups else (_FOR_TESTS, _FOR_DEVELOPMENT)
    for kind in kinds:
        files, extras, groups = (
            [name for name in names if kind.search(name) and not _FOR_OTHER_WORK.search(name)]
            for names in (manifest.requirement_files, manifest.extras, manifest.groups)
        )
        # Of several, such as test and test-cloud, the plainest name is the one for the main suite.
        needs.files += sorted(files, key=len)[:1]
        needs.extras += sorted(extras, key=len)[:1]
        needs.groups += sorted(groups, key=len)[:1]
        if files or extras or groups:
            break
    # In a package that says nothing else about its tests, requirements.txt is likely to be for them.
    if not manifest.is_package or needs == Needs() or not (manifest.dependencies or needs.packages):
        base = ("requirements.txt", "requirements.in", "requirements/base.txt", "requirements/common.txt")
        beside_django = [f"{file.parent.name}/{base[0]}" for file in manifest.project.glob("*/manage.py")]
        needs.files[:0] = [file for file in (*base, *beside_django) if file in manifest.requirement_files][:1]
    return Needs(*(list(dict.fromkeys(n)) for n in (needs.packages, needs.files, needs.extras, needs.groups)))


def installed_by(manifest: PythonManifest, steps: Sequence[ShellStep]) -> Needs:
    needs = Needs()
    for step in steps:
        line = " ".join(step.words)
        if re.match(r"(?:\S*/)?(?:python[\d.]* -I?m )?(?:uv )?pip3? install ", line):
            _add_arguments(needs, manifest, step)
        if re.search(r"\b(?:pip3?|uv|poetry|pdm) ", line):
            needs.extras += _values(r"--extras?[ =]|-E ?", line)
            named = _values(r"--(?:only-)?group[ =]|--with[ =]|-d?G ?", line)
            needs.groups += named
            needs.extras += [name for name in named if "pdm" in step.words and name not in manifest.groups]
            needs.extras += list(manifest.extras) if "--all-extras" in step.words else []
    needs.groups = [name for name in needs.groups if name in manifest.groups]
    needs.extras = [name for name in needs.extras if not _FOR_OTHER_WORK.search(name)]
    needs.packages = [line for line in without_tools(needs.packages) if name_of(line) != manifest.name]
    return needs


def _values(option: str, line: str) -> list[str]:
    return [name for names in re.findall(rf" (?:{option})([\w.,-]+)", line) for name in names.split(",")]


def _add_arguments(needs: Needs, manifest: PythonManifest, step: ShellStep) -> None:
    words = list(step.words[step.words.index("install") + 1 :] if "install" in step.words else ())
    while words:
        word = words.pop(0)
        if word in ("-r", "--requirement") and words:
            word = f"-r{words.pop(0)}"
        if file := re.fullmatch(r"(?:-r|--requirement=)(?:\./)?([\w./-]{1,200}\.(?:txt|in|pip))", word):
            path = f"{step.folder}/{file[1]}".removeprefix("./")
            needs.files += [path] if manifest.project.text(path) else []
        elif extras := re.fullmatch(r"(?:-e)?\./?\[([\w, .-]+)\]", word):
            needs.extras += re.findall(r"[\w.-]+", extras[1])
        elif _VALUE_OPTIONS.fullmatch(word) or word in ("--group", "--extra", "-e", "--editable"):
            words = words if word in ("-e", "--editable") and "[" in "".join(words[:1]) else words[1:]
        else:
            # A version from CI's matrix is left open.
            requirement = re.sub(r"[<>=~!]=?[^$]*\$.*", "", word)
            is_file = re.search(r"://|\.(?:whl|gz|txt|toml)$", word)
            needs.packages += [requirement] if name_of(requirement) and not is_file else []


def without_tools(requirements: Iterable[str]) -> list[str]:
    """Linters and their like take long to install, and are often what fails to."""
    return [line for line in requirements if name_of(line) and not _TOOLS.fullmatch(name_of(line))]


def everything(manifest: PythonManifest) -> Needs:
    """All that the project declares, except for work other than testing."""
    files, extras, groups = (
        [name for name in names if not _FOR_OTHER_WORK.search(name)]
        for names in (manifest.requirement_files, manifest.extras, manifest.groups)
    )
    return Needs([], files, extras, groups)


def plugins_for(text: str) -> list[str]:
    return [plugin for plugin, sign in _PLUGINS.items() if re.search(sign, text)]


def packages_for(modules: Iterable[str], manifest: PythonManifest, mentioned: Sequence[str]) -> list[str]:
    """The requirement for each module, if the project names one anywhere or it is well known."""
    whole = Needs(list(mentioned), manifest.requirement_files, list(manifest.extras), list(manifest.groups))
    declared = {name_of(line): line for line in reversed(manifest.from_the_index(whole.listed(manifest)))}
    found = []
    for module in dict.fromkeys(modules):
        if module in sys.stdlib_module_names - {"distutils"} or folder_of(module, manifest) in (".", "src"):
            continue
        name = canonicalize_name(module)
        known = _PACKAGE_OF_MODULE.get(name, "")
        spellings = ("{}", "python-{}", "py{}", "django-{}", "pytest-{}", "{}-binary", "{}-py", "{}py")
        names = [*(spelling.format(name) for spelling in spellings), name_of(known)]
        found.append(next((declared[name] for name in names if name and name in declared), known))
    return [line for line in dict.fromkeys(found) if line and name_of(line) != manifest.name]


def folder_of(module: str, manifest: PythonManifest) -> str | None:
    """The folder of the project from which the module can be imported."""
    project = manifest.project
    for depth in ("", "src/", "[!.]*/", "[!.]*/*/"):
        if found := project.find(f"{depth}{module}.py"):
            return str(found.parent.relative_to(project.directory))
        if found := project.find(f"{depth}{module}/*.py"):
            return str(found.parent.parent.relative_to(project.directory))
    return None
