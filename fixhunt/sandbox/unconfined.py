"""The fallback without bubblewrap: a clean environment, and caps on time and output."""

import sys
from collections.abc import Mapping
from pathlib import Path

from fixhunt.sandbox.command import Command, Completed
from fixhunt.sandbox.supervision import Supervisor, collect
from fixhunt.sandbox.toolchain import Toolchain
from fixhunt.sandbox.variables import host_proxy_variables

_REAPER = Path(__file__).with_name("reaper.py")


class Unconfined:
    confined = False
    can_mount = False

    def __init__(self, toolchain: Toolchain, environ: Mapping[str, str]) -> None:
        self.home = toolchain.home
        self.environments = toolchain.environments
        self.environ = {**host_proxy_variables(), **environ}
        self._supervisor = Supervisor()

    def run(self, command: Command) -> Completed:
        argv = [sys.executable, "-I", "-S", str(_REAPER), str(command.cwd), *command.argv]
        with self._supervisor.spawn(argv, {**self.environ, "PWD": str(command.cwd), **command.env}) as child:
            return collect(child, command)

    def close(self) -> None:
        self._supervisor.close()
