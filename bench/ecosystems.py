"""What differs between package ecosystems: getting a project, and reading its suite's results."""

import hashlib
import json
import os
import re
import shutil
import subprocess
import sys
import venv
from collections.abc import Mapping
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Protocol

from defusedxml import ElementTree

from bench.projects import Project
from fixhunt.errors import FixhuntError


class Ecosystem(Protocol):
    def download(self, project: Project, folder: Path) -> Path:
        """Put the source archive into `folder`, checked against its SHA-256."""

    def install(self, project: Project, source: Path) -> None:
        """Install what the tests need."""

    def environ(self, source: Path) -> dict[str, str]:
        """The variables of a shell in which the project's command works."""

    def outcomes(self, project: Project, source: Path, environ: Mapping[str, str]) -> dict[str, str]:
        """Run the suite with no part of fixhunt involved, and return each test's outcome."""


class PyPI:
    def download(self, project: Project, folder: Path) -> Path:
        wanted = folder / "wanted.txt"
        wanted.write_text(f"{project.name}=={project.version} --hash=sha256:{project.sha256}\n")
        _pip("download", "--no-deps", "--no-binary", project.name, "-r", str(wanted), "-d", str(folder))
        return next(folder.glob("*.tar.gz"))

    def install(self, project: Project, source: Path) -> None:
        venv.create(source.parent / "venv", symlinks=True)
        if project.deps:
            _pip("--python", str(source.parent / "venv"), "install", *project.deps)

    def environ(self, source: Path) -> dict[str, str]:
        environment = source.parent / "venv"
        path = f"{environment / 'bin'}{os.pathsep}{os.environ['PATH']}"
        return {**os.environ, "VIRTUAL_ENV": str(environment), "PATH": path}

    def outcomes(self, project: Project, source: Path, environ: Mapping[str, str]) -> dict[str, str]:
        with TemporaryDirectory() as scratch:
            report = Path(scratch, "report.xml")
            environ = {**environ, "PYTEST_ADDOPTS": f"--junitxml='{report}'", "PYTHONPYCACHEPREFIX": scratch}
            subprocess.run(project.run, shell=True, cwd=source, env=environ, capture_output=True)
            cases = ElementTree.fromstring(report.read_bytes()).iter("testcase") if report.exists() else ()
        return {
            f"{case.get('classname')}::{case.get('name')}": next(
                (child.tag for child in case if child.tag in {"failure", "error", "skipped"}), "passed"
            )
            for case in cases
        }


class Npm:
    def download(self, project: Project, folder: Path) -> Path:
        _fetch("npm", "pack", "--pack-destination", str(folder), f"{project.name}@{project.version}")
        archive = next(folder.glob("*.tgz"))
        if hashlib.sha256(archive.read_bytes()).hexdigest() != project.sha256:
            raise FixhuntError(f"{archive.name} does not have the listed SHA-256.")
        return archive

    def install(self, project: Project, source: Path) -> None:
        if project.deps:
            # Away from package.json, or npm would add every development dependency.
            apart = source.parent / "deps"
            _fetch("npm", "install", "--ignore-scripts", "--no-audit", "--prefix", str(apart), *project.deps)
            (apart / "node_modules").rename(source / "node_modules")

    def environ(self, source: Path) -> dict[str, str]:
        return dict(os.environ)

    def outcomes(self, project: Project, source: Path, environ: Mapping[str, str]) -> dict[str, str]:
        return _printed_outcomes(r"^(ok|not ok) ", project, source, environ)


class CppOnPyPI(PyPI):
    """A C++ project whose source comes in a source distribution."""

    def install(self, project: Project, source: Path) -> None:
        entries = [
            {"directory": str(source), "file": file.name, "arguments": ["c++", "-c", file.name]}
            for file in sorted(source.glob("*.cpp"))
        ]
        (source / "compile_commands.json").write_text(json.dumps(entries))

    def environ(self, source: Path) -> dict[str, str]:
        return dict(os.environ)

    def outcomes(self, project: Project, source: Path, environ: Mapping[str, str]) -> dict[str, str]:
        return _printed_outcomes(r"^\[(pass|fail)\]", project, source, environ)


class RubyInGit:
    """A Ruby project at one commit, since a gem seldom holds its tests. Its runner must be installed."""

    def download(self, project: Project, folder: Path) -> Path:
        """The commit's id stands in for a checksum."""
        clone, archive = folder / "clone", folder / "source.tar"
        _fetch("git", "clone", "--quiet", "--bare", project.url, str(clone))
        _fetch("git", "-C", str(clone), "archive", "--prefix=source/", "-o", str(archive), project.version)
        shutil.rmtree(clone)  # its history would give a planted bug away
        return archive

    def install(self, project: Project, source: Path) -> None:
        """Without a Gemfile, the tests use the machine's gems."""
        (source / "Gemfile").unlink(missing_ok=True)

    def environ(self, source: Path) -> dict[str, str]:
        return dict(os.environ)

    def outcomes(self, project: Project, source: Path, environ: Mapping[str, str]) -> dict[str, str]:
        """One for the whole suite, which must therefore pass."""
        done = subprocess.run(project.run, shell=True, cwd=source, env=environ, capture_output=True)
        return {"the suite": "failed" if done.returncode else "passed"}


ECOSYSTEMS: dict[str, Ecosystem] = {
    "pypi": PyPI(),
    "npm": Npm(),
    "pypi-cpp": CppOnPyPI(),
    "git-ruby": RubyInGit(),
}


def _printed_outcomes(
    pattern: str, project: Project, source: Path, environ: Mapping[str, str]
) -> dict[str, str]:
    """For a suite that prints a line for each assertion, always in the same order."""
    done = subprocess.run(project.run, shell=True, cwd=source, env=environ, capture_output=True)
    outcomes = re.findall(pattern, done.stdout.decode(errors="replace"), re.MULTILINE)
    return {str(number): outcome for number, outcome in enumerate(outcomes)}


def _pip(*arguments: str) -> None:
    _fetch(sys.executable, "-m", "pip", "--quiet", *arguments)


def _fetch(*command: str) -> None:
    try:
        done = subprocess.run(command, capture_output=True, text=True)
    except FileNotFoundError as error:
        raise FixhuntError(f"{command[0]} is not installed.") from error
    if done.returncode:
        raise FixhuntError(f"{' '.join(command)} failed.", detail=done.stderr)
