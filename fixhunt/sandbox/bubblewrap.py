"""Runs a command under bubblewrap."""

import os
import shutil
import signal
import socket
import stat
import struct
import tempfile
from collections.abc import Iterator, Mapping, Sequence
from contextlib import ExitStack, contextmanager, suppress
from functools import cache
from pathlib import Path

from fixhunt.errors import FixhuntError
from fixhunt.sandbox import proxy
from fixhunt.sandbox.availability import ISOLATION, can_forbid_user_namespaces
from fixhunt.sandbox.command import Command, Completed, Network
from fixhunt.sandbox.etc import HOSTNAME
from fixhunt.sandbox.indexes import Indexes
from fixhunt.sandbox.layout import Layer, Layout, Scratch
from fixhunt.sandbox.limits import Limits, ResourceUsage, give_way
from fixhunt.sandbox.policy import Policy
from fixhunt.sandbox.supervision import Child, Supervisor, collect
from fixhunt.sandbox.toolchain import Toolchain
from fixhunt.sandbox.variables import host_proxy_variables

_NAMES = ("null", "zero", "full", "random", "urandom", "tty")


@contextmanager
def private_devices() -> Iterator[dict[Path, Path]]:
    """The node to show in place of each of the host's. Empty where there is no need, or no way."""
    parent = _folder_for_devices()
    if parent is None:
        yield {}
        return
    with tempfile.TemporaryDirectory(prefix="fixhunt-dev-", dir=parent) as folder:
        hosts = (Path("/dev", name) for name in _NAMES)
        yield {host: _copy_node(host, Path(folder)) for host in hosts if host.exists()}


@cache
def _folder_for_devices() -> str | None:
    for parent in (tempfile.gettempdir(), "/var/tmp") if os.getuid() == 0 else ():
        # Making a node takes a capability, and opening it a file system that allows devices.
        with suppress(OSError), tempfile.TemporaryDirectory(prefix="fixhunt-dev-", dir=parent) as folder:
            _copy_node(Path(os.devnull), Path(folder)).read_bytes()
            return parent
    return None


def _copy_node(host: Path, folder: Path) -> Path:
    node = folder / host.name
    os.mknod(node, stat.S_IFCHR, host.stat().st_rdev)
    node.chmod(0o666)
    return node


# Process 1 inside: the kernel kills the rest when it ends. It reports on stdin and waits for an answer,
# so a command runs only under its limits, and a failed start is never taken for the command's status.
_INIT = 'echo >&0 && read -r _ && exec 3>&2 2>/dev/null && (exec "$@" </dev/null 2>&3 3>&-); exit $?'
_START_SECONDS = 60
_CREDENTIALS = struct.Struct("iII")
_SANDBOX_VARIABLES = {
    "TMPDIR": "/tmp",
    "PIP_BREAK_SYSTEM_PACKAGES": "1",  # the system is read-only, so pip can only install into the home
    "PIP_ROOT_USER_ACTION": "ignore",
    "UV_LINK_MODE": "copy",  # hard links do not cross mounts
}


class Bubblewrap:
    confined = True
    can_mount = True

    def __init__(
        self,
        toolchain: Toolchain,
        environ: Mapping[str, str],
        indexes: Indexes,
        policy: Policy,
        limits: Limits,
        *,
        service: bool,
    ) -> None:
        self.home = toolchain.home
        self.environments = toolchain.environments
        self.environ = {**_SANDBOX_VARIABLES, **indexes.file_variables, **environ}
        self._layout = Layout(toolchain, indexes.files)
        self._python = str(toolchain.python)
        self._policy = policy
        self._limits = limits
        self._service = service
        self._program = os.path.abspath(shutil.which("bwrap") or "bwrap")
        self._options = [*ISOLATION, "--hostname", HOSTNAME]
        if service and can_forbid_user_namespaces(self._program):
            self._options.append("--disable-userns")
        self._supervisor = Supervisor()

    def run(self, command: Command) -> Completed:
        layers = self._layout.layers(command.mounts)
        ports = proxy.ports(self._policy) if command.network is Network.OUTBOUND else []
        init = f"{proxy.opener(self._python, ports)} && {_INIT}" if ports else _INIT
        with ExitStack() as stack:
            descriptors = self._descriptors(command, layers, stack)
            argv = [self._program, "--args", str(descriptors[-1]), "/bin/sh", "-c", init, "sh", *command.argv]
            child = stack.enter_context(self._supervisor.spawn(argv, {}, descriptors))
            pid, listeners = _await_start(child)
            stack.enter_context(proxy.Proxy(self._policy, listeners))
            if pid is not None:
                completed = self._release(child, pid, command, layers)
            else:
                child.process.kill()
                completed = collect(child, command)
        if pid is None:
            raise FixhuntError("The sandbox did not start.", detail=completed.stderr.decode(errors="replace"))
        return completed

    def close(self) -> None:
        self._supervisor.close()

    def _release(self, child: Child, pid: int, command: Command, layers: Sequence[Layer]) -> Completed:
        def kill_init() -> None:
            with suppress(ProcessLookupError):
                os.kill(pid, signal.SIGKILL)

        child.stop = kill_init
        scratch = [Path("/dev"), *(layer.target for layer in layers if isinstance(layer, Scratch))]
        usage = ResourceUsage(pid, self._limits, scratch, [m.source for m in command.mounts if m.writable])
        with suppress(ProcessLookupError, ConnectionError):  # closed meanwhile
            self._limits.impose(pid)
            if self._service:
                give_way(pid)
            child.line.sendall(b"\n")
        return collect(child, command, usage.limit_passed)

    def _descriptors(self, command: Command, layers: Sequence[Layer], stack: ExitStack) -> list[int]:
        """Files for bubblewrap to read. The last has its options, which keeps variables out of `ps`."""
        descriptors: list[int] = []

        def descriptor(content: bytes) -> int:
            file = stack.enter_context(tempfile.TemporaryFile(buffering=0))  # noqa: SIM115
            os.pwrite(file.fileno(), content, 0)
            descriptors.append(file.fileno())
            return file.fileno()

        devices = stack.enter_context(private_devices())
        options = [
            *self._options,
            *self._layout.arguments(layers, descriptor, devices),
            "--chdir",
            command.cwd,
        ]
        if command.network is not Network.HOST:
            options.append("--unshare-net")
        network = {Network.OUTBOUND: proxy.VARIABLES, Network.HOST: host_proxy_variables()}
        for name, value in {**self.environ, **network.get(command.network, {}), **command.env}.items():
            options += ("--setenv", name, value)
        encoded = [os.fsencode(str(option)) for option in options]
        if any(b"\0" in option for option in encoded):  # it would start an option of its own
            raise FixhuntError("A path or variable for the sandbox contains a NUL character.")
        descriptor(b"".join(option + b"\0" for option in encoded))
        return descriptors


def _await_start(child: Child) -> tuple[int | None, list[socket.socket]]:
    """The host's id for process 1, or None if it never ran, and the sockets that listen inside."""
    listeners: list[socket.socket] = []
    child.line.settimeout(_START_SECONDS)
    with suppress(OSError):
        while (message := child.line.recvmsg(1, 4096))[0]:
            attached = {kind: data for _, kind, data in message[1]}
            for (number,) in struct.iter_unpack("i", attached.get(socket.SCM_RIGHTS, b"")):
                listeners.append(socket.socket(fileno=number))
            if message[0] == b"\n":
                return _CREDENTIALS.unpack(attached[socket.SCM_CREDENTIALS])[0], listeners
    return None, listeners
