"""Reading a linter's configuration files as data. Nothing is run, so a stranger's are safe to read."""

import json
import os
import re
import tomllib
from pathlib import Path
from typing import Any

from fixhunt.linters.selectors import select
from fixhunt.project import Project, table

_MAX_FILES = 20
_STRING = r'("(?:[^"\\]|\\.)*")'
_COMMENT = re.compile(rf"{_STRING}|//[^\n]*|/\*.*?\*/", re.DOTALL)
_TRAILING_COMMA = re.compile(rf"{_STRING}|,(?=\s*[\]}}])")


def settings_chain(
    project: Project, file: Path, keys: list[str], extends: str | list[str] | None
) -> list[dict[str, Any]]:
    """The settings in a TOML or JSON file, then those of the project's files that it builds on.

    `keys` lead to the settings in a file of that name, as in pyproject.toml. What can't be read is empty.
    """
    chain: list[dict[str, Any]] = []
    waiting = [file]
    while waiting and len(chain) < _MAX_FILES:
        current = waiting.pop()
        data = _parsed(project.text(current), is_toml=current.suffix == ".toml")
        settings = table(data, *keys) or table(data)
        chain.append(settings)
        waiting += [Path(os.path.normpath(current.parent / name)) for name in texts_in(extends, settings)]
    return chain


def texts_in(selector: str | list[str] | None, settings: dict[str, Any]) -> list[str]:
    """The strings that a selector finds. There are none in settings that have the wrong shape for it."""
    try:
        found = select(selector, settings) if selector else None
    except ValueError:
        return []
    return [each for each in (found if isinstance(found, list) else [found]) if isinstance(each, str)]


def _parsed(text: str, *, is_toml: bool) -> object:
    try:
        if is_toml:
            return tomllib.loads(text)
        return json.loads(_TRAILING_COMMA.sub(r"\1", _COMMENT.sub(r"\1", text)))
    except (ValueError, RecursionError):
        return None
