"""Runs untrusted code. The parts load on first use, so that importing `command` stays cheap."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING

from fixhunt.sandbox.command import BackEnd, Cap, Sandbox

if TYPE_CHECKING:
    from fixhunt.domain.result import Problem


@dataclass(frozen=True, slots=True)
class SandboxChoice:
    confined: bool
    obstacle: "Problem | None" = None  # why commands run unconfined, though nobody asked for that

    @property
    def note(self) -> str | None:
        """What a report must say about it."""
        if self.confined:
            return None
        note = (
            "There was no sandbox: the commands ran in a disposable copy, with your own rights and network."
        )
        return f"{note} {self.obstacle.cause} {self.obstacle.remedy}" if self.obstacle else note


def choose_sandbox(*, no_sandbox: bool, service: bool, forced: BackEnd | None) -> SandboxChoice:
    """Decide whether commands run confined. The service's always do, or `open_sandbox` refuses."""
    if service:
        return SandboxChoice(confined=True)
    if no_sandbox:
        return SandboxChoice(confined=False)
    obstacle = sandbox_problem(forced)
    if obstacle and forced:
        raise obstacle.as_error()
    return SandboxChoice(confined=obstacle is None, obstacle=obstacle)


def open_sandbox(
    *,
    project: Path | None,
    service: bool = False,
    pass_env: Sequence[str] = (),
    hidden: Sequence[Path] = (),
    unconfined: bool = False,
    allowed_hosts: Sequence[str] = (),
    forced: BackEnd | None = None,
) -> Sandbox:
    """Make a sandbox. `project`, the user's checkout, is searched for environments and never mounted."""
    from fixhunt.sandbox.availability import back_end
    from fixhunt.sandbox.confined import Terms
    from fixhunt.sandbox.indexes import read_indexes
    from fixhunt.sandbox.limits import Limits
    from fixhunt.sandbox.policy import Policy, parse_host
    from fixhunt.sandbox.supervision import Unconfined
    from fixhunt.sandbox.toolchain import find_toolchain
    from fixhunt.sandbox.variables import inherited_variables, requested_variables

    requested = requested_variables(pass_env)
    allowed = frozenset(map(parse_host, allowed_hosts))
    chosen = None if unconfined else back_end(forced)
    if chosen and not isinstance(chosen, str):
        raise chosen.as_error()
    indexes = read_indexes()
    toolchain = find_toolchain(None if service else project, hidden, indexes.paths, service=service)
    environ = {**inherited_variables(), **indexes.variables, **toolchain.variables, **requested}
    if unconfined:
        return Unconfined(toolchain, environ)
    policy = Policy(allowed | indexes.endpoints, refuse_private=service)
    terms = Terms(toolchain, environ, indexes, policy, Limits.for_host(), service)
    if chosen == "landlock":
        from fixhunt.sandbox.landlock import Landlock
        from fixhunt.sandbox.warden.kernel import landlock_abi

        return Landlock(terms, landlock_abi())
    from fixhunt.sandbox.bubblewrap import Bubblewrap

    return Bubblewrap(terms)


def sandbox_problem(forced: BackEnd | None) -> "Problem | None":
    """Why no sandbox can start here, and the remedy. `forced` is the setting that names a back end."""
    from fixhunt.sandbox.availability import back_end

    chosen = back_end(forced)
    return None if isinstance(chosen, str) else chosen


def caps() -> Sequence[Cap]:
    """How far this host enforces each cap in a sandbox."""
    from fixhunt.sandbox.limits import Limits

    return Limits.for_host().describe()
