"""The list of bugs, and planting one in a copy of its package."""

import shutil
import tomllib
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, replace
from pathlib import Path
from tempfile import TemporaryDirectory

from pydantic import BaseModel

from bench import projects
from bench.subject import Subject, prepare
from fixhunt.errors import FixhuntError
from fixhunt.project import Project
from fixhunt.sandbox.command import Completed, Network
from fixhunt.settings import load_settings
from fixhunt.trial.opening import opened
from fixhunt.trial.shell import Shell

_SCRIPT_SECONDS = 60
_SCRIPTS = {
    "pypi": ("app.py", "PYTHONPATH=src python3 app.py"),
    "npm": ("app.js", "node app.js"),
    "git-ruby": ("app.rb", "ruby -Ilib app.rb"),
}


class Package(BaseModel, frozen=True):
    prelude: str  # goes before each trigger and check
    deps: tuple[str, ...] = ()  # what its linter needs
    project: projects.Project | None = None  # unless projects.json has it


class Bug(BaseModel, frozen=True):
    id: str
    package: str
    file: str
    original: str
    planted: str
    trigger: str
    check: str


class BugList(BaseModel, frozen=True):
    packages: dict[str, Package]
    bugs: list[Bug]


@dataclass(frozen=True)
class Specimen:
    """A disposable copy of a package, with no history that could give the bug away."""

    bug: Bug
    package: Package
    subject: Subject
    environ: dict[str, str]

    def plant(self) -> None:
        file = self.subject.source / self.bug.file
        text = file.read_text(encoding="utf-8")
        if text.count(self.bug.original) != 1:
            raise FixhuntError(f"{self.bug.file} does not hold the original of {self.bug.id} exactly once.")
        file.write_text(text.replace(self.bug.original, self.bug.planted), encoding="utf-8")

    def run(self, script: str) -> Completed:
        """In the sandbox, since a model may have written part of the package by now."""
        name, command = _SCRIPTS[self.subject.project.ecosystem]
        with (
            opened(Project.at(self.subject.source), load_settings()) as workspace,
            workspace.copy({name: f"{self.package.prelude}\n{script}\n".encode()}) as copy,
        ):
            return Shell(Network.OFF).run(copy, command, timeout=_SCRIPT_SECONDS)

    def outcomes(self) -> dict[str, str]:
        subject = self.subject
        return subject.ecosystem.outcomes(subject.project, subject.source, self.environ)


def load_bugs() -> BugList:
    return BugList.model_validate(tomllib.loads(Path(__file__).with_name("bugs.toml").read_text("utf-8")))


@contextmanager
def specimen(bug: Bug, package: Package, work: Path) -> Iterator[Specimen]:
    listed = projects.load_projects(projects.DEFAULT_LIST)
    project = package.project or next(each for each in listed if each.name == bug.package)
    subject = prepare(project.model_copy(update={"deps": project.deps + package.deps}), work)
    with TemporaryDirectory(dir=work) as scratch:
        source = shutil.copytree(subject.source, Path(scratch, bug.package), symlinks=True)
        # A home of its own, so that no answer comes from the cache of an earlier run.
        environ = subject.environ | {"FIXHUNT_HOME": str(Path(scratch, "home"))}
        yield Specimen(bug, package, replace(subject, source=source), environ)
