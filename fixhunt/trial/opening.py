"""Opening what work on a project needs: a workspace in a sandbox, and a linter."""

import tempfile
from collections.abc import Iterator, Sequence
from contextlib import AbstractContextManager, ExitStack, contextmanager
from pathlib import Path

from fixhunt.linters.launcher import has_launcher, launched_release
from fixhunt.linters.linter import Linter
from fixhunt.linters.release import Release, choose_release, install, installed_release, own_build, supported
from fixhunt.linters.spec import ToolSpec
from fixhunt.planning.plan import CheckoutPlan
from fixhunt.project import Project
from fixhunt.sandbox import open_sandbox
from fixhunt.sandbox.removal import remove
from fixhunt.settings import Settings, settings_file
from fixhunt.trial.environment import Environment
from fixhunt.trial.layer import PROJECT
from fixhunt.trial.progress import Progress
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
    """A workspace with its sandbox. With no project, the workspace is an empty folder."""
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
            unconfined=unconfined,
            forced=settings.sandbox,
        )
        stack.callback(sandbox.close)
        if project is None:
            empty = scratch / "empty"
            empty.mkdir()
            project = Project(empty, empty)
        yield Workspace(project, sandbox, scratch, mount_at=own or _FIXED_MOUNT, leave_out=private)


def open_workspace(plan: CheckoutPlan, *, empty: bool = False) -> AbstractContextManager[Workspace]:
    return opened(
        None if empty else plan.project,
        plan.settings,
        service=not plan.is_own,
        unconfined=not plan.sandbox.confined,
        pass_env=plan.env,
    )


def open_linter(
    spec: ToolSpec, plan: CheckoutPlan, progress: Progress, release: Release | None = None
) -> Linter:
    """Install the linter if need be. Without a `release` that the workspace has, the checkout decides."""
    if plan.tool_path:
        return Linter(spec, own_build(spec, plan.tool_path))
    release = release or choose_release(
        spec, plan.project, plan.settings, plan.tool_version.given, own=plan.is_own
    )
    if release.cached and not release.program.exists():
        progress.stage(f"Installing {spec.id} {release.version}")
        install(spec, release)
    return Linter(spec, release)


def open_linter_after_setup(spec: ToolSpec, environment: Environment) -> Linter:
    """For a linter that needs the project's packages, among which may be its own release."""
    plan, workspace, release = environment.plan, environment.workspace, None
    prepared = environment.set_up()
    if prepared:
        workspace.programs = environment.recipe.programs  # such as the Node.js that it needs
    if has_launcher(spec, plan.project):
        with workspace.copy({}) as copy:
            release = launched_release(spec, plan.project, copy, plan.settings, plan.tool_version.given)
    elif prepared and not plan.tool_version.value:
        root = prepared / PROJECT
        installed = installed_release(spec, Project(root, root / plan.project.subfolder))
        release = installed and supported(spec, installed, plan.settings)
    return open_linter(spec, plan, environment.record.progress, release)
