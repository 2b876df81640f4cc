"""Why the sandbox does not start, and what to do about it."""

import subprocess
import sys

import pytest

from fixhunt.errors import FixhuntError
from fixhunt.sandbox import choose_sandbox, open_sandbox, sandbox_problem
from fixhunt.sandbox.availability import explain
from fixhunt.sandbox.warden import kernel


def check():
    done = subprocess.run([sys.executable, "-m", "fixhunt.sandbox"], capture_output=True, text=True)
    return done.returncode, done.stdout, done.stderr


@pytest.fixture
def no_bubblewrap(monkeypatch, tmp_path):
    monkeypatch.setenv("PATH", str(tmp_path))


def test_a_working_sandbox_is_silent():
    assert check() == (0, "", "")


def test_landlock_is_chosen_where_bubblewrap_cannot_start(no_bubblewrap):
    assert check() == (0, "", "")
    assert not open_sandbox(project=None).can_mount


def test_a_forced_back_end_is_never_replaced(no_bubblewrap, monkeypatch):
    monkeypatch.setenv("FIXHUNT_SANDBOX", "bubblewrap")
    status, _, message = check()
    assert (status, "apt-get install bubblewrap" in message) == (1, True)
    with pytest.raises(FixhuntError, match="not installed"):
        choose_sandbox(no_sandbox=False, service=False, forced="bubblewrap")


def test_an_old_kernel_is_refused_with_the_version_that_is_needed(no_bubblewrap, monkeypatch):
    monkeypatch.setattr(kernel, "landlock_abi", lambda: 1)
    with pytest.raises(FixhuntError, match=r"not installed\. Landlock needs Linux 5\.19") as raised:
        open_sandbox(project=None, service=True)
    assert "apt-get install bubblewrap" in raised.value.remedy
    assert not choose_sandbox(no_sandbox=False, service=False, forced=None).confined


def test_bubblewraps_own_words_are_shown(no_bubblewrap, tmp_path, write):
    write(tmp_path / "bwrap", "#!/bin/sh\necho 'bwrap: Unknown option --as-pid-1' >&2; exit 1\n", mode=0o755)
    problem = sandbox_problem("bubblewrap")
    assert (problem.cause, problem.detail) == (
        "This bubblewrap is too old.",
        "bwrap: Unknown option --as-pid-1",
    )


def test_a_failed_try_is_not_remembered(no_bubblewrap, tmp_path, write):
    program = write(tmp_path / "bwrap", "#!/bin/sh\necho 'bwrap: No permissions' >&2; exit 1\n", mode=0o755)
    assert sandbox_problem("bubblewrap").detail == "bwrap: No permissions"
    program.write_text("#!/bin/sh\n")
    assert sandbox_problem("bubblewrap") is None


@pytest.mark.parametrize(
    "failure", ["echo 'fork: Resource temporarily unavailable' >&2; exit 1", "kill -9 $$"]
)
def test_a_busy_machine_is_not_taken_for_one_without_a_sandbox(
    no_bubblewrap, tmp_path, write, monkeypatch, failure
):
    monkeypatch.setattr("time.sleep", lambda _: None)
    program = write(tmp_path / "bwrap", f"#!/bin/sh\n{failure}\n", mode=0o755)
    with pytest.raises(FixhuntError, match="too busy"):
        sandbox_problem("bubblewrap")
    program.write_text(f"#!/bin/sh\n[ -e '{tmp_path}/tried' ] && exit 0\n: > '{tmp_path}/tried'\n{failure}\n")
    assert sandbox_problem("bubblewrap") is None


def test_macos(no_bubblewrap, monkeypatch):
    monkeypatch.setattr(sys, "platform", "darwin")
    assert "needs Linux" in sandbox_problem("bubblewrap").cause


@pytest.mark.parametrize(
    ("file", "text", "remedy"),
    [
        ("proc/sys/kernel/apparmor_restrict_unprivileged_userns", "1\n", "profile bwrap /opt/bwrap flags"),
        ("proc/sys/kernel/unprivileged_userns_clone", "0\n", "kernel.unprivileged_userns_clone=1"),
        ("proc/sys/user/max_user_namespaces", "0\n", "user.max_user_namespaces=15000"),
        (".dockerenv", "", "--security-opt seccomp=unconfined"),
        ("proc/sys/user/max_user_namespaces", "63\n", "Allow this user"),
    ],
)
def test_each_cause_has_its_remedy(tmp_path, write, file, text, remedy):
    write(tmp_path / file, text)
    assert remedy in explain("/opt/bwrap", "denied", tmp_path).remedy
