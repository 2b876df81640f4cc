"""Opening a workspace in a sandbox, and cleaning up after both."""

import tempfile
from collections.abc import Iterator, Sequence
from contextlib import AbstractContextManager, ExitStack, contextmanager
from pathlib import Path

from fixhunt.linters.linter import Linter
from fixhunt.linters.release import Release, choose_release, install
from fixhunt.linters.spec import ToolSpec
from fixhunt.planning.options import CheckoutOptions
from fixhunt.project import Project
from fixhunt.sandbox import open_sandbox, sandbox_problem
from fixhunt.settings import Settings, settings_file
from fixhunt.trial.progress import Progress
from fixhunt.trial.tree import remove
from fixhunt.trial.workspace import Workspace

# Any other checkout lies at a new path every time, and environments only work where they were made.
_FIXED_MOUNT = Path("/project")


@contextmanager
def opened(
    project: Project | None,
    settings: Settings,
    *,
    service: bool = False,
    unconfined: bool = False,
    pass_env: Sequence[str] = (),
    scratch_in: Path | None = None,
) -> Iterator[Workspace]:
    """With no project, the workspace is an empty folder."""
    own = project.root if project and not service else None
    private = [settings.home, settings.cache, settings_file(working_directory=service)]
    with ExitStack() as stack:
        scratch = Path(tempfile.mkdtemp(prefix="fixhunt-", dir=scratch_in)).resolve()
        stack.callback(remove, scratch)
        sandbox = open_sandbox(
            project=own,
            service=service,
            pass_env=pass_env,
            hidden=private,
            allowed_hosts=settings.sandbox_hosts,
            unconfined=unconfined and not service,
        )
        stack.callback(sandbox.close)
        if project is None:
            (empty := scratch / "empty").mkdir()
            project = Project(empty, empty)
        yield Workspace(project, sandbox, scratch, mount_at=own or _FIXED_MOUNT, leave_out=private)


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
