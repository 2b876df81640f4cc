"""What fixhunt reads from a package.json, which may hold anything."""

import json
from contextlib import suppress
from dataclasses import dataclass, field
from typing import Any


@dataclass(frozen=True, slots=True)
class PackageJson:
    name: str = ""
    scripts: dict[str, str] = field(default_factory=dict)
    dependencies: dict[str, str] = field(default_factory=dict)
    dev_dependencies: dict[str, str] = field(default_factory=dict)
    package_manager: str = ""
    node_range: str = ""
    development_node: str = ""  # what devEngines or Volta asks for
    workspaces: tuple[str, ...] = ()

    @classmethod
    def parse(cls, text: str) -> "PackageJson":
        """A broken file reads as an empty one; the package manager says what is wrong with it."""
        with suppress(ValueError, RecursionError):
            if isinstance(fields := json.loads(text), dict):
                texts = _texts(fields)
                manager = _engine(fields, "packageManager", ("npm", "pnpm", "yarn", "bun"))
                named = manager.get("name"), manager.get("version", "").lstrip("^~>= ")
                node = _engine(fields, "runtime", ("node",)).get("version")
                return cls(
                    texts.get("name", ""),
                    _texts(fields.get("scripts")),
                    _texts(fields.get("dependencies")),
                    _texts(fields.get("devDependencies")),
                    texts.get("packageManager", "@".join(filter(None, named))),
                    _texts(fields.get("engines")).get("node", ""),
                    node or _texts(fields.get("volta")).get("node", ""),
                    _workspaces(fields.get("workspaces")),
                )
        return cls()


def _engine(fields: dict[str, Any], kind: str, names: tuple[str, ...]) -> dict[str, str]:
    """The first entry of that kind in `devEngines` that has one of these names."""
    engines = fields.get("devEngines")
    listed = engines.get(kind) if isinstance(engines, dict) else None
    entries = map(_texts, listed if isinstance(listed, list) else [listed])
    return next((entry for entry in entries if entry.get("name") in names), {})


def _workspaces(value: Any) -> tuple[str, ...]:
    globs = value.get("packages") if isinstance(value, dict) else value
    return tuple(glob for glob in globs if isinstance(glob, str)) if isinstance(globs, list) else ()


def _texts(table: Any) -> dict[str, str]:
    return (
        {key: text for key, text in table.items() if isinstance(text, str)} if isinstance(table, dict) else {}
    )
