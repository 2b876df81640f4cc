"""Leaves no process of a command behind. As a script, it runs `CWD PROGRAM ARGUMENT...` unconfined."""

import os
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
    kill_the_rest(leader)
    os._exit(status)


def adopt_orphans() -> None:
    """Have them come to this process, and not to init."""
    if sys.platform == "linux":
        import ctypes

        ctypes.CDLL(None).prctl(_PR_SET_CHILD_SUBREAPER, 1, 0, 0, 0)


def wait_for(leader: int) -> int:
    """The exit status of the command, which is killed when stdin closes."""
    threading.Thread(target=_kill_on_hang_up, args=(leader,), daemon=True).start()
    while (ended := os.wait())[0] != leader:
        pass
    status = os.waitstatus_to_exitcode(ended[1])
    return status if status >= 0 else 128 - status


def kill_the_rest(leader: int) -> None:
    _kill(-leader)
    with suppress(ChildProcessError):
        while True:
            os.waitpid(-1, os.WNOHANG)  # raises once there is no child
            orphans = [pid for pid in process_ids() if parent_of(pid) == os.getpid()]
            if not orphans and sys.platform != "linux":
                return
            for orphan in orphans:
                # A group dies at once, however fast its members fork.
                if (group := os.getpgid(orphan)) != os.getpgrp():
                    _kill(-group)
                _kill(orphan)
            for orphan in orphans:
                # Without waiting, since a process that another one traces ends only after its tracer.
                os.waitpid(orphan, os.WNOHANG)


def process_ids() -> list[int]:
    return [int(name) for name in os.listdir("/proc") if name.isdigit()] if sys.platform == "linux" else []


def parent_of(pid: int) -> int:
    """0 if there is no such process."""
    try:
        with open(f"/proc/{pid}/stat", "rb", buffering=0) as stat:
            return int(stat.read(1024).rpartition(b")")[2].split()[1])
    except (OSError, IndexError):
        return 0


def _kill_on_hang_up(leader: int) -> None:
    # Linux can wait for the hang-up alone, which leaves what arrives before it to the command's starter.
    line = select.poll()
    line.register(0, getattr(select, "POLLRDHUP", select.POLLIN))
    line.poll()
    _kill(leader)


def _kill(target: int) -> None:
    with suppress(OSError):
        os.kill(target, signal.SIGKILL)


if __name__ == "__main__":
    main(*sys.argv[1:])
