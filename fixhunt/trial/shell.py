"""Running the user's shell commands in a copy."""

import shutil
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path

from uv import find_uv_bin

from fixhunt.languages.registry import HOOKS
from fixhunt.sandbox.command import Completed, Mount, Network
from fixhunt.sandbox.pythons import managed_programs
from fixhunt.trial.workspace import Copy

_HOOKS = {language: Path("/run/fixhunt-hooks", language) for language in HOOKS}
_PROGRAMS = Path("/run/fixhunt-bin")

_DEFAULTS = {
    "NO_COLOR": "1",
    "PYTHONHASHSEED": "0",  # or the order of a set would differ from run to run
}


@dataclass(frozen=True, slots=True)
class Shell:
    network: Network
    programs: str | None = None  # a folder of the project that goes first on PATH
    skips_lint: bool = False  # the command was detected, so nobody asked for the linters that it may start

    def hooks(self, copy: Copy) -> Mapping[str, Path]:
        """By language, where a run finds the scripts that report to fixhunt."""
        return _HOOKS if copy.workspace.sandbox.isolated else HOOKS

    def environment(self, copy: Copy) -> dict[str, str]:
        sandbox = copy.workspace.sandbox
        environ = _DEFAULTS | dict(sandbox.environ)
        # The uv that fixhunt brings comes last: detected set-ups need one, and the user's own wins.
        path = [environ.get("PATH", ""), str(_PROGRAMS if sandbox.isolated else Path(find_uv_bin()).parent)]
        path += map(
            str, managed_programs()
        )  # so that uv, tox and nox find the release that a project asks for
        if self.skips_lint:
            environ["FIXHUNT_SKIP_LINT"] = "1"
        if self.programs:
            path.insert(0, str(copy.cwd / self.programs))
            environ.pop("VIRTUAL_ENV", None)
        if not sandbox.isolated:
            # Editable installs point at the original, which must be neither loaded nor given bytecode.
            first = [copy.cwd / "src", copy.cwd, environ.get("PYTHONPATH")]
            environ |= {"PYTHONPATH": ":".join(str(f) for f in first if f), "PYTHONDONTWRITEBYTECODE": "1"}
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
            mounts=[
                *(Mount(HOOKS[language], _HOOKS[language]) for language in HOOKS),
                Mount(Path(find_uv_bin()), _PROGRAMS / "uv"),
                *mounts,
            ],
            network=self.network,
        )
