"""Reads a repository's fixhunt.yml from its default branch, without a checkout."""

from typing import NamedTuple

from fixhunt.github.repository import Repository
from fixhunt.planning.config import FILE, FILES


class ConfigFile(NamedTuple):
    path: str
    text: str  # empty if there is no such file


def read_config(repository: Repository) -> ConfigFile:
    for path in FILES:
        if (text := repository.default_branch_text(path)) is not None:
            return ConfigFile(path, text)
    return ConfigFile(FILE, "")
