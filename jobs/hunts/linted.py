"""Which rules of a repository's linter have a fix that is known to go wrong. It runs no tests."""

import logging
from dataclasses import dataclass, replace

from fixhunt.domain.result import ScanResult, Tool
from fixhunt.errors import FixhuntError
from fixhunt.github.checkout import check_out_commit, check_out_default_branch
from fixhunt.github.parts import fetch_parts
from fixhunt.github.repository import Repository
from fixhunt.languages.registry import language_named
from fixhunt.linters.linter import Linter
from fixhunt.linters.release import Release, choose_release
from fixhunt.linters.spec import ToolSpec
from fixhunt.planning.config import config_text, project_config
from fixhunt.planning.options import CheckoutOptions, ServiceScan
from fixhunt.planning.plan import CheckoutPlan, choose_spec
from fixhunt.project import Project
from fixhunt.report.risk import Risk
from fixhunt.settings import Settings
from fixhunt.store.bank import bank_findings
from fixhunt.store.shipped import shipped_sweep
from fixhunt.trial.environment import Environment
from fixhunt.trial.opening import open_linter, open_linter_after_setup, open_workspace
from fixhunt.trial.progress import Progress, ResultBuilder
from fixhunt.trial.workspace import Workspace
from jobs.queue.attempt import Attempt

log = logging.getLogger(__name__)


class NeedsSetUpError(FixhuntError):
    """The linter's configuration did not load, perhaps for want of the project's packages."""


@dataclass(frozen=True, slots=True)
class Linted:
    """A checkout of the default branch, and the linter that it uses."""

    plan: CheckoutPlan
    spec: ToolSpec
    release: Release
    unsafe: bool  # fixhunt.yml asks for unsafe fixes too

    @property
    def tool(self) -> Tool:
        return Tool(self.spec.id, self.release.version, self.release.origin)

    @property
    def is_guess(self) -> bool:
        """Nothing but the language of its files speaks for this linter."""
        is_pinned = self.release.origin.startswith(("pinned", "installed"))
        return not (self.plan.tool.value or is_pinned or self.spec.is_configured(self.plan.project))


def assess(attempt: Attempt, repository: Repository, sha: str | None = None) -> Risk:
    """For a repository that did not ask: where no rule could be listed, the linter isn't even installed.

    `sha` is a commit of the default branch, whose fixhunt.yml is trusted.
    """
    settings, linted = attempt.service.settings, fetch_linted(attempt, repository, sha)
    if linted.is_guess or linted.release.version not in bank_findings(settings, linted.spec.id):
        return _risk(linted, settings, linted.tool, [])
    return risk_of(linted, settings)


def fetch_linted(attempt: Attempt, repository: Repository, sha: str | None = None) -> Linted:
    """One shallow fetch. Files are only read: nothing of the repository runs."""
    log.info("Fetching the default branch of %s", repository.full_name)
    settings = attempt.service.settings
    folder = attempt.folder / repository.full_name.partition("/")[2]  # messages call a project by its folder
    if sha:
        check_out_commit(repository, folder, sha)
    else:
        check_out_default_branch(repository, folder)
    project = Project(folder.resolve(), folder.resolve())
    config = project_config(project)
    service = ServiceScan(config=config_text(project), cache_scope=f"{repository.full_name.lower()}/risk")
    plan = CheckoutPlan.of(CheckoutOptions(project.directory, service=service), settings, project, config)
    spec = choose_spec(plan)
    release = choose_release(spec, project, settings, plan.tool_version.given, own=False)
    # The linter's configuration may extend a file in a submodule.
    parts = fetch_parts(settings.github, folder, repository, with_lfs=False)
    for note in parts.notes:
        log.info("%s", note)
    plan = replace(plan, service=replace(service, stored_elsewhere=parts.ids))
    return Linted(plan, spec, release, unsafe=bool(config.unsafe))


def risk_of(linted: Linted, settings: Settings, *, set_up: bool = False) -> Risk:
    """Asks the linter in the sandbox. With `set_up`, the project's packages are installed there first."""
    with open_workspace(linted.plan) as workspace:
        linter = _open_linter(linted, workspace, set_up=set_up)
        log.info("Asking %s which rules are enabled", linter)
        own_files = [file for file in workspace.files if linted.plan.can_patch(file)]
        try:
            with workspace.copy({}) as copy:
                return _risk(linted, settings, linter.tool, linter.enabled(copy, own_files))
        except FixhuntError as error:
            if linted.spec.loads_packages and not set_up:
                raise NeedsSetUpError(error.cause, error.remedy, error.detail) from error
            raise


def _open_linter(linted: Linted, workspace: Workspace, *, set_up: bool) -> Linter:
    if not set_up:
        return open_linter(linted.spec, linted.plan, Progress())
    log.info("Installing the project's packages")
    language, record = language_named(linted.spec.language), ResultBuilder(Progress(), ScanResult())
    return open_linter_after_setup(linted.spec, Environment(linted.plan, language, workspace, record))


def _risk(linted: Linted, settings: Settings, tool: Tool, enabled: list[str]) -> Risk:
    swept = shipped.release if (shipped := shipped_sweep(tool.id)) else None
    return Risk(tool, frozenset(enabled), bank_findings(settings, tool.id), swept, linted.is_guess)
