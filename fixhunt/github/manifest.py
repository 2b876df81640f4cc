"""Reads app.yml, which says what the App needs of GitHub."""

from collections.abc import Mapping
from pathlib import Path

import yaml
from pydantic import BaseModel, ConfigDict

_PACKAGE = Path(__file__).parents[1]
# A wheel has it inside the package, a checkout beside it.
FILE = _PACKAGE / "app.yml" if (_PACKAGE / "app.yml").is_file() else _PACKAGE.parent / "app.yml"

# The App works without this permission and this event, except in a repository that has a merge queue.
FOR_MERGE_QUEUES = frozenset({"merge_queues: read", "merge_group"})

_LEVELS = {"read": 1, "write": 2, "admin": 3}


class AppManifest(BaseModel):
    model_config = ConfigDict(frozen=True, extra="allow")  # GitHub gets whatever else the file says

    name: str
    default_events: tuple[str, ...]
    default_permissions: Mapping[str, str]


def read_manifest() -> AppManifest:
    return AppManifest.model_validate(yaml.safe_load(FILE.read_text(encoding="utf-8-sig")))


def beyond(these: Mapping[str, str], those: Mapping[str, str]) -> list[str]:
    """The permissions among `these` that `those` don't cover, each as "name: level"."""
    return [
        f"{name}: {level}"
        for name, level in sorted(these.items())
        if _LEVELS.get(level, 0) > _LEVELS.get(those.get(name, ""), 0)
    ]
