"""A script: runs `CWD PROGRAM ARGUMENT...`, and kills its tree when it ends or when stdin closes."""

import os
import signal
import sys
import threading
from contextlib import suppress

_PR_SET_CHILD_SUBREAPER = 36


def main(cwd: str, *argv: str) -> None:
    if sys.platform == "linux":
        import ctypes

        ctypes.CDLL(None).prctl(_PR_SET_CHILD_SUBREAPER, 1, 0, 0, 0)  # orphans come here, not to init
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
    threading.Thread(target=kill_on_hang_up, args=(leader,), daemon=True).start()
    while (ended := os.wait())[0] != leader:
        pass
    kill(-leader)
    while orphans := children():
        for orphan in orphans:
            kill(orphan)
            os.waitpid(orphan, 0)
    status = os.waitstatus_to_exitcode(ended[1])
    os._exit(status if status >= 0 else 128 - status)


def kill_on_hang_up(leader: int) -> None:
    with suppress(OSError):
        os.read(0, 1)
    kill(leader)


def kill(target: int) -> None:
    with suppress(OSError):
        os.kill(target, signal.SIGKILL)


def children() -> list[int]:
    found = []
    for name in filter(str.isdigit, os.listdir("/proc") if sys.platform == "linux" else ()):
        with suppress(OSError, IndexError), open(f"/proc/{name}/stat", "rb") as stat:
            if int(stat.read().rpartition(b")")[2].split()[1]) == os.getpid():
                found.append(int(name))
    return found


if __name__ == "__main__":
    main(*sys.argv[1:])
