"""fixhunt as a hook of pre-commit: gives the project's tests back the environment that they have in a shell.

pre-commit activates the environment that it installed fixhunt in. That one lacks the project's packages.
"""

import os
import sys
from collections.abc import Mapping
from pathlib import Path

from fixhunt.cli import app

# git sets these for a hook. They would mislead a git that runs in another folder.
_OF_THE_COMMIT = ("GIT_DIR", "GIT_INDEX_FILE", "GIT_WORK_TREE")


def users_environment(environ: Mapping[str, str]) -> dict[str, str]:
    restored = {name: value for name, value in environ.items() if name not in _OF_THE_COMMIT}
    ours = Path(restored.pop("VIRTUAL_ENV", sys.prefix), "bin")
    folders = [
        folder for folder in restored.get("PATH", os.defpath).split(os.pathsep) if Path(folder) != ours
    ]
    restored["PATH"] = os.pathsep.join(folders)
    # pre-commit wrote over the name of the user's active environment, which still shows in PATH.
    for folder in map(Path, folders):
        if (folder.parent / "pyvenv.cfg").is_file():
            restored["VIRTUAL_ENV"] = str(folder.parent)
            break
    return restored


if __name__ == "__main__":
    environment = users_environment(os.environ)
    os.environ.clear()
    os.environ.update(environment)
    app.main({})
