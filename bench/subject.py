"""A project on disk, ready to be scanned through the real command line."""

import hashlib
import shutil
import subprocess
import sys
import time
from collections.abc import Iterable
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

import platformdirs
from pydantic import BaseModel

from bench.ecosystems import ECOSYSTEMS, Ecosystem
from bench.projects import Place, Project
from fixhunt.errors import FixhuntError

FIXHUNT = str(Path(sys.executable).with_name("fixhunt"))
# Outside the checkout, whose pyproject.toml the projects' test runners would find.
WORK = platformdirs.user_cache_path("fixhunt-bench")


class ReportedRule(BaseModel):
    rule: str
    sites: int
    verdict: str


class ReportedSite(BaseModel):
    file: str
    reason: str = ""


class ReportedWitness(BaseModel):
    command: str


class ReportedFinding(BaseModel):
    rule: str
    sites: list[Place]
    confirmed: bool
    patch: str = ""
    seen_by: str = "tests"
    witness: ReportedWitness | None = None


class Report(BaseModel):
    """The part of `fixhunt scan --json` that is measured."""

    error: str | None = None
    runs: int = 0
    rules: list[ReportedRule] = []
    findings: list[ReportedFinding] = []
    safe_patch: str = ""
    safe_sites: list[ReportedSite] = []
    unproven_sites: list[ReportedSite] = []
    wall_seconds: float = 0.0


@dataclass(frozen=True)
class Subject:
    project: Project
    ecosystem: Ecosystem
    source: Path
    # Known answers, and the targets of the search, are about what the tests see.
    mode: tuple[str, ...] = ("--tests-only", "--include-unproven")
    host: tuple[str, ...] = ()  # a command that imitates another kind of host, under which scans run

    @property
    def environ(self) -> dict[str, str]:
        return self.ecosystem.environ(self.source) | {"FIXHUNT_HOME": str(self.source.parent / "home")}

    @property
    def all_rules(self) -> tuple[str, ...]:
        return tuple(self.project.rules or self.project.rules_with_fixes or ["ALL"])

    @cached_property
    def full_scan(self) -> Report:
        return self.scan(self.all_rules)

    @property
    def clean_rules(self) -> tuple[str, ...]:
        """The known clean set, else the rules that a scan of them all clears."""
        if self.project.clean_rules is not None:
            return self.project.clean_rules
        return tuple(
            rule.rule for rule in self.full_scan.rules if rule.verdict in ("no-difference", "unproven")
        )

    def scan_command(self, rules: Iterable[str], *flags: str) -> list[str]:
        project = self.project
        linter = ["--tool", project.tool, "--tool-version", project.tool_version, "--isolated", "--unsafe"]
        return self._command(*linter, "--rules", ",".join(rules), *flags)

    def _command(self, *flags: str) -> list[str]:
        scope = ["--dir", str(self.source), "--run", self.project.run]
        return [FIXHUNT, "scan", "--json", "--no-judge", "--no-upstream", *scope, *self.mode, *flags]

    def scan(self, rules: Iterable[str], *flags: str) -> Report:
        return self._timed(self.scan_command(rules, *flags))

    def scan_hunks(self, base: str) -> Report:
        return self._timed(self._command("--base", base))

    def _timed(self, command: list[str]) -> Report:
        started = time.perf_counter()
        done = subprocess.run([*self.host, *command], env=self.environ, capture_output=True, text=True)
        seconds = time.perf_counter() - started
        return self.read_report(done.stdout).model_copy(update={"wall_seconds": seconds})

    def read_report(self, output: str) -> Report:
        report = Report.model_validate_json(output) if output else Report(error="It printed nothing.")
        if report.error:
            raise FixhuntError(f"The scan of {self.project.name} could not decide.", detail=report.error)
        return report


def prepare(project: Project, work: Path) -> Subject:
    """Download and install the project, unless an earlier run did."""
    ecosystem = ECOSYSTEMS[project.ecosystem]
    key = hashlib.sha256(repr((project.sha256, project.deps, sys.version)).encode()).hexdigest()[:8]
    folder = work / f"{project.name}-{project.version}-{key}"
    if not (folder / "ready").exists():
        shutil.rmtree(folder, ignore_errors=True)
        folder.mkdir(parents=True)
        (folder / "unpacked").mkdir()
        archive = ecosystem.download(project, folder)
        subprocess.run(["tar", "--no-same-owner", "-xf", archive, "-C", folder / "unpacked"], check=True)
        (next((folder / "unpacked").iterdir()) / project.subfolder).rename(folder / "source")
        ecosystem.install(project, folder / "source")
        (folder / "ready").touch()
    return Subject(project, ecosystem, folder / "source")
