"""Opening a workspace in a sandbox, and cleaning up after both."""

import tempfile
from collections.abc import Iterator, Sequence
from contextlib import ExitStack, contextmanager
from pathlib import Path

from fixhunt.project import Project
from fixhunt.sandbox import open_sandbox
from fixhunt.settings import Settings, settings_file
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
