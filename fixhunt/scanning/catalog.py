"""A release's rules, asked of the release itself."""

from collections.abc import Iterator, Mapping, Sequence
from contextlib import closing, contextmanager
from dataclasses import dataclass
from pathlib import Path

from fixhunt.domain.result import Tool
from fixhunt.linters.launcher import has_launcher, launched_release
from fixhunt.linters.linter import Linter
from fixhunt.linters.rules import Rule, RuleDocs, one_rule
from fixhunt.planning.config import project_config
from fixhunt.planning.options import ScanOptions
from fixhunt.planning.plan import choose_spec, with_scan_config
from fixhunt.project import Project
from fixhunt.sandbox import open_sandbox, sandbox_problem
from fixhunt.sandbox.command import Command, Completed, Mount, Sandbox
from fixhunt.settings import Settings
from fixhunt.trial.layer import is_environment
from fixhunt.trial.opening import open_linter, open_workspace
from fixhunt.trial.progress import Progress
from fixhunt.trial.tree import walk
from fixhunt.trial.workspace import Copy


def read_catalog(
    options: ScanOptions, settings: Settings, *, enabled: bool = False
) -> tuple[Tool, Sequence[Rule]]:
    """With `enabled`, only the rules that the repository enables."""
    with _opened(options, settings, needs_project=enabled) as (linter, copy):
        rules = linter.catalog(copy)
        if enabled:
            wanted = set(linter.enabled(copy, copy.workspace.files))
            rules = [rule for rule in rules if rule.id in wanted]
        return linter.tool, rules


def read_docs(options: ScanOptions, settings: Settings, name: str) -> tuple[Tool, Rule, RuleDocs]:
    with _opened(options, settings, needs_project=False) as (linter, copy):
        rule = one_rule(linter.catalog(copy), name, str(linter))
        return linter.tool, rule, linter.docs(copy, [rule.id]).get(rule.id, RuleDocs(rule.id))


@contextmanager
def _opened(
    options: ScanOptions, settings: Settings, *, needs_project: bool
) -> Iterator[tuple[Linter, Copy]]:
    project = Project.at(options.directory)
    options = with_scan_config(options, project_config(project))
    spec = choose_spec(options, project, settings)
    if has_launcher(spec, project):
        with open_workspace(options, project, settings) as workspace, workspace.copy({}) as copy:
            yield Linter(spec, launched_release(spec, project, copy, settings, options.tool_version)), copy
        return
    linter = open_linter(spec, options, project, settings, Progress())
    # A project can hold the release itself, or add rules through its configuration.
    adds_rules = spec.loads_packages and project.find(*spec.detect, upwards=True)
    stands_alone = linter.release.program.is_absolute() and not (needs_project or adds_rules)
    with (
        open_workspace(options, None if stands_alone else project, settings) as workspace,
        workspace.copy({}) as copy,
    ):
        yield linter, copy


@dataclass(frozen=True, slots=True)
class _ReadOnlyCheckout:
    project: Project
    sandbox: Sandbox

    @property
    def cwd(self) -> Path:
        return self.project.directory

    def read(self, path: str) -> bytes | None:
        return self.project.text(path).encode() if (self.cwd / path).is_file() else None

    def read_back(self, path: str) -> bytes | None:
        return self.read(path)

    def run(
        self,
        argv: Sequence[str],
        *,
        timeout: float,
        env: Mapping[str, str] | None = None,
        mounts: Sequence[Mount] = (),
        output_limit: int = 8 * 1024 * 1024,
    ) -> Completed:
        shown = [Mount(self.project.root, self.project.root), *mounts]
        return self.sandbox.run(Command(argv, self.cwd, timeout, shown, env or {}, output_limit=output_limit))


def enabled_rules(options: ScanOptions, settings: Settings) -> tuple[Tool, list[str]]:
    """Needs no sandbox, but uses one where there is one: a configuration can be a program."""
    project = Project.at(options.directory)
    options = with_scan_config(options, project_config(project))
    linter = open_linter(choose_spec(options, project, settings), options, project, settings, Progress())
    top = project.directory
    paths = walk(top, lambda path: not (Path(path).name.startswith(".") or is_environment(top / path)))
    sandbox = open_sandbox(
        project=project.root,
        hidden=[settings.home, settings.cache, project.root / ".git" / "config"],
        unconfined=options.no_sandbox or sandbox_problem() is not None,
    )
    with closing(sandbox):
        return linter.tool, linter.enabled(_ReadOnlyCheckout(project, sandbox), [path for path, _ in paths])
