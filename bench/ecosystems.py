"""What differs between package ecosystems: getting a project, and reading its suite's results."""

import os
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


ECOSYSTEMS: dict[str, Ecosystem] = {"pypi": PyPI()}


def _pip(*arguments: str) -> None:
    done = subprocess.run(
        [sys.executable, "-m", "pip", "--quiet", *arguments], capture_output=True, text=True
    )
    if done.returncode:
        raise FixhuntError(f"pip {' '.join(arguments)} failed.", detail=done.stderr)
