"""Tries whether bubblewrap starts, and explains a failure."""

import re
import shutil
import subprocess
import sys
import time
from pathlib import Path

from fixhunt.domain.result import Problem
from fixhunt.errors import BusyError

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

_started: set[tuple[str, ...]] = set()


def diagnose() -> Problem | None:
    if sys.platform != "linux":
        return Problem(
            "The sandbox needs Linux: bubblewrap does not run on macOS or other systems.",
            "Run fixhunt in a Linux virtual machine.",
        )
    program = shutil.which("bwrap")
    if program is None:
        return Problem(
            "The sandbox needs bubblewrap, which is not installed.",
            "Install it: sudo apt-get install bubblewrap (Fedora: sudo dnf install bubblewrap)",
        )
    failure = _failure_of(program)
    return None if failure is None else explain(program, failure)


def _failure_of(program: str, *options: str) -> str | None:
    """Why bubblewrap refuses to start, or None if it starts. Only a success is remembered.

    A busy machine is no refusal, and must not pass for a host without a sandbox: that raises BusyError.
    """
    argv = (program, *ISOLATION, *options, *_TRIAL)
    if argv in _started:
        return None
    for pause in _PAUSES:
        time.sleep(pause)
        try:
            trial = subprocess.run(
                argv,
                stdin=subprocess.DEVNULL,
                capture_output=True,
                text=True,
                errors="replace",
                env={},
                timeout=30,
            )
            status, failure = trial.returncode, trial.stderr.strip()
        except (OSError, subprocess.TimeoutExpired) as error:
            status, failure = 1, str(error)
        if status == 0:
            _started.add(argv)
            return None
        was_killed = status < 0 or status > 128
        # A refusal is the same every time, so it is believed from the second try on.
        if pause and not was_killed and not _BUSY.search(failure):
            return failure
    raise BusyError(
        "bubblewrap could not start, since the machine is too busy or short of memory or processes.",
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


def can_forbid_user_namespaces(program: str) -> bool:
    """Whether --disable-userns works: from bubblewrap 0.8, unless it is setuid or /proc/sys is read-only."""
    return _failure_of(program, "--disable-userns") is None
