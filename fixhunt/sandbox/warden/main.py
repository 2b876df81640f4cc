"""Starts a command under Landlock and the filter, serves its calls, and ends all of its processes."""

import ctypes
import os
import signal
import socket
import sys
import threading

from . import kernel, processes, reaper
from .calls import serve
from .devices import Devices
from .files import Files
from .plan import Plan
from .sockets import Sockets

# The filter lets a message with this flag pass unasked, since the first one brings the warden its line.
UNASKED = socket.MSG_DONTROUTE
_DEVICES = (b"null", b"zero", b"full", b"random", b"urandom", b"tty", b"ptmx", b"pts/ptmx")
_PR_SET_PDEATHSIG = 1


def main() -> None:
    """Run the plan in the file whose descriptor is the first argument."""
    with open(int(sys.argv[1]), "rb") as file:
        plan = Plan.decoded(file.read())
    kernel.drop_privileges()
    reaper.adopt_orphans()
    # The command's rules lie inside these, so the warden can look into the command, but not the reverse.
    own_rights = kernel.MAKE_SOCK | kernel.REFER
    kernel.restrict(own_rights, [(path, own_rights) for path in plan.writable], plan.abi, isolate=False)
    near, far = socket.socketpair()
    leader = os.fork()
    if leader == 0:
        _become_the_command(plan, far)
    far.close()
    ended = threading.Event()
    for listener in socket.recv_fds(near, 1, 1)[1]:
        files = Files([*plan.writable, plan.shared_memory])
        handlers = {
            **files.handlers(),
            **Devices(plan.shared_memory).handlers(),
            **Sockets(plan, files).handlers(),
            **processes.handlers(),
        }
        threading.Thread(
            target=serve, args=(listener, plan.syscall_names, handlers, ended), daemon=True
        ).start()
    status = reaper.wait_for(leader)
    ended.set()
    reaper.kill_all(leader)
    os._exit(status)


def _become_the_command(plan: Plan, warden: socket.socket) -> None:
    try:
        _confine(plan, warden)
        # fixhunt sets its limits on whoever reports here, and then answers.
        os.write(0, b"\n")
        if os.read(0, 1):
            _execute(plan)
    except OSError as error:
        print(error, file=sys.stderr, flush=True)
    finally:
        os._exit(126)


def _confine(plan: Plan, warden: socket.socket) -> None:
    os.setsid()
    kernel.libc.prctl(_PR_SET_PDEATHSIG, ctypes.c_ulong(signal.SIGKILL))
    os.chdir(plan.cwd)
    grants = [
        *((path, kernel.READ_FILE | kernel.READ_DIR | kernel.EXECUTE) for path in plan.readable),
        *((path, kernel.READ_DIR) for path in plan.listable),
        *((path, kernel.EVERY_RIGHT) for path in plan.writable),
        *((b"/dev/" + name, kernel.READ_FILE | kernel.WRITE_FILE) for name in _DEVICES),
    ]
    kernel.restrict(kernel.EVERY_RIGHT, grants, plan.abi, isolate=True)
    numbers = {name: number for number, name in plan.syscall_names.items()}
    listener = kernel.install_filter(plan.syscall_filter, numbers["seccomp"])
    rights = (socket.SOL_SOCKET, socket.SCM_RIGHTS, listener.to_bytes(4, sys.byteorder))
    warden.sendmsg([b"L"], [rights], UNASKED)
    os.close(listener)
    # This call needs the warden to read the caller's memory, which some hosts forbid.
    os.utime(plan.shared_memory)


def _execute(plan: Plan) -> None:
    os.dup2(os.open(os.devnull, os.O_RDONLY), 0)
    for ignored_by_python in (signal.SIGPIPE, signal.SIGXFSZ):
        signal.signal(ignored_by_python, signal.SIG_DFL)
    os.environb.clear()
    os.environb.update(plan.env)
    kernel.libc.execvp(plan.argv[0], (ctypes.c_char_p * (len(plan.argv) + 1))(*plan.argv))
    error = OSError(ctypes.get_errno(), os.strerror(ctypes.get_errno()))
    os.write(2, b"%b: %b\n" % (plan.argv[0], str(error.strerror).encode()))
    os._exit(127 if isinstance(error, FileNotFoundError) else 126)
