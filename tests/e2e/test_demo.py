"""The demo shows the finding and keeps out of the user's data."""

import subprocess
import sys
from pathlib import Path


def test_the_demo(fixhunt_home):
    command = [sys.executable, "-m", "tests.standin.demo"]
    ended = subprocess.run(
        command, cwd=Path(__file__).parents[2], capture_output=True, text=True, timeout=300
    )
    assert ended.returncode == 0, ended.stdout + ended.stderr
    assert "stand-in" in ended.stdout
    assert "Annotation (failure): shop/checkout.py:3" in ended.stdout
    assert list(fixhunt_home.iterdir()) == []
