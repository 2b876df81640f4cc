"""Running the user's shell commands in a copy."""

import shutil
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cache
from pathlib import Path

from uv import find_uv_bin

from fixhunt.languages.registry import HOOKS
from fixhunt.sandbox.command import Completed, Mount, Network
from fixhunt.sandbox.pythons import managed_programs
from fixhunt.trial.workspace import Copy

_HOOKS = {language: Mount(folder, Path("/run/fixhunt-hooks", language)) for language, folder in HOOKS.items()}

_DEFAULTS = {
    "NO_COLOR": "1",
    "PYTHONHASHSEED": "0",  # or the order of a set would differ from run to run
    "npm_config_update_notifier": "false",  # with an empty home, each npm would look for a newer one
}


@dataclass(frozen=True, slots=True)
class Shell:
    network: Network
    programs: str | None = None  # a folder of the project that goes first on PATH
    skips_lint: bool = False  # the command was detected, so nobody asked for the linters that it may start

    def hooks(self, copy: Copy) -> Mapping[str, Path]:
        """By language, where a run finds the scripts that report to fixhunt."""
        return {language: copy.workspace.placement.seen_at(mount) for language, mount in _HOOKS.items()}

    def environment(self, copy: Copy) -> dict[str, str]:
        placement = copy.workspace.placement
        environ = _DEFAULTS | dict(copy.workspace.sandbox.environ)
        # The uv that fixhunt brings comes last: detected set-ups need one, and the user's own wins.
        path = [environ.get("PATH", ""), str(placement.seen_at(_uv()).parent)]
        # So that uv, tox and nox find the release that a project asks for.
        path += map(str, managed_programs())
        if self.skips_lint:
            environ["FIXHUNT_SKIP_LINT"] = "1"
        if self.programs:
            path.insert(0, str(copy.cwd / self.programs))
            environ.pop("VIRTUAL_ENV", None)
        environ |= placement.import_variables(copy.cwd)
        return environ | {"PATH": ":".join(filter(None, path))}

    def run(
        self,
        copy: Copy,
        command: str,
        *,
        timeout: float,
        env: Mapping[str, str] | None = None,
        mounts: Sequence[Mount] = (),
        installing: bool = False,
    ) -> Completed:
        environ = self.environment(copy) | dict(env or {})
        if installing:
            # Later runs see the environment read-only, and would compile it anew each time.
            environ |= {"UV_COMPILE_BYTECODE": "1", "UV_LINK_MODE": "copy"}
        elif any(path.endswith("/.venv") for path in copy.workspace.layer.environments):
            environ["UV_NO_SYNC"] = "1"
        return copy.run(
            [shutil.which("bash", path="/bin:/usr/bin") or "/bin/sh", "-c", copy.relocate(command)],
            timeout=timeout,
            env=environ,
            mounts=[*_HOOKS.values(), _uv(), *mounts],
            network=self.network,
        )


@cache
def _uv() -> Mount:
    return Mount(Path(find_uv_bin()), Path("/run/fixhunt-bin/uv"))
