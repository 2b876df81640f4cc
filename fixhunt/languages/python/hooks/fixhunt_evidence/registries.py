"""Finds what importing a module puts into other modules: handlers, plug-ins, subclasses, variables."""

from __future__ import annotations

import os
from importlib.machinery import SourceFileLoader
from typing import Any, Iterator

from .outcomes import is_in_project
from .programs import reference


class Registries:
    """Notes each of the project's modules as it is when its own import ends."""

    def __init__(self, root: str) -> None:
        self._fresh: dict[str, tuple[Any, dict[str, object]]] = {}
        self._environment = dict(os.environ)
        execute = SourceFileLoader.exec_module

        def execute_and_note(loader: Any, module: Any) -> None:
            execute(loader, module)
            if is_in_project(loader.path, root):
                self._fresh[module.__name__] = module, dict(_states(module))

        SourceFileLoader.exec_module = execute_and_note  # type: ignore[assignment]

    def changed(self, *, with_subclasses: bool) -> Iterator[str]:
        """Source for each thing that has changed since."""
        for name, (module, before) in self._fresh.items():
            for path, state in _states(module):
                if before.get(path) != state and (with_subclasses or "__subclasses__" not in path):
                    yield reference(name, path.partition(".")[0]) + path[len(path.partition(".")[0]) :]
        for name, value in os.environ.items():
            if self._environment.get(name) != value:
                yield f"{reference('os', '')}.environ.get({name!r})"


def _states(module: Any) -> Iterator[tuple[str, object]]:
    for name, value in list(vars(module).items()):
        if name.startswith("__") or type(value) is type(module):
            continue
        yield name, _state(value)
        is_class = issubclass(type(value), type)
        if is_class and value.__module__ != module.__name__:
            continue
        if is_class:
            yield f"{name}.__subclasses__()", len(type.__subclasses__(value))
        try:
            members = dict(object.__getattribute__(value, "__dict__"))
        except (AttributeError, TypeError):
            continue
        for member, inner in members.items():
            if str(member).isidentifier() and not member.startswith(("__", "_abc")):
                is_view = type(inner) is type(vars(type))
                yield (f"{name}.{member}.copy()" if is_view else f"{name}.{member}"), _state(inner)


def _state(value: Any) -> object:
    is_sized = issubclass(type(value), (dict, list, set)) or type(value) is type(vars(type))
    return id(value), len(value) if is_sized else 0
