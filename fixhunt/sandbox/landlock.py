"""Runs a command under Landlock and seccomp, which need no namespace and no privilege."""

import os
import socket
import sys
import tempfile
from collections.abc import Iterable, Mapping
from contextlib import ExitStack
from pathlib import Path
from typing import Self

from fixhunt.errors import FixhuntError
from fixhunt.sandbox import proxy
from fixhunt.sandbox.command import Command, Completed, Network
from fixhunt.sandbox.confined import Confined, Terms
from fixhunt.sandbox.etc import public_etc
from fixhunt.sandbox.grants import grants_for
from fixhunt.sandbox.indexes import Indexes
from fixhunt.sandbox.limits import Limits, ResourceUsage, space_taken
from fixhunt.sandbox.policy import Policy
from fixhunt.sandbox.removal import remove
from fixhunt.sandbox.supervision import Child, await_start, failed_start
from fixhunt.sandbox.syscalls import landlock_filter
from fixhunt.sandbox.toolchain import Toolchain
from fixhunt.sandbox.view import SYSTEM, real
from fixhunt.sandbox.warden.addresses import Address, user_at
from fixhunt.sandbox.warden.plan import Plan
from fixhunt.sandbox.warden.processes import Descendants

_START = "import sys; sys.path.append(sys.argv[2]); from warden.main import main; main()"
WARDEN = (sys.executable, "-I", "-S", "-c", _START)

# Landlock keeps another process's environment, memory and descriptors out of reach in /proc.
_KERNEL = (Path("/proc"), Path("/sys/devices/system/cpu"))
# Where the clients look for each of the settings that bubblewrap puts into /etc.
_SETTINGS = {"pip.conf": "pip/pip.conf", "uv.toml": "uv/uv.toml", "npmrc": "npmrc"}
_VARIABLES = {
    "GIT_CONFIG_NOSYSTEM": "1",  # git stops at a file that is there and can't be read
    # The shims are read-only, so a rehash after `pip install` would fail. bash takes this for a function.
    **{f"BASH_FUNC_{manager}-rehash%%": "() { :; }" for manager in ("pyenv", "rbenv", "nodenv")},
}


class Landlock(Confined):
    can_mount = False

    def __init__(self, terms: Terms, abi: int) -> None:
        super().__init__(terms, _VARIABLES)
        etc, private_in_etc = public_etc(self.concealed)
        shown = [*SYSTEM, *_KERNEL, *etc, *(mount.source for mount in terms.toolchain.mounts)]
        self._grants = grants_for(shown, {*self.concealed, *private_in_etc})
        self._settings = {_SETTINGS[path.name]: content for path, content in terms.indexes.files.items()}
        self._abi = abi

    def run(self, command: Command) -> Completed:
        with ExitStack() as stack:
            own = real(tempfile.mkdtemp(prefix="fixhunt-run-"))
            stack.callback(remove, own)
            self._furnish(own)
            ports = proxy.ports(self._policy) if command.network is Network.OUTBOUND else []
            doors = {port: stack.enter_context(_Door.opened()) for port in ports}
            plan = self._plan(command, own, doors)
            # In a file, so that the variables stay out of `ps`.
            file = stack.enter_context(tempfile.TemporaryFile(buffering=0))
            os.pwrite(file.fileno(), plan.encoded(), 0)
            argv = [*WARDEN, str(file.fileno()), str(Path(__file__).parent)]
            child = stack.enter_context(self._supervisor.spawn(argv, {}, [file.fileno()]))
            pid, _ = await_start(child)
            stack.enter_context(proxy.Proxy(self._policy, doors))
            if pid is not None:
                return self._release(child, pid, command, own)
            failure = failed_start(child, command)
        raise failure

    def _furnish(self, own: Path) -> None:
        """Fill the folder that stands in for the places where bubblewrap mounts something new."""
        for name in ("home", "tmp", "shm"):
            (own / name).mkdir()
        for name, content in self._settings.items():
            file = own / "etc" / name
            file.parent.mkdir(parents=True, exist_ok=True)
            file.write_bytes(content)

    def _plan(self, command: Command, own: Path, doors: Mapping[int, socket.socket]) -> Plan:
        for mount in command.mounts:
            if not mount.source.exists():
                raise FixhuntError("The sandbox did not start.", detail=f"There is no {mount.source}.")
        read_only = [mount.source for mount in command.mounts if not mount.writable]
        grants = grants_for([own / "etc", *read_only], set(self.concealed))
        writable = [own / "home", own / "tmp", *(real(m.source) for m in command.mounts if m.writable)]
        syscalls = landlock_filter(self._abi)
        variables = self._variables(command, own)
        return Plan(
            argv=_encoded(command.argv),
            cwd=os.fsencode(command.cwd),
            env=dict(zip(_encoded(variables), _encoded(variables.values()), strict=True)),
            readable=_encoded([*self._grants.readable, *grants.readable]),
            listable=_encoded([*self._grants.listable, *grants.listable]),
            writable=_encoded(writable),
            shared_memory=os.fsencode(own / "shm"),
            abi=self._abi,
            syscall_filter=syscalls.program,
            syscall_names=dict(syscalls.names),
            has_host_network=command.network is Network.HOST,
            doors={p: (door.getsockname()[1], os.fstat(door.fileno()).st_ino) for p, door in doors.items()},
        )

    def _variables(self, command: Command, own: Path) -> dict[str, str]:
        return {
            "XDG_CONFIG_DIRS": str(own / "etc"),
            "NPM_CONFIG_GLOBALCONFIG": str(own / "etc/npmrc"),
            **self.environ,
            "HOME": str(own / "home"),
            "TMPDIR": str(own / "tmp"),
            "PWD": str(command.cwd),
            **proxy.variables_for(command.network),
            **command.env,
        }

    def _release(self, child: Child, pid: int, command: Command, own: Path) -> Completed:
        writable = [own, *(mount.source for mount in command.mounts if mount.writable)]
        usage = ResourceUsage(
            self._limits,
            Path("/proc"),
            Descendants(child.process.pid),
            writable,
            in_memory=lambda: space_taken(own / "shm"),
        )
        return self._let_run(child, pid, command, usage)


def try_to_start(abi: int) -> tuple[int, str]:
    """Run a command that does nothing. Gives its exit status, and what went wrong."""
    nowhere = Path("/nonexistent")
    toolchain = Toolchain(nowhere, mounts=[], concealed=[], variables={}, environments=[], python=nowhere)
    indexes = Indexes(variables={}, files={}, file_variables={}, endpoints=frozenset(), paths=[])
    sandbox = Landlock(Terms(toolchain, {}, indexes, Policy(), Limits.for_host(), service=False), abi)
    try:
        done = sandbox.run(Command(["/bin/sh", "-c", ":"], Path("/"), timeout=30))
    except FixhuntError as error:
        # A process that ended without a word was killed.
        return (1, error.detail.strip()) if error.detail else (-1, error.cause)
    return -1 if done.exit is None else done.exit, done.stderr.decode(errors="replace").strip()


class _Door(socket.socket):
    """Listens for the proxy. It is on the host's loopback, so it must turn the host's other users away."""

    @classmethod
    def opened(cls) -> Self:
        return cls(fileno=socket.create_server(("127.0.0.1", 0), backlog=1024).detach())

    def accept(self) -> tuple[socket.socket, Address]:
        while True:
            connection, client = super().accept()
            if user_at(client, self.getsockname()[1]) in (os.geteuid(), None):
                return connection, client
            connection.close()


def _encoded(texts: Iterable[str | Path]) -> list[bytes]:
    encoded = [os.fsencode(text) for text in texts]
    if any(b"\0" in text for text in encoded):
        raise FixhuntError("A path or variable for the sandbox contains a NUL character.")
    return encoded
