"""Tries which back end starts, and explains a failure."""

import errno
import os
import re
import shutil
import subprocess
import sys
import time
from collections.abc import Callable, Sequence
from pathlib import Path

from fixhunt.domain.result import Problem
from fixhunt.errors import BusyError
from fixhunt.sandbox.command import BackEnd
from fixhunt.sandbox.warden import kernel

ISOLATION = (
    *("--unshare-user", "--unshare-pid", "--unshare-ipc", "--unshare-uts", "--unshare-cgroup-try"),
    *("--cap-drop", "ALL", "--new-session", "--die-with-parent", "--as-pid-1"),
)
_TRIAL = ("--unshare-net", "--ro-bind", "/", "/", "--proc", "/proc", "--dev", "/dev", "/bin/sh", "-c", ":")

_APPARMOR_REMEDY = """\
Give bubblewrap an AppArmor profile:
  echo 'abi <abi/4.0>, profile bwrap {program} flags=(unconfined) {{ userns, }}' \
| sudo tee /etc/apparmor.d/bwrap
  sudo apparmor_parser -r /etc/apparmor.d/bwrap"""
_CONTAINER_REMEDY = """\
Run fixhunt outside the container, or start the container with:
  --security-opt seccomp=unconfined --security-opt apparmor=unconfined \
--security-opt systempaths=unconfined"""
_SWITCHES = {"kernel.unprivileged_userns_clone": 1, "user.max_user_namespaces": 15000}
_BUSY = re.compile(
    r"timed out|temporarily unavailable|Cannot allocate memory|Too many open files|Interrupted"
)
_PAUSES = (0, 0.02, 0.5, 2)  # in seconds, before each try

# That release lets a file move between folders, and keeps signals from interrupting the warden's calls.
_OLDEST_ABI, _OLDEST_LINUX = 2, "5.19"
_MACHINES = ("x86_64", "aarch64")

_started: set[tuple[str, ...]] = set()


def back_end(forced: BackEnd | None) -> BackEnd | Problem:
    """The back end that starts here, or why none does. bubblewrap is preferred, since it hides more."""
    if sys.platform != "linux":
        return Problem(
            "The sandbox needs Linux: it does not run on macOS or other systems.",
            "Run fixhunt in a Linux virtual machine.",
        )
    if problem := _library_problem():
        return problem
    if forced == "landlock":
        return _landlock_problem() or "landlock"
    first = _bubblewrap_problem()
    if first is None or forced:
        return first or "bubblewrap"
    second = _landlock_problem()
    if second is None:
        return "landlock"
    return Problem(
        f"{first.cause} {second.cause}",
        f"{second.remedy} Or use bubblewrap. {first.remedy}",
        "\n".join(filter(None, (first.detail, second.detail))),
    )


def _library_problem() -> Problem | None:
    try:
        import pyseccomp  # noqa: F401
    except (RuntimeError, OSError) as error:
        return Problem(
            "The sandbox needs libseccomp, which is not installed.",
            "Install it: sudo apt-get install libseccomp2 (Fedora: sudo dnf install libseccomp)",
            str(error),
        )
    return None


def _landlock_problem() -> Problem | None:
    needed = f"Landlock needs Linux {_OLDEST_LINUX} or newer"
    system = os.uname()
    if system.machine not in _MACHINES or sys.maxsize < 1 << 32:
        return Problem(f"Landlock is not used on {system.machine}.", "Use a 64-bit x86 or Arm machine.")
    try:
        abi = kernel.landlock_abi()
    except OSError as error:
        if error.errno == errno.EOPNOTSUPP:
            return Problem("Landlock is turned off.", "Add landlock to the kernel's lsm= parameter.")
        return Problem(
            f"{needed}, and is missing or forbidden in this Linux {system.release}.",
            f"Use Linux {_OLDEST_LINUX} or newer with Landlock, in a container that allows its system calls.",
        )
    if abi < _OLDEST_ABI:
        return Problem(f"{needed}, and this is {system.release}.", f"Use Linux {_OLDEST_LINUX} or newer.")
    failure = _landlock_failure(abi)
    if failure is None:
        return None
    remedy = "Allow seccomp filters with a listener, and set kernel.yama.ptrace_scope to 0 or 1."
    return Problem("The sandbox on Landlock cannot start.", remedy, failure)


def _landlock_failure(abi: int) -> str | None:
    from fixhunt.sandbox.landlock import try_to_start

    return _tried(("landlock", str(abi)), lambda: try_to_start(abi))


def _bubblewrap_problem() -> Problem | None:
    program = shutil.which("bwrap")
    if program is None:
        return Problem(
            "bubblewrap is not installed.",
            "Install it: sudo apt-get install bubblewrap (Fedora: sudo dnf install bubblewrap)",
        )
    argv = (program, *ISOLATION, *_TRIAL)
    failure = _tried(argv, lambda: _run(argv))
    return None if failure is None else explain(program, failure)


def _run(argv: Sequence[str]) -> tuple[int, str]:
    done = subprocess.run(
        argv, stdin=subprocess.DEVNULL, capture_output=True, text=True, errors="replace", env={}, timeout=30
    )
    return done.returncode, done.stderr.strip()


def _tried(key: tuple[str, ...], start: Callable[[], tuple[int, str]]) -> str | None:
    """Why a back end refuses to start, or None if it starts. Only a success is remembered.

    A busy machine is no refusal, and must not pass for a host without a sandbox: that raises BusyError.
    """
    if key in _started:
        return None
    for pause in _PAUSES:
        time.sleep(pause)
        try:
            status, failure = start()
        except (OSError, subprocess.TimeoutExpired) as error:
            status, failure = 1, str(error)
        if status == 0:
            _started.add(key)
            return None
        was_killed = status < 0 or status > 128
        # A refusal is the same every time, so it is believed from the second try on.
        if pause and not was_killed and not _BUSY.search(failure):
            return failure
    raise BusyError(
        "The sandbox could not start, since the machine is too busy or short of memory or processes.",
        "Try again when it is quieter.",
        failure,
    )


def explain(program: str, failure: str, root: Path = Path("/")) -> Problem:
    """Name the likeliest cause of `failure` on the system at `root`."""

    def setting(name: str) -> str:
        try:
            return (root / "proc/sys" / name.replace(".", "/")).read_text().strip()
        except OSError:
            return ""

    if "Unknown option" in failure:
        return Problem("This bubblewrap is too old.", "Install bubblewrap 0.6 or newer.", failure)
    if (root / ".dockerenv").exists() or (root / "run/.containerenv").exists():
        return Problem("This container does not let bubblewrap start.", _CONTAINER_REMEDY, failure)
    for name, value in _SWITCHES.items():
        if setting(name) == "0":
            remedy = (
                f"Turn them on: echo {name}={value} | sudo tee /etc/sysctl.d/60-user-namespaces.conf"
                " && sudo sysctl --system"
            )
            return Problem("User namespaces, which bubblewrap needs, are turned off.", remedy, failure)
    if setting("kernel.apparmor_restrict_unprivileged_userns") == "1":
        remedy = _APPARMOR_REMEDY.format(program=Path(program).resolve())
        return Problem("AppArmor does not let bubblewrap create a user namespace.", remedy, failure)
    remedy = "Allow this user to create user, mount, process and network namespaces."
    return Problem("bubblewrap cannot start.", remedy, failure)
