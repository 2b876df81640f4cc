"""Why the sandbox does not start, and what to do about it."""

import subprocess
import sys

import pytest

from fixhunt.errors import FixhuntError
from fixhunt.sandbox import caps, open_sandbox, sandbox_problem
from fixhunt.sandbox.availability import explain


def check():
    done = subprocess.run([sys.executable, "-m", "fixhunt.sandbox"], capture_output=True, text=True)
    return done.returncode, done.stdout, done.stderr


@pytest.fixture
def no_bubblewrap(monkeypatch, tmp_path):
    monkeypatch.setenv("PATH", str(tmp_path))


def test_a_working_sandbox_is_silent():
    assert check() == (0, "", "")


def test_without_bubblewrap(no_bubblewrap):
    status, _, message = check()
    assert status == 1
    assert "apt-get install bubblewrap" in message
    with pytest.raises(FixhuntError, match="not installed") as raised:
        open_sandbox(project=None)
    assert "apt-get install bubblewrap" in raised.value.remedy
    assert not open_sandbox(project=None, unconfined=True).confined
    assert [cap.name for cap in caps() if "not capped" in cap.enforcement] == ["memory", "processes", "disk"]


def test_bubblewraps_own_words_are_shown(no_bubblewrap, tmp_path, write):
    write(tmp_path / "bwrap", "#!/bin/sh\necho 'bwrap: Unknown option --as-pid-1' >&2; exit 1\n", mode=0o755)
    problem = sandbox_problem()
    assert (problem.cause, problem.detail) == (
        "This bubblewrap is too old.",
        "bwrap: Unknown option --as-pid-1",
    )


def test_a_failed_try_is_not_remembered(no_bubblewrap, tmp_path, write):
    program = write(tmp_path / "bwrap", "#!/bin/sh\necho 'bwrap: No permissions' >&2; exit 1\n", mode=0o755)
    assert sandbox_problem().detail == "bwrap: No permissions"
    program.write_text("#!/bin/sh\n")
    assert sandbox_problem() is None


@pytest.mark.parametrize(
    "failure", ["echo 'fork: Resource temporarily unavailable' >&2; exit 1", "kill -9 $$"]
)
def test_a_busy_machine_is_not_taken_for_one_without_a_sandbox(
    no_bubblewrap, tmp_path, write, monkeypatch, failure
):
    monkeypatch.setattr("time.sleep", lambda _: None)
    program = write(tmp_path / "bwrap", f"#!/bin/sh\n{failure}\n", mode=0o755)
    with pytest.raises(FixhuntError, match="too busy"):
        sandbox_problem()
    program.write_text(f"#!/bin/sh\n[ -e '{tmp_path}/tried' ] && exit 0\n: > '{tmp_path}/tried'\n{failure}\n")
    assert sandbox_problem() is None


def test_macos(no_bubblewrap, monkeypatch):
    monkeypatch.setattr(sys, "platform", "darwin")
    assert "needs Linux" in sandbox_problem().cause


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
