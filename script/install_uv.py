"""Installs the uv that uv.lock names into a folder, with nothing but Python: `install_uv.py LOCK FOLDER`.

It runs on the system's Python, which may be older than fixhunt's and may have neither pip nor tomllib.
"""

from __future__ import annotations

import hashlib
import importlib.util
import re
import subprocess
import sys
import tempfile
import urllib.request
from pathlib import Path


def locked(lock: str, name: str) -> tuple[str, list[tuple[str, str]]]:
    """A package's version, and the address and SHA-256 of each of its wheels."""
    entry = next(entry for entry in lock.split("[[package]]\n") if entry.startswith(f'name = "{name}"\n'))
    return re.findall(r'version = "(.+?)"', entry)[0], re.findall(
        r'"(\S+\.whl)", hash = "sha256:(\w+)"', entry
    )


def pip_command(lock: str, scratch: Path) -> list[str]:
    if importlib.util.find_spec("pip"):
        return [sys.executable, "-m", "pip"]
    # pip runs straight from its wheel.
    url, digest = locked(lock, "pip")[1][0]
    with urllib.request.urlopen(url, timeout=60) as response:
        wheel = response.read()
    if hashlib.sha256(wheel).hexdigest() != digest:
        sys.exit(f"{url} is not the file that uv.lock names.")
    (scratch / "pip.whl").write_bytes(wheel)
    return [sys.executable, str(scratch / "pip.whl" / "pip")]


def install(lock: str, folder: str) -> int:
    version, wheels = locked(lock, "uv")
    with tempfile.TemporaryDirectory() as scratch:
        wanted = Path(scratch, "uv.txt")
        wanted.write_text(" ".join([f"uv=={version}", *(f"--hash=sha256:{digest}" for _, digest in wheels)]))
        flags = ["--quiet", "--disable-pip-version-check", "--no-user", "--only-binary=:all:", "--upgrade"]
        pip = pip_command(lock, Path(scratch))
        return subprocess.call([*pip, "install", *flags, "--target", folder, "-r", str(wanted)])


if __name__ == "__main__":
    try:
        sys.exit(install(Path(sys.argv[1]).read_text(encoding="utf-8"), sys.argv[2]))
    except OSError as error:
        sys.exit(f"Cannot download pip: {error}")
