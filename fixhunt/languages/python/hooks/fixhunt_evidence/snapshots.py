"""Looking at a value without running any of the project's code: as text to compare, or as source."""

from __future__ import annotations

import sys
from collections import deque
from contextlib import suppress
from enum import Enum
from itertools import islice
from types import FunctionType, MemberDescriptorType
from typing import Any, Iterable

from .outcomes import is_in_project
from .programs import FUNCTIONS, reference

_SCALARS = (type(None), bool, int, float, complex, str, bytes, bytearray, range)
# Their repr is the standard library's own, and is source once the class is imported.
_VALUES = {"Decimal", "Fraction", "date", "time", "timedelta", "datetime", "PosixPath", "PurePosixPath"}
_VALUE_MODULES = {"decimal", "fractions", "datetime", "pathlib"}
_COLLECTIONS: tuple[Any, ...] = (list, tuple, set, frozenset, deque)
_NODES, _DEPTH, _LONGEST_SOURCE = 300, 6, 600


class NoSourceError(Exception):
    """The value cannot be written as source."""


class Snapshots:
    def __init__(self) -> None:
        self.root = ""
        self.test_files: set[str] = set()
        self.built: dict[int, tuple[type, str]] = {}  # by id, the call that constructed an object
        self.is_exact = True  # unset by a source that gives an object as it once was
        self._slots: dict[type, list[tuple[str, Any]] | None] = {}
        self.work = 0  # how many values it has looked at
        self._room = 0

    def text(self, value: Any) -> str:
        self._room = _NODES
        text = self._text(value, ())
        self.work += _NODES - self._room
        return text

    def _text(self, value: Any, outer: tuple[int, ...]) -> str:
        kind = type(value)
        self._room -= 1
        if kind in _SCALARS or _is_standard_value(value):
            return repr(value)
        if self._room < 0 or len(outer) > _DEPTH or id(value) in outer:
            return "..."
        inner = (*outer, id(value))
        if issubclass(kind, type):
            return f"<class {value.__name__}>" if not outer or self._is_own(value) else "<function>"
        parts = self._items(value, inner)
        if kind in (list, dict, tuple):
            return {"list": "[%s]", "dict": "{%s}", "tuple": "(%s)"}[kind.__name__] % ", ".join(parts)
        if self._is_own(kind):
            fields = sorted(self._fields(value).items())
            parts += sorted(("" if n[0] == "_" else n + "=") + self._text(v, inner) for n, v in fields)
        elif kind.__module__ == "typing" or kind.__name__.endswith(("GenericAlias", "UnionType")):
            return "<type>"
        elif callable(value):
            return "<function>"
        elif hasattr(kind, "__next__"):
            return "<iterator>"
        return "<" + " ".join([kind.__name__, *parts]) + ">"

    def _items(self, value: Any, inner: tuple[int, ...]) -> list[str]:
        kind, room = type(value), max(self._room, 0)
        if issubclass(kind, dict):
            pairs = list(islice(dict.items(value), room))
            return [f"{self._text(key, inner)}: {self._text(item, inner)}" for key, item in pairs]
        if issubclass(kind, BaseException):
            return [self._text(item, inner) for item in BaseException.args.__get__(value)]  # type: ignore[attr-defined]
        for base in (each for each in _COLLECTIONS if issubclass(kind, each)):
            is_set = base in (set, frozenset)
            if is_set and base.__len__(value) > room:
                return [str(base.__len__(value))]
            items = [self._text(item, inner) for item in list(islice(base.__iter__(value), room))]
            return sorted(items) if is_set else items
        return [base.__repr__(value) for base in (str, int, float, bytes) if issubclass(kind, base)]

    def _is_own(self, kind: type) -> bool:
        if type.__hash__ is not type(kind).__hash__:  # its metaclass would run, to look it up
            return False
        if kind not in self._slots:
            path = str(getattr(sys.modules.get(kind.__module__), "__file__", ""))
            members = [pair for base in kind.__mro__ for pair in vars(base).items()]
            slots = [pair for pair in members if type(pair[1]) is MemberDescriptorType]
            is_own = is_in_project(path, self.root) and path not in self.test_files
            if "<locals>" in kind.__qualname__:  # kept, it could not be collected
                return False
            self._slots[kind] = slots if is_own else None
        return self._slots[kind] is not None

    def _fields(self, value: Any) -> dict[str, Any]:
        fields = {}
        for name, slot in self._slots[type(value)] or ():
            with suppress(AttributeError):
                fields[name] = slot.__get__(value)
        with suppress(AttributeError):
            fields.update(object.__getattribute__(value, "__dict__"))
        return {name: field for name, field in fields.items() if not name.startswith("__")}

    def source(self, value: Any) -> str:
        self._room = _NODES // 3
        text = self._source(value)
        if len(text) > _LONGEST_SOURCE:
            raise NoSourceError
        return text

    def _source(self, value: Any) -> str:
        kind = type(value)
        self._room -= 1
        if self._room < 0 or (kind in (str, bytes) and len(value) > _LONGEST_SOURCE):
            raise NoSourceError
        if kind is float and value - value != 0:
            return f"float('{value}')"
        if kind in _SCALARS:
            return repr(value)
        if _is_standard_value(value):
            module, text = kind.__module__.partition(".")[0], repr(value)
            if self.root in text or "/tmp" in text:
                raise NoSourceError
            if module == "datetime":
                return text.replace("datetime.", reference(module, "") + ".")
            return reference(module, kind.__name__) + text[text.index("(") :]
        if kind is dict:
            return "{" + ", ".join(f"{self._source(k)}: {self._source(v)}" for k, v in value.items()) + "}"
        if kind in (list, tuple, set, frozenset):
            return collection(kind, map(self._source, value))
        if issubclass(kind, type) and value.__module__ == "builtins" and value is not type(None):
            return str(value.__name__)
        if issubclass(kind, type) and self._is_own(value):
            return reference(value.__module__, value.__qualname__)
        if kind is FunctionType and value.__code__.co_filename in self.test_files:
            self.is_exact = False  # all that it tells is that any function will do
            return FUNCTIONS[0]
        if kind is FunctionType and value.__qualname__.isidentifier() and value.__module__ != "__main__":
            return reference(value.__module__, value.__qualname__)
        if not self._is_own(kind):
            raise NoSourceError
        return self._own_source(value)

    def _own_source(self, value: Any) -> str:
        kind = type(value)
        name, fields = reference(kind.__module__, kind.__qualname__), self._fields(value)
        if issubclass(kind, Enum) and str(fields.get("_name_")).isidentifier():
            return f"{name}.{fields['_name_']}"
        if issubclass(kind, tuple) and hasattr(kind, "_fields"):
            return f"{name}({', '.join(map(self._source, tuple.__iter__(value)))})"
        self.is_exact = False
        if hasattr(kind, "__dataclass_fields__"):
            given = [n for n, field in kind.__dataclass_fields__.items() if field.init and n in fields]
            return f"{name}({', '.join(f'{n}={self._source(fields[n])}' for n in given)})"
        built_kind, call = self.built.get(id(value), (None, ""))
        if built_kind is kind:
            return call
        if kind.__init__ is object.__init__ and not fields:
            return name + "()"
        raise NoSourceError


def collection(kind: type, items: Iterable[str]) -> str:
    """The source of a list, a tuple or a set of these sources."""
    listed = sorted(items) if kind in (set, frozenset) else list(items)
    text = ", ".join(listed)
    if kind is tuple:
        return f"({text},)" if len(listed) == 1 else f"({text})"
    if kind is set and listed:
        return "{" + text + "}"
    return f"[{text}]" if kind is list else f"{kind.__name__}({f'[{text}]' if listed else ''})"


def _is_standard_value(value: Any) -> bool:
    kind = type(value)
    if kind.__name__ not in _VALUES or str(kind.__module__).partition(".")[0] not in _VALUE_MODULES:
        return False
    return type(getattr(value, "tzinfo", None)).__module__ in ("builtins", "datetime")
