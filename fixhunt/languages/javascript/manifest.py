"""What fixhunt reads from a package.json, which may hold anything."""

import json
from contextlib import suppress
from dataclasses import dataclass, field
from typing import Any


@dataclass(frozen=True, slots=True)
class Manifest:
    name: str = ""
    scripts: dict[str, str] = field(default_factory=dict)
    dependencies: dict[str, str] = field(default_factory=dict)
    dev_dependencies: dict[str, str] = field(default_factory=dict)
    package_manager: str = ""
    node_range: str = ""
    has_workspaces: bool = False

    @classmethod
    def parse(cls, text: str) -> "Manifest":
        """A broken file reads as an empty one; the package manager says what is wrong with it."""
        with suppress(ValueError, RecursionError):
            if isinstance(fields := json.loads(text), dict):
                texts = _texts(fields)
                return cls(
                    texts.get("name", ""),
                    _texts(fields.get("scripts")),
                    _texts(fields.get("dependencies")),
                    _texts(fields.get("devDependencies")),
                    texts.get("packageManager", ""),
                    _texts(fields.get("engines")).get("node", ""),
                    bool(fields.get("workspaces")),
                )
        return cls()


def _texts(table: Any) -> dict[str, str]:
    return (
        {key: text for key, text in table.items() if isinstance(text, str)} if isinstance(table, dict) else {}
    )
