"""Keeps a run's signals, limits and priorities to its own processes."""

import errno
import os
from collections.abc import Iterator
from contextlib import suppress

from .calls import Call, Handler, refusal
from .reaper import descendants, parent_of, process_ids

SIGNALLING = ("kill", "tkill", "tgkill", "rt_sigqueueinfo", "rt_tgsigqueueinfo")
# These name a process in their first argument, and 0 is the caller.
ADJUSTING = ("prlimit64", "sched_setaffinity", "sched_setattr", "sched_setparam", "sched_setscheduler")
_IOPRIO_WHO_PROCESS = 1


class Descendants:
    """The processes below one, for whoever asks again and again."""

    def __init__(self, ancestor: int) -> None:
        self._ancestor = ancestor
        self._known: dict[int, bool] = {}

    def __call__(self) -> list[int]:
        """A process never enters or leaves the tree, so only those that are new are looked up."""
        known, self._known = self._known, {}
        for pid in process_ids():
            verdict = known[pid] if pid in known else descends_from(self._ancestor, pid)
            if verdict is not None:
                self._known[pid] = verdict
        return [pid for pid, is_below in self._known.items() if is_below]


def descends_from(ancestor: int, pid: int) -> bool | None:
    """None if it can't be told, because the process or one above it is hidden or has just ended."""
    while (parent := parent_of(pid)) not in (0, ancestor):
        pid = parent
    if parent == ancestor:
        return True
    return False if os.path.exists(f"/proc/{pid}") else None


def open_files() -> Iterator[tuple[int, str, str]]:
    """Each descriptor of the run: its process, its number, and what it leads to."""
    for pid in descendants():
        with suppress(OSError):
            for number in os.listdir(f"/proc/{pid}/fd"):
                with suppress(OSError):
                    yield pid, number, os.readlink(f"/proc/{pid}/fd/{number}")


def handlers() -> dict[str, Handler]:
    """The ids are in registers, which the run can't change while it waits."""
    return {
        **dict.fromkeys((*SIGNALLING, *ADJUSTING), lambda call: _if_own(call, call.integer(0))),
        "fcntl": lambda call: _if_own(call, call.integer(2)),  # F_SETOWN, which names who gets SIGIO
        "setpriority": lambda call: _if_own_process(call, os.PRIO_PROCESS),
        "ioprio_set": lambda call: _if_own_process(call, _IOPRIO_WHO_PROCESS),
        # These only wait for the warden so that none can leave its group once the run has ended.
        "setsid": Call.proceed,
        "setpgid": Call.proceed,
    }


def _if_own(call: Call, target: int) -> None:
    """A negative target is a group. The run has its own sessions, so one member speaks for all."""
    if target < -1:
        is_own = _is_own(-target) or any(_group_of(pid) == -target for pid in descendants())
    else:
        is_own = target == 0 or _is_own(target)
    if not is_own:
        raise refusal(errno.ESRCH)
    call.proceed()


def _if_own_process(call: Call, kind_of_a_process: int) -> None:
    if call.integer(0) != kind_of_a_process:
        raise refusal(errno.EPERM)
    _if_own(call, call.integer(1))


def _is_own(pid: int) -> bool:
    """It is asked more than once, since a process may just be getting a new parent."""
    return any(descends_from(os.getpid(), pid) for _ in range(3))


def _group_of(pid: int) -> int:
    try:
        return os.getpgid(pid)
    except OSError:
        return 0
