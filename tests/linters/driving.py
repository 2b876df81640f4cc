"""A real linter over a small project, without the rest of a scan."""

from contextlib import contextmanager
from dataclasses import dataclass

from fixhunt.linters.fixer import Fixer
from fixhunt.linters.linter import Linter
from fixhunt.linters.rules import Rule, Selection
from fixhunt.linters.specs import load_specs
from fixhunt.planning.options import ScanOptions
from fixhunt.project import Project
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
    settings, project = load_settings(), Project.at(write(folder, files))
    spec = load_specs(settings)[name]
    options = ScanOptions(folder, tool_version=version or spec.release.default or None)
    with open_workspace(options, project, settings) as workspace:
        yield Bench(open_linter(spec, options, project, settings, Progress()), workspace)


def sites(fixer):
    return [(site.file, site.line, site.rule, site.safe) for fix in fixer.fixes for site in fix.sites]
