"""Why the sandbox does not start, and what to do about it."""

import subprocess
import sys

import pytest

from fixhunt.errors import FixhuntError
from fixhunt.sandbox import caps, open_sandbox, sandbox_problem
from fixhunt.sandbox.availability import diagnose, explain


def check():
    done = subprocess.run([sys.executable, "-m", "fixhunt.sandbox"], capture_output=True, text=True)
    return done.returncode, done.stdout, done.stderr


@pytest.fixture
def no_bubblewrap(monkeypatch, tmp_path):
    monkeypatch.setenv("PATH", str(tmp_path))
    diagnose.cache_clear()
    yield
    diagnose.cache_clear()


def test_a_working_sandbox_is_silent():
    assert check() == (0, "", "")


def test_without_bubblewrap(no_bubblewrap):
    status, _, message = check()
    assert status == 1
    assert "apt-get install bubblewrap" in message
    with pytest.raises(FixhuntError, match="not installed") as raised:
        open_sandbox(project=None)
    assert "apt-get install bubblewrap" in raised.value.remedy
    assert not open_sandbox(project=None, unconfined=True).isolated
    assert [cap.name for cap in caps() if "not capped" in cap.enforcement] == ["memory", "processes", "disk"]


def test_bubblewraps_own_words_are_shown(no_bubblewrap, tmp_path, write):
    write(tmp_path / "bwrap", "#!/bin/sh\necho 'bwrap: Unknown option --as-pid-1' >&2; exit 1\n", mode=0o755)
    problem = sandbox_problem()
    assert (problem.cause, problem.detail) == (
        "This bubblewrap is too old.",
        "bwrap: Unknown option --as-pid-1",
    )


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
