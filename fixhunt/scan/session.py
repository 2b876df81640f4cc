"""Opening a project for a scan: the sandbox, the workspace and the linter, and cleaning up after them."""

import tempfile
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path

from fixhunt.linters.install import install
from fixhunt.linters.linter import Linter
from fixhunt.linters.release import choose_release
from fixhunt.linters.spec import ToolSpec
from fixhunt.project import Project
from fixhunt.sandbox import open_sandbox, sandbox_problem
from fixhunt.scan.options import ScanOptions
from fixhunt.scan.progress import Progress
from fixhunt.settings import Settings, settings_file
from fixhunt.trial.tree import remove
from fixhunt.trial.workspace import Workspace

# A stranger's checkout lies at a new path for every job, and environments only work where they were made.
_SERVICE_MOUNT = Path("/project")


@contextmanager
def open_workspace(options: ScanOptions, project: Project, settings: Settings) -> Iterator[Workspace]:
    own = options.service is None
    private = [settings.home, settings.cache, settings_file(working_directory=not own)]
    with ExitStack() as stack:
        scratch = Path(tempfile.mkdtemp(prefix="fixhunt-")).resolve()
        stack.callback(remove, scratch)
        sandbox = open_sandbox(
            project=project.root if own else None,
            service=not own,
            pass_env=options.env,
            hidden=private,
            allowed_hosts=settings.sandbox_hosts,
            unconfined=own and (options.no_sandbox or sandbox_problem() is not None),
        )
        stack.callback(sandbox.close)
        yield Workspace(
            project, sandbox, scratch, mount_at=project.root if own else _SERVICE_MOUNT, leave_out=private
        )


def confinement_note(options: ScanOptions, workspace: Workspace) -> str | None:
    if workspace.sandbox.isolated:
        return None
    note = "There was no sandbox: the commands ran in a disposable copy, with your own rights and network."
    problem = None if options.no_sandbox else sandbox_problem()
    return f"{note} {problem.cause} {problem.remedy}" if problem else note


def open_linter(
    spec: ToolSpec, options: ScanOptions, project: Project, settings: Settings, progress: Progress
) -> Linter:
    release = choose_release(spec, project, settings, options.tool_version, own=options.service is None)
    if release.cached and not release.program.exists():
        progress.stage(f"Installing {spec.id} {release.version}")
        install(spec, release)
    return Linter(spec, release)
