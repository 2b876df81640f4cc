"""Leaves no process of a command behind. As a script, it runs `CWD PROGRAM ARGUMENT...` unconfined."""

import os
import queue
import select
import signal
import sys
import threading
from contextlib import suppress

_PR_SET_CHILD_SUBREAPER = 36


def main(cwd: str, *argv: str) -> None:
    adopt_orphans()
    try:
        os.chdir(cwd)
        leader = os.posix_spawnp(
            argv[0],
            argv,
            os.environ,
            file_actions=[(os.POSIX_SPAWN_OPEN, 0, os.devnull, os.O_RDONLY, 0)],
            setpgroup=0,
            setsigdef=(signal.SIGPIPE, signal.SIGXFSZ),
        )
    except OSError as error:
        print(f"{error.filename}: {error.strerror}", file=sys.stderr, flush=True)
        os._exit(127 if isinstance(error, FileNotFoundError) else 126)
    status = wait_for(leader)
    kill_all(leader)
    os._exit(status)


def adopt_orphans() -> None:
    """Have them come to this process, and not to init."""
    if sys.platform == "linux":
        import ctypes

        ctypes.CDLL(None).prctl(_PR_SET_CHILD_SUBREAPER, 1, 0, 0, 0)


def wait_for(leader: int) -> int:
    """The exit status of the command. If stdin closes first, that of a killed one, though it still runs."""
    statuses: queue.SimpleQueue[int] = queue.SimpleQueue()

    def await_exit() -> None:
        with suppress(ChildProcessError):
            while (ended := os.wait())[0] != leader:
                pass
            statuses.put(os.waitstatus_to_exitcode(ended[1]))

    def await_hang_up() -> None:
        # Linux can wait for the hang-up alone, and leave what arrives before it to the command's starter.
        line = select.poll()
        line.register(0, getattr(select, "POLLRDHUP", select.POLLIN))
        line.poll()
        statuses.put(-signal.SIGKILL)

    for target in (await_exit, await_hang_up):
        threading.Thread(target=target, daemon=True).start()
    status = statuses.get()
    return status if status >= 0 else 128 - status


def kill_all(leader: int) -> None:
    """Kill every process below this one, and wait until none is left."""
    _kill(-leader)
    while sys.platform == "linux" and _has_children():
        for pid in descendants():
            # A group dies at once, however fast its members fork.
            with suppress(ProcessLookupError):
                if (group := os.getpgid(pid)) != os.getpgrp():
                    _kill(-group)
            _kill(pid)


def _has_children() -> bool:
    """Collects those that have ended."""
    try:
        while os.waitpid(-1, os.WNOHANG)[0]:
            pass
    except ChildProcessError:
        return False
    return True


def descendants() -> list[int]:
    children: dict[int, list[int]] = {}
    for pid in process_ids():
        children.setdefault(parent_of(pid), []).append(pid)
    found = children.pop(os.getpid(), [])
    for pid in found:
        found += children.pop(pid, [])
    return found


def process_ids() -> list[int]:
    return [int(name) for name in os.listdir("/proc") if name.isdigit()]


def parent_of(pid: int) -> int:
    """0 if there is no such process."""
    try:
        with open(f"/proc/{pid}/stat", "rb", buffering=0) as stat:
            return int(stat.read(1024).rpartition(b")")[2].split()[1])
    except (OSError, IndexError):
        return 0


def _kill(target: int) -> None:
    with suppress(OSError):
        os.kill(target, signal.SIGKILL)


if __name__ == "__main__":
    main(*sys.argv[1:])
