"""The functions that can be called, each with the inputs that the project gives evidence for."""

from __future__ import annotations

import ast
import importlib
import inspect
import os
import sys
import typing
from contextlib import suppress
from inspect import Parameter
from typing import Any, NamedTuple

from .literals import Literals, distinct, in_turn
from .outcomes import is_in_project
from .pools import ANYTHING, Pools, rows
from .programs import FUNCTIONS, UNEVIDENCED, Call, argument_list, reference

_VARIADIC = (Parameter.VAR_POSITIONAL, Parameter.VAR_KEYWORD)
_COMPARISONS = {f"__{name}__" for name in ("eq", "ne", "lt", "le", "gt", "ge")}  # of two instances
_NO_STEPS = {
    "__init__",
    "__new__",
    "__del__",
    "__repr__",
    "__str__",
    "__hash__",
    "__getattr__",
    "__setstate__",
}


class Entry(NamedTuple):
    call: Call  # without arguments
    pools: dict[str, list[str]]  # by parameter
    required: list[str]
    seeds: list[dict[str, Any]]  # calls that the tests or the source make
    fixed: set[str]  # parameters whose type allows only the values in their pool
    owner: Any = None  # the class, if it needs an instance


class Entries:
    def __init__(self, request: dict[str, Any], literals: Literals, root: str) -> None:
        self._request, self._root = request, root
        self._made: dict[type, list[str]] = {}
        self._namespaces: dict[str, dict[str, Any]] = {}
        self.has_fixed_values = False  # some parameter of some entry allows only a few
        self.pools = Pools(literals, self.instances)

    def named(self, subject: str) -> Entry:
        file, _, path = subject.partition("::")
        module = self._request["modules"][file]
        owner: Any = None
        found: Any = importlib.import_module(module)
        for name in path.split("."):
            owner, found = found, inspect.getattr_static(found, name)
        if not isinstance(owner, type):
            is_command = not inspect.isroutine(found) and inspect.isfunction(getattr(found, "callback", None))
            target = reference(module, path + ".callback" * is_command)
            return self.of(found.callback if is_command else found, target)
        if name in ("__init__", "__new__", "__post_init__"):
            return self._constructor(next(iter(self._concrete(owner)), owner))
        if isinstance(found, (staticmethod, classmethod)):
            return self.of(getattr(owner, name), reference(module, path))
        return self._methods(owner, name, found)[0]

    def setter(self, subject: str) -> list[Entry]:
        entry = self.named(subject)
        name = subject.rpartition(".")[2]
        return (
            self._methods(entry.owner, name, inspect.getattr_static(entry.owner, name))[1:]
            if entry.owner
            else []
        )

    def steps(self, kind: type) -> dict[str, Entry]:
        """By name, the public methods that may bring an instance into another state."""
        found = {}
        for base in (each for each in reversed(kind.__mro__) if self._is_own(each)):
            for name, member in vars(base).items():
                is_public = not name.startswith("_") or (name.endswith("__") and name not in _NO_STEPS)
                if is_public and (inspect.isfunction(member) or getattr(member, "fset", None)):
                    with suppress(ValueError, TypeError):
                        found[name] = self._methods(kind, name, member)[-1]
        return {name: entry for name, entry in found.items() if entry.call.manner in ("plain", "setter")}

    def _methods(self, owner: type, name: str, member: Any) -> list[Entry]:
        target = f"instance.{name}"
        getter = getattr(member, "fget", None) or (not callable(member) and getattr(member, "func", None))
        if not getter:
            entry = self.of(member, target, skipped=1)
            if name in _COMPARISONS:
                for other, pool in entry.pools.items():
                    evidenced = [source for source in pool if UNEVIDENCED not in source]
                    entry.pools[other] = in_turn(self.instances(owner), evidenced)
            return [entry._replace(owner=owner)]
        manners = [(getter, "property"), (getattr(member, "fset", None), "setter")]
        entries = [(self.of(function, target, skipped=1), manner) for function, manner in manners if function]
        return [
            each._replace(owner=owner, call=each.call._replace(manner=manner)) for each, manner in entries
        ]

    def _constructor(self, kind: Any, depth: int = 0) -> Entry:
        target = reference(kind.__module__, kind.__qualname__)
        if inspect.isfunction(kind.__init__) and self._subject(kind.__init__):
            return self.of(kind.__init__, target, skipped=1, depth=depth)
        if kind.__init__ is object.__init__ and kind.__new__ is object.__new__:
            return Entry(Call(target, [], {}), {}, [], [], set())
        return self.of(kind, target, depth=depth)

    def of(self, function: Any, target: str, skipped: int = 0, depth: int = 0) -> Entry:
        parameters = list(inspect.signature(function).parameters.values())[skipped:]
        subject = self._subject(function)
        seeds = self._request["seeds"].get(subject, [])
        guesses = self._request["guesses"].get(subject, {})
        pools, fixed = {}, set()
        for parameter in parameters:
            name = parameter.name
            examples = distinct(seed["arguments"][name] for seed in seeds if name in seed["arguments"])
            examples = examples or self._examples_next_door(subject, name)
            hint = self._hint(function, parameter)
            pools[name] = self._pool(parameter, hint, examples, guesses.get(name, []), depth)
            if "Literal[" in repr(hint):
                fixed.add(name)
                self.has_fixed_values = True
        required = [
            each.name for each in parameters if each.default is each.empty and each.kind not in _VARIADIC
        ]
        call = Call(target, [(each.name, each.kind) for each in parameters], {}, _manner(function))
        return Entry(call, pools, required, seeds, fixed)

    def _examples_next_door(self, subject: str, name: str) -> list[str]:
        """What the other methods of its class were given under this name."""
        owner = subject.rpartition(".")[0]
        seeds = self._request["seeds"] if "::" in owner and name not in ("args", "kwargs") else {}
        given = (
            seed["arguments"] for each in seeds if each.rpartition(".")[0] == owner for seed in seeds[each]
        )
        return distinct(arguments[name] for arguments in given if name in arguments)[:12]

    def _pool(
        self, parameter: Parameter, hint: Any, examples: list[str], guesses: list[str], depth: int
    ) -> list[str]:
        if parameter.kind in _VARIADIC:
            is_keywords = parameter.kind == Parameter.VAR_KEYWORD
            if is_keywords or (hint is parameter.empty and examples):
                return examples
            items: Any = typing.List
            return in_turn(examples, self.pools.of(items[int if hint is parameter.empty else hint], depth))
        if guesses == ["unused"]:
            return examples[:1] or ["None"]
        typed = self.pools.of(hint, depth) if hint is not parameter.empty else []
        if typed not in ([], ["None"]):
            return in_turn(typed, examples)
        with suppress(ValueError, SyntaxError):
            if type(parameter.default) in (bool, int, float, str, bytes, tuple, list, dict):
                examples = [*examples, repr(ast.literal_eval(repr(parameter.default)))]
        if hint is parameter.empty and not set(examples) - {"None", "[]", "{}", "()"}:
            examples = examples + (FUNCTIONS if guesses == ["callable"] else guesses)
        if set(examples) - {"None"} or hint is not parameter.empty:
            return in_turn(examples, self.pools.like(examples), typed)
        return examples + [UNEVIDENCED + source for source in ANYTHING]

    def _hint(self, function: Any, parameter: Parameter) -> Any:
        if parameter.annotation is parameter.empty:
            return parameter.empty
        return self._resolved(parameter.annotation, function.__module__, parameter.empty)

    def _resolved(self, annotation: Any, module: str, otherwise: Any) -> Any:
        """Also with the names that the module imports only for type checkers."""
        if module not in self._namespaces:
            names = self._namespaces[module] = dict(vars(sys.modules[module]))
            for statement in self._request["typing_imports"].get(module, []):
                with suppress(Exception):
                    exec(statement, names)
        holder = type("Holder", (), {"__annotations__": {"hint": annotation}})
        try:
            return typing.get_type_hints(holder, self._namespaces[module], {})["hint"]
        except Exception:
            return otherwise

    def instances(self, kind: type, depth: int = 0) -> list[str]:
        """Calls that construct it, or one of its subclasses."""
        if not self._is_own(kind):
            return []
        if kind not in self._made:
            self._made[kind] = []  # for a class that holds its own kind
            self._made[kind] = in_turn(*(self._constructions(each, depth) for each in self._concrete(kind)))
        return self._made[kind]

    def _constructions(self, kind: Any, depth: int) -> list[str]:
        if issubclass(kind, dict) and hasattr(kind, "__total__"):
            hints = {
                n: self._resolved(hint, kind.__module__, None) for n, hint in kind.__annotations__.items()
            }
            values = rows([self.pools.of(hint, depth) for hint in hints.values()])
            return ["{" + ", ".join(f"{n!r}: {v}" for n, v in zip(hints, row)) + "}" for row in values]
        if hasattr(kind, "__members__"):
            return self.pools.of(kind)
        try:
            entry = self._constructor(kind, depth)
        except (ValueError, TypeError):
            return []
        evidenced = [n for n, pool in entry.pools.items() if pool and UNEVIDENCED not in pool[0]]
        given = [seed["arguments"] for seed in entry.seeds if set(entry.required) <= set(seed["arguments"])]
        groups = [entry.required, distinct(entry.required + evidenced)]
        made = [[dict(zip(names, row)) for row in rows([entry.pools[n] for n in names])] for names in groups]
        lists = (argument_list(entry.call.parameters, arguments) for arguments in in_turn(given, *made))
        return distinct(f"{entry.call.target}({text})" for text in lists)

    def _concrete(self, kind: type) -> list[type]:
        family = [kind]
        for each in family:
            subclasses: list[type] = type.__subclasses__(each)
            family += [sub for sub in subclasses if self._is_own(sub) and sub not in family]
        usable = [each for each in family if not inspect.isabstract(each) and "<" not in each.__qualname__]
        return [each for each in usable if not vars(each).get("_is_protocol")][:8]

    def _is_own(self, kind: type) -> bool:
        return is_in_project(str(getattr(sys.modules.get(kind.__module__), "__file__", "")), self._root)

    def _subject(self, function: Any) -> str:
        function = inspect.unwrap(function)
        code = getattr(function, "__code__", None)
        if code is None or not is_in_project(code.co_filename, self._root):
            return ""
        return f"{os.path.relpath(code.co_filename, self._root)}::{function.__qualname__}"


def _manner(function: Any) -> str:
    inner = inspect.unwrap(function)
    if inspect.isgeneratorfunction(inner):
        is_context = "contextlib" in getattr(getattr(function, "__code__", None), "co_filename", "")
        return "context" if is_context else "generator"
    if inspect.isasyncgenfunction(inner):
        return "async generator"
    return "coroutine" if inspect.iscoroutinefunction(inner) else "plain"
