"""Running git on the host, in folders that no sandbox ever writes.

`fixhunt.github.git` is for fetching and pushing, which need a token and limits.
"""

import os
import subprocess
from collections.abc import Collection, Mapping
from pathlib import Path

from fixhunt.errors import FixhuntError


def run_git(
    folder: Path,
    *arguments: str,
    stdin: bytes = b"",
    ok: Collection[int] = (0,),
    repository: Path | None = None,
) -> bytes:
    """Run git without the user's configuration, which could convert line endings or colour a patch."""
    env = {"PATH": os.environ.get("PATH", os.defpath), "GIT_CONFIG_NOSYSTEM": "1"}
    return _run(folder, arguments, stdin, ok, env | {"GIT_DIR": str(repository or os.devnull)})


def run_users_git(
    folder: Path,
    *arguments: str,
    stdin: bytes = b"",
    ok: Collection[int] = (0,),
    env: Mapping[str, str] | None = None,
) -> bytes:
    """Run git in the user's own checkout, with their configuration."""
    return _run(folder, arguments, stdin, ok, {**os.environ, "GIT_OPTIONAL_LOCKS": "0", **(env or {})})


def _run(
    folder: Path, arguments: Collection[str], stdin: bytes, ok: Collection[int], env: Mapping[str, str]
) -> bytes:
    try:
        done = subprocess.run(["git", *arguments], cwd=folder, env=env, input=stdin, capture_output=True)
    except FileNotFoundError as error:
        raise FixhuntError("git is not installed.", "Install git and run this again.") from error
    if done.returncode not in ok:
        command = next(word for word in arguments if not word.startswith("-") and "=" not in word)
        raise FixhuntError(f"git {command} failed.", detail=done.stderr.decode(errors="replace"))
    return done.stdout
