"""A real linter over a small project, without the rest of a scan."""

from contextlib import contextmanager
from dataclasses import dataclass

from fixhunt.linters.fixer import Fixer
from fixhunt.linters.linter import Linter
from fixhunt.linters.rules import Rule, Selection
from fixhunt.linters.specs import load_specs
from fixhunt.planning.options import ScanOptions
from fixhunt.planning.plan import plan_checkout
from fixhunt.settings import load_settings
from fixhunt.trial.opening import open_linter, open_workspace
from fixhunt.trial.progress import Progress
from fixhunt.trial.workspace import Workspace
from tests.projects import write


def selecting(rules=None, **options):
    return Selection(rules and tuple(Rule(rule, "sometimes") for rule in rules.split(",")), **options)


@dataclass
class Bench:
    linter: Linter
    workspace: Workspace

    def fixer(self, rules=None, **options):
        return Fixer(self.linter, selecting(rules, **options), self.workspace.copy)

    def ask(self, method, *arguments, **options):
        with self.workspace.copy({}) as copy:
            return getattr(self.linter, method)(copy, *arguments, **options)


@contextmanager
def linting(tool, folder, files):
    """`tool` is an id, or an id, @ and a release."""
    name, _, version = tool.partition("@")
    settings = load_settings()
    spec = load_specs(settings)[name]
    options = ScanOptions(write(folder, files), tool_version=version or spec.release.default or None)
    plan = plan_checkout(options, settings)
    with open_workspace(plan) as workspace:
        yield Bench(open_linter(spec, plan, Progress()), workspace)


def sites(fixer):
    return [(site.file, site.line, site.rule, site.safe) for fix in fixer.fixes for site in fix.sites]
