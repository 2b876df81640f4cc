"""A release's rules, asked of the release itself."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager

from fixhunt.checkout.choices import choose_spec
from fixhunt.checkout.config import project_config
from fixhunt.checkout.progress import Progress
from fixhunt.checkout.session import open_linter, open_workspace
from fixhunt.domain.result import Tool
from fixhunt.linters.launcher import has_launcher, launched_release
from fixhunt.linters.linter import Linter
from fixhunt.linters.rules import Rule, RuleDocs, one_rule
from fixhunt.project import Project
from fixhunt.scanning.choices import with_scan_config
from fixhunt.scanning.options import ScanOptions
from fixhunt.settings import Settings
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
