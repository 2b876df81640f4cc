import os
from pathlib import Path

from fixhunt.sandbox import open_sandbox
from fixhunt.sandbox.command import Command


def test_a_command_owns_none_of_the_hosts_devices():
    """Or it could change their mode. This only looks, since a failure must not break the machine."""
    devices = ["/dev/null", "/dev/zero", "/dev/urandom", "/dev/stdin"]
    script = f"echo >/dev/null && stat -L -c '%d %i' {' '.join(devices)}"
    done = open_sandbox(project=None).run(Command(["sh", "-c", script], Path("/"), timeout=30))
    inside = {tuple(map(int, line.split())) for line in done.stdout.splitlines()}
    owned = {
        (status.st_dev, status.st_ino) for status in map(os.stat, devices[:3]) if status.st_uid == os.getuid()
    }
    assert (done.exit, len(inside), inside & owned) == (0, 3, set())
