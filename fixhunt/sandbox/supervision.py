"""Starts a process, collects its output, and stops it at a limit or when the sandbox closes."""

import os
import selectors
import socket
import struct
import subprocess
import sys
import threading
import time
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path

from fixhunt.errors import FixhuntError
from fixhunt.sandbox.command import Command, Completed, SandboxClosedError
from fixhunt.sandbox.limits import CHECK_SECONDS, size
from fixhunt.sandbox.toolchain import Toolchain
from fixhunt.sandbox.variables import host_proxy_variables

_GRACE_SECONDS = 10
_START_SECONDS = 60
_CREDENTIALS = struct.Struct("iII")


@dataclass(slots=True, eq=False)
class Child:
    """A process that ends only after the command's whole tree. Its stdin is the far end of `line`."""

    process: subprocess.Popen[bytes]
    line: socket.socket
    stop: Callable[[], None]
    started: float


class Supervisor:
    def __init__(self) -> None:
        self._lock = threading.RLock()
        self._children: set[Child] = set()
        self._closed = False

    @contextmanager
    def spawn(
        self,
        argv: Sequence[str],
        env: Mapping[str, str],
        descriptors: Sequence[int] = (),
    ) -> Iterator[Child]:
        """Start a child. The calling thread must wait for it, since a parent-death signal follows threads."""
        line, far_end = socket.socketpair()
        with line, far_end:
            if hasattr(socket, "SO_PASSCRED"):
                line.setsockopt(socket.SOL_SOCKET, socket.SO_PASSCRED, 1)
            child = None
            try:
                with self._lock:
                    self._refuse_if_closed()
                    process = _start(argv, env, far_end, descriptors)
                    child = Child(process, line, lambda: _hang_up(line), time.monotonic())
                    self._children.add(child)
                far_end.close()
                yield child
            finally:
                if child:
                    self._reap(child)
        self._refuse_if_closed()

    def close(self) -> None:
        with self._lock:
            self._closed = True
            children = list(self._children)
        for child in children:
            _end(child)

    def _reap(self, child: Child) -> None:
        with child.process:
            _end(child)
        with self._lock:
            self._children.discard(child)

    def _refuse_if_closed(self) -> None:
        if self._closed:
            raise SandboxClosedError


def _start(
    argv: Sequence[str], env: Mapping[str, str], stdin: socket.socket, descriptors: Sequence[int]
) -> subprocess.Popen[bytes]:
    try:
        return subprocess.Popen(
            argv,
            stdin=stdin.fileno(),
            stdout=subprocess.PIPE,
            stderr=subprocess.PIPE,
            cwd="/",
            env=env,
            pass_fds=descriptors,
            start_new_session=True,  # or Ctrl-C would look like a command that failed
        )
    except (OSError, ValueError) as error:
        raise FixhuntError(f"Cannot start the command: {error}") from error


def _hang_up(line: socket.socket) -> None:
    with suppress(OSError):
        line.shutdown(socket.SHUT_WR)


def _end(child: Child) -> None:
    if child.process.poll() is None:
        child.stop()
        try:
            child.process.wait(_GRACE_SECONDS)
        except subprocess.TimeoutExpired:
            child.process.kill()


def await_start(child: Child) -> tuple[int | None, list[socket.socket]]:
    """The host's id for the process that reports, or None if none did, and the sockets that it sent."""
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


def failed_start(child: Child, command: Command) -> FixhuntError:
    """End a child that never reported. Gives the error to raise."""
    child.process.kill()
    said = collect(child, command).stderr
    return FixhuntError("The sandbox did not start.", detail=said.decode(errors="replace"))


def collect(child: Child, command: Command, check: Callable[[], str | None] = lambda: None) -> Completed:
    """Read until the child ends or passes a limit. `check` names a further limit that it passed."""
    streams = {pipe.fileno(): bytearray() for pipe in (child.process.stdout, child.process.stderr) if pipe}
    deadline = child.started + command.timeout
    next_check = time.monotonic() + CHECK_SECONDS
    ended, limit_hit = False, None

    def overflowed() -> bool:
        return any(len(kept) > command.output_limit for kept in streams.values())

    def read(pipe: int) -> bool:
        chunk = os.read(pipe, 1 << 16)
        streams[pipe] += chunk
        return bool(chunk)

    with selectors.DefaultSelector() as selector:
        for descriptor in (*streams, child.line.fileno()):
            selector.register(descriptor, selectors.EVENT_READ)
        while not (ended or limit_hit or overflowed()):
            now = time.monotonic()
            if now >= deadline:
                break
            for key, _ in selector.select(min(deadline, next_check) - now):
                if key.fd not in streams:
                    ended = True
                elif not read(key.fd):
                    selector.unregister(key.fd)
            if not ended and time.monotonic() >= next_check:
                limit_hit = check()
                next_check = time.monotonic() + CHECK_SECONDS
    if ended:
        child.process.kill()  # it is exiting already, unless something tampered with the line
    else:
        _end(child)
    status = child.process.wait()
    for pipe in streams:
        os.set_blocking(pipe, False)  # a process that got away may still hold the other end
        with suppress(BlockingIOError):
            while len(streams[pipe]) <= command.output_limit and read(pipe):
                pass
    if overflowed():
        limit_hit = f"wrote more than {size(command.output_limit)} of output"
    stdout, stderr = (bytes(kept[: command.output_limit]) for kept in streams.values())
    exit = None if limit_hit or not ended else status if status >= 0 else 128 - status
    seconds = time.monotonic() - child.started
    return Completed(exit, stdout, stderr, seconds, not (ended or limit_hit), limit_hit)


_REAPER = Path(__file__).parent / "warden/reaper.py"


class Unconfined:
    """The fallback without a sandbox: a clean environment, and caps on time and output."""

    confined = False
    can_mount = False

    def __init__(self, toolchain: Toolchain, environ: Mapping[str, str]) -> None:
        self.home = toolchain.home
        self.environments = toolchain.environments
        self.concealed = toolchain.concealed
        self.environ = {**host_proxy_variables(), **environ}
        self._supervisor = Supervisor()

    def run(self, command: Command) -> Completed:
        argv = [sys.executable, "-I", "-S", str(_REAPER), str(command.cwd), *command.argv]
        with self._supervisor.spawn(argv, {**self.environ, "PWD": str(command.cwd), **command.env}) as child:
            return collect(child, command)

    def close(self) -> None:
        self._supervisor.close()
