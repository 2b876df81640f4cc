"""What the two back ends have in common."""

from collections.abc import Mapping
from contextlib import suppress
from dataclasses import dataclass

from fixhunt.sandbox.command import Command, Completed
from fixhunt.sandbox.indexes import Indexes
from fixhunt.sandbox.limits import Limits, ResourceUsage, give_way
from fixhunt.sandbox.policy import Policy
from fixhunt.sandbox.supervision import Child, Supervisor, collect
from fixhunt.sandbox.toolchain import Toolchain

_READ_ONLY_SYSTEM = {
    "PIP_BREAK_SYSTEM_PACKAGES": "1",  # pip can only install into the home
    "PIP_ROOT_USER_ACTION": "ignore",
    "UV_LINK_MODE": "copy",  # hard links can't lead into the copy
}


@dataclass(frozen=True, slots=True)
class Terms:
    """What commands get, and what they are held to."""

    toolchain: Toolchain
    environ: Mapping[str, str]
    indexes: Indexes
    policy: Policy
    limits: Limits
    service: bool


class Confined:
    confined = True
    can_mount: bool

    def __init__(self, terms: Terms, variables: Mapping[str, str]) -> None:
        """`variables` are the back end's own, which the user's override."""
        self.home = terms.toolchain.home
        self.environments = terms.toolchain.environments
        self.concealed = terms.toolchain.concealed
        self.environ = {**_READ_ONLY_SYSTEM, **variables, **terms.environ}
        self._policy = terms.policy
        self._limits = terms.limits
        self._service = terms.service
        self._supervisor = Supervisor()

    def close(self) -> None:
        self._supervisor.close()

    def _let_run(self, child: Child, pid: int, command: Command, usage: ResourceUsage) -> Completed:
        """Put the process that has reported under the limits, and only then let it start the command."""
        with suppress(ProcessLookupError, ConnectionError):  # closed meanwhile
            self._limits.impose(pid, has_own_namespace=self.can_mount)
            if self._service:
                give_way(pid)
            child.line.sendall(b"\n")
        return collect(child, command, usage.limit_passed)
