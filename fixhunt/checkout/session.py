"""Opening a project: its workspace and its linter."""

from contextlib import AbstractContextManager

from fixhunt.checkout.options import CheckoutOptions
from fixhunt.checkout.progress import Progress
from fixhunt.linters.linter import Linter
from fixhunt.linters.release import Release, choose_release, install
from fixhunt.linters.spec import ToolSpec
from fixhunt.project import Project
from fixhunt.sandbox import sandbox_problem
from fixhunt.settings import Settings
from fixhunt.trial.opening import opened
from fixhunt.trial.workspace import Workspace


def open_workspace(
    options: CheckoutOptions, project: Project | None, settings: Settings
) -> AbstractContextManager[Workspace]:
    unconfined = options.no_sandbox or sandbox_problem() is not None
    return opened(
        project, settings, service=options.service is not None, unconfined=unconfined, pass_env=options.env
    )


def confinement_note(options: CheckoutOptions, workspace: Workspace) -> str | None:
    if workspace.sandbox.isolated:
        return None
    note = "There was no sandbox: the commands ran in a disposable copy, with your own rights and network."
    problem = None if options.no_sandbox else sandbox_problem()
    return f"{note} {problem.cause} {problem.remedy}" if problem else note


def open_linter(
    spec: ToolSpec,
    options: CheckoutOptions,
    project: Project,
    settings: Settings,
    progress: Progress,
    release: Release | None = None,
) -> Linter:
    """`release` is one that was found in the workspace; without it, the checkout decides."""
    own = options.service is None
    release = release or choose_release(spec, project, settings, options.tool_version, own=own)
    if release.cached and not release.program.exists():
        progress.stage(f"Installing {spec.id} {release.version}")
        install(spec, release)
    return Linter(spec, release)
