"""A linter's rules, their docs and which of them a project enables, asked of the linter itself."""

from collections.abc import Iterator, Mapping, Sequence
from contextlib import closing, contextmanager
from dataclasses import dataclass
from pathlib import Path

from fixhunt.domain.result import Tool
from fixhunt.linters.launcher import has_launcher, launched_release
from fixhunt.linters.linter import Linter
from fixhunt.linters.rules import Rule, RuleDocs, one_rule
from fixhunt.planning.plan import CheckoutPlan, choose_spec
from fixhunt.project import Project
from fixhunt.sandbox import open_sandbox
from fixhunt.sandbox.command import Command, Completed, Mount, Sandbox
from fixhunt.trial.layer import is_environment
from fixhunt.trial.opening import open_linter, open_workspace
from fixhunt.trial.progress import Progress
from fixhunt.trial.tree import walk
from fixhunt.trial.workspace import Copy


def read_catalog(plan: CheckoutPlan, *, enabled: bool = False) -> tuple[Tool, Sequence[Rule]]:
    """The linter's rules. With `enabled`, only those that the repository enables."""
    with _opened(plan, needs_project=enabled) as (linter, copy):
        rules = linter.catalog(copy)
        if enabled:
            wanted = set(linter.enabled(copy, copy.workspace.files))
            rules = [rule for rule in rules if rule.id in wanted]
        return linter.tool, rules


def read_docs(plan: CheckoutPlan, name: str) -> tuple[Tool, Rule, RuleDocs]:
    with _opened(plan, needs_project=False) as (linter, copy):
        rule = one_rule(linter.catalog(copy), name, str(linter))
        return linter.tool, rule, linter.docs(copy, [rule.id]).get(rule.id, RuleDocs(rule.id))


@contextmanager
def _opened(plan: CheckoutPlan, *, needs_project: bool) -> Iterator[tuple[Linter, Copy]]:
    project, spec = plan.project, choose_spec(plan)
    if has_launcher(spec, project):
        with open_workspace(plan) as workspace, workspace.copy({}) as copy:
            yield (
                Linter(spec, launched_release(spec, project, copy, plan.settings, plan.tool_version.given)),
                copy,
            )
        return
    linter = open_linter(spec, plan, Progress())
    # A project can hold the release itself, or add rules through its configuration.
    adds_rules = spec.loads_packages and project.find(*spec.detect, upwards=True)
    stands_alone = linter.release.program.is_absolute() and not (needs_project or adds_rules)
    with open_workspace(plan, empty=stands_alone) as workspace, workspace.copy({}) as copy:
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


def enabled_rules(plan: CheckoutPlan) -> tuple[Tool, list[str]]:
    """The rules that a repository enables, asked in place: copying it would take longer than asking.

    It needs no sandbox, but uses one where there is one: a configuration can be a program.
    """
    project, settings = plan.project, plan.settings
    linter = open_linter(choose_spec(plan), plan, Progress())
    top = project.directory
    paths = walk(top, lambda path: not (Path(path).name.startswith(".") or is_environment(top / path)))
    sandbox = open_sandbox(
        project=project.root,
        hidden=[settings.home, settings.cache, project.root / ".git" / "config"],
        unconfined=not plan.sandbox.confined,
        forced=settings.sandbox,
    )
    with closing(sandbox):
        return linter.tool, linter.enabled(_ReadOnlyCheckout(project, sandbox), [path for path, _ in paths])
