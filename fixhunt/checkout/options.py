"""Which checkout to work on, and how its commands are run."""

from collections.abc import Mapping
from dataclasses import KW_ONLY, dataclass, field
from pathlib import Path, PurePosixPath
from typing import TypeVar

from fixhunt.sandbox.command import Network


@dataclass(frozen=True, slots=True)
class ServiceScan:
    """Marks the checkout as a stranger's: it needs a sandbox and gets nothing of the operator's own."""

    config: str | None  # the text of fixhunt.yml on the default branch; the checkout's own is never read
    cache_scope: str  # prepared environments are shared only within one scope, such as "12345/pull/7"
    # By path, the id of each submodule's commit and each LFS file's content; empty if it is missing.
    stored_elsewhere: Mapping[str, str] = field(default_factory=dict)


@dataclass(frozen=True, slots=True)
class CheckoutOptions:
    """A field left at None comes from the repository's fixhunt.yml, else from what is detected."""

    directory: Path
    run: str | None = None
    setup: str | None = None
    _: KW_ONLY
    tool: str | None = None
    tool_file: Path | None = None
    tool_version: str | None = None
    network: Network | None = None
    timeout: float | None = None
    env: tuple[str, ...] = ()  # names of variables to pass in
    no_sandbox: bool = False
    fresh: bool = False  # run set-up even if its result is cached
    service: ServiceScan | None = None

    def can_patch(self, file: str) -> bool:
        """False where the service could not commit a change: in a submodule or an LFS file."""
        if not (self.service and self.service.stored_elsewhere):
            return True
        return self.service.stored_elsewhere.keys().isdisjoint([file, *map(str, PurePosixPath(file).parents)])


Options = TypeVar("Options", bound=CheckoutOptions)
