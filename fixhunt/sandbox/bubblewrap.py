"""Runs a command under bubblewrap."""

import os
import shutil
import signal
import stat
import tempfile
from collections.abc import Iterator, Sequence
from contextlib import ExitStack, contextmanager, suppress
from functools import cache
from pathlib import Path

from fixhunt.errors import FixhuntError
from fixhunt.sandbox import proxy
from fixhunt.sandbox.availability import ISOLATION
from fixhunt.sandbox.command import Command, Completed, Network
from fixhunt.sandbox.confined import Confined, Terms
from fixhunt.sandbox.etc import HOSTNAME
from fixhunt.sandbox.layout import Layer, Layout, Scratch
from fixhunt.sandbox.limits import ResourceUsage
from fixhunt.sandbox.supervision import Child, await_start, failed_start
from fixhunt.sandbox.syscalls import common_filter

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


class Bubblewrap(Confined):
    can_mount = True

    def __init__(self, terms: Terms) -> None:
        super().__init__(terms, {"TMPDIR": "/tmp", **terms.indexes.file_variables})
        self._layout = Layout(terms.toolchain, terms.indexes.files)
        self._python = str(terms.toolchain.python)
        self._program = os.path.abspath(shutil.which("bwrap") or "bwrap")
        self._options = [*ISOLATION, "--hostname", HOSTNAME]

    def run(self, command: Command) -> Completed:
        layers = self._layout.layers(command.mounts)
        ports = proxy.ports(self._policy) if command.network is Network.OUTBOUND else []
        init = f"{proxy.opener(self._python, ports)} && {_INIT}" if ports else _INIT
        with ExitStack() as stack:
            descriptors = self._descriptors(command, layers, stack)
            argv = [self._program, "--args", str(descriptors[-1]), "/bin/sh", "-c", init, "sh", *command.argv]
            child = stack.enter_context(self._supervisor.spawn(argv, {}, descriptors))
            pid, listeners = await_start(child)
            stack.enter_context(
                proxy.Proxy(self._policy, {each.getsockname()[1]: each for each in listeners})
            )
            if pid is not None:
                return self._release(child, pid, command, layers)
            failure = failed_start(child, command)
        raise failure

    def _release(self, child: Child, pid: int, command: Command, layers: Sequence[Layer]) -> Completed:
        def kill_init() -> None:
            with suppress(ProcessLookupError):
                os.kill(pid, signal.SIGKILL)

        child.stop = kill_init
        scratch = [Path("/dev"), *(layer.target for layer in layers if isinstance(layer, Scratch))]
        root = Path(f"/proc/{pid}/root")
        usage = ResourceUsage(
            self._limits,
            root / "proc",
            lambda: [int(name) for name in os.listdir(root / "proc") if name.isdigit()],
            [mount.source for mount in command.mounts if mount.writable],
            in_memory=lambda: sum(shutil.disk_usage(f"{root}{folder}").used for folder in scratch),
        )
        return self._let_run(child, pid, command, usage)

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
            *("--seccomp", descriptor(common_filter().program)),
            *("--chdir", command.cwd),
        ]
        if command.network is not Network.HOST:
            options.append("--unshare-net")
        for name, value in {**self.environ, **proxy.variables_for(command.network), **command.env}.items():
            options += ("--setenv", name, value)
        encoded = [os.fsencode(str(option)) for option in options]
        if any(b"\0" in option for option in encoded):  # it would start an option of its own
            raise FixhuntError("A path or variable for the sandbox contains a NUL character.")
        descriptor(b"".join(option + b"\0" for option in encoded))
        return descriptors
