"""Finds Python environments, and what they need from outside their own folders."""

import os
import re
from base64 import urlsafe_b64encode
from collections.abc import Iterator
from glob import escape, glob, iglob
from hashlib import sha256
from pathlib import Path

from fixhunt.sandbox.view import absolute, entries, listing, read_text, real


def is_environment(folder: Path) -> bool:
    return os.path.isfile(folder / "pyvenv.cfg") or os.path.isdir(folder / "conda-meta")


def environments_in(project: Path) -> list[Path]:
    """The environments inside a project, such as .venv, backend/.venv, .tox/py312 and .pixi/envs/default."""
    found: list[Path] = []
    level = [project]
    for _ in range(3):
        children = [Path(child) for folder in level for child in listing(folder) if os.path.isdir(child)]
        found += filter(is_environment, children)
        level = [child for child in children if child not in found and _may_hold_environments(child)]
    return found


def _may_hold_environments(folder: Path) -> bool:
    return folder.name not in (".git", "node_modules") and not folder.is_symlink()


def managed_programs() -> list[Path]:
    """The `bin` folder of each Python 3 of pyenv, asdf and mise, newest first. Their shims offer only one."""
    shelves = [
        Path(os.environ.get("PYENV_ROOT") or "~/.pyenv", "versions"),
        Path(os.environ.get("ASDF_DATA_DIR") or "~/.asdf", "installs/python"),
        Path(os.environ.get("MISE_DATA_DIR") or "~/.local/share/mise", "installs/python"),
    ]
    found = [entry for shelf in shelves for entry in entries(absolute(os.path.expanduser(shelf)))]
    releases = [entry for entry in found if re.fullmatch(r"3\.\d+\.\d+", entry.name)]
    releases.sort(key=lambda entry: [int(part) for part in entry.name.split(".")], reverse=True)
    return [release / "bin" for release in releases]


def base_interpreters(environment: Path) -> Iterator[Path]:
    yield environment / "bin/python"
    # A virtualenv made with --copies has no link to follow, and still needs the standard library.
    if home := re.search(r"^home\s*=\s*(/.*?)\s*$", read_text(environment / "pyvenv.cfg"), re.MULTILINE):
        yield from (Path(home[1], name) for name in ("python", "python3"))


def is_installed(interpreter: Path) -> bool:
    """Whether it lies in an installation of Python, with the standard library beside it."""
    standard_library = f"{escape(str(interpreter.parent.parent))}/lib/py*/os.py"
    return interpreter.parent.name == "bin" and os.path.isfile(interpreter) and bool(glob(standard_library))


def site_folders(prefix: Path) -> list[Path]:
    return [Path(folder) for folder in sorted(glob(f"{escape(str(prefix))}/lib/py*/*-packages"))]


def editable_sources(prefix: Path) -> Iterator[Path]:
    """Where the editable installs under `prefix` point. No installer's hook is run to find out."""
    for site in site_folders(prefix):
        for entry in listing(site):
            if entry.name.endswith((".pth", ".egg-link")):
                lines = (line.strip() for line in read_text(Path(entry)).splitlines())
                yield from (
                    absolute(site / line) for line in lines if line and not line.startswith(("#", "import"))
                )
            elif entry.name.endswith(".py") and "editable" in entry.name:
                for _, source in re.findall(r"""(['"])(/.+?)\1""", read_text(Path(entry))):
                    yield Path(source if os.path.exists(source) else f"{source}.py")


def holds_modules(source: Path) -> bool:
    """Whether it has Python code. A .pth file must not ask for just any folder."""
    patterns = (f"{escape(str(source))}{depth}/*.py" for depth in ("", "/*", "/*/*"))
    return source.suffix == ".py" or any(next(iglob(pattern), None) for pattern in patterns)


def belongs_to(environment: Path, project: Path) -> bool:
    """Whether Poetry or Pipenv made `environment` for `project`.

    They end its name with a hash of the project's folder or Pipfile. Any checkout could share the start.
    """
    digests = (sha256(os.fsencode(path)).digest() for path in (real(project), real(project) / "Pipfile"))
    is_named = any(f"-{urlsafe_b64encode(digest).decode()[:8]}" in environment.name for digest in digests)
    return is_named or serves(environment, project)


def serves(environment: Path, project: Path) -> bool:
    """Whether the project is installed in it, as an editable one."""
    return any(real(source).is_relative_to(real(project)) for source in editable_sources(environment))
