"""Values of a type, as source, simplest first."""

from __future__ import annotations

import ast
import collections
import collections.abc as abc
import enum
import typing
from typing import Any, Callable, Sequence

from .literals import Literals, distinct, in_turn
from .programs import FUNCTIONS, reference
from .snapshots import collection

ANYTHING = ["1", "'a'", "0", "2", "''", "[1, 2]", "None", "(1, 2)", "{'a': 1}", "[]", "-1", "1.5", "True"]
ANYTHING += ["(1,)"]
_DATE, _IO = reference("datetime", "") + ".", reference("io", "") + "."
_DAYS = ["2020, 1, 2", "2020, 2, 29", "1999, 12, 31", "2021, 1, 3"]
_STANDARD = {
    "date": [f"{_DATE}date({day})" for day in _DAYS],
    "datetime": [f"{_DATE}datetime({day}{rest})" for rest in ("", ", 23, 4, 5, 6") for day in _DAYS]
    + [f"{_DATE}datetime(2020, 1, 2, tzinfo={_DATE}timezone.utc)"],
    "time": [f"{_DATE}time({given})" for given in ("3, 4", "0", "23, 59, 59")],
    "timedelta": [f"{_DATE}timedelta({given})" for given in ("1", "0", "seconds=90", "-1", "2, 3600")],
    "Decimal": [
        f"{reference('decimal', 'Decimal')}('{n}')" for n in ("1.50", "0", "-2", "2.5", "0.125", "100")
    ],
    "Fraction": [f"{reference('fractions', 'Fraction')}({n})" for n in ("1, 2", "0", "-3, 2", "2")],
    "UUID": [f"{reference('uuid', 'UUID')}(int={n})" for n in (1, 2)],
    "Pattern": [f"{reference('re', '')}.compile({text!r})" for text in ("a", r"\w+", "(a)|b")],
    "module": [reference("json", ""), reference("os", "")],
    "complex": ["1j", "0j", "(1+2j)"],
    "range": ["range(3)", "range(0)", "range(1, 6, 2)"],
    "BaseException": ["ValueError('a')", "KeyError('b')"],
    "StringIO": [f"{_IO}StringIO({text!r})" for text in ("a\nb\n", "", "a, b\n\n1")],
    "BytesIO": [f"{_IO}BytesIO({data!r})" for data in (b"a\nb\n", b"", b"\xff")],
}
_ALIKE = {"TextIO": "StringIO", "IO": "StringIO", "BinaryIO": "BytesIO", "Exception": "BaseException"}
_STANDARD_MODULES = {"builtins", "datetime", "decimal", "fractions", "uuid", "re", "_io", "typing"}
_ITERATORS = ("iter({})", "(item for item in {})")
# By the type that holds items, the forms that a list of them can take.
_FORMS: dict[Any, Sequence[str]] = {
    **dict.fromkeys([list, abc.MutableSequence], ("{}",)),
    **dict.fromkeys([abc.Sequence, abc.Collection, abc.Reversible, abc.Container], ("{}", "tuple({})")),
    **dict.fromkeys([set, abc.Set, abc.MutableSet], ("set({})",)),
    tuple: ["tuple({})"],
    frozenset: ["frozenset({})"],
    collections.deque: [reference("collections", "deque") + "({})"],
    collections.Counter: [reference("collections", "Counter") + "({})"],
    abc.Iterable: ["{}", "{}", "tuple({})", *_ITERATORS],
    abc.Iterator: _ITERATORS,
    abc.Generator: _ITERATORS[1:],
}
_MAPPINGS = (dict, abc.Mapping, abc.MutableMapping, collections.OrderedDict)
# Which of the simplest items a collection has: one, none, two, duplicates, other orders.
_SHAPES = [
    (0,),
    (),
    (0, 1),
    (1, 0),
    (0, 0),
    (2,),
    (3, 3),
    (0, 1, 2),
    (1, 3, 0, 1),
    (3, 5),
    (2, 0),
    (4, 1, 0, 2, 3),
]
_DEPTH, _MOST = 4, 90


class Pools:
    def __init__(self, literals: Literals, instances: Callable[[type, int], list[str]]) -> None:
        """`instances` makes objects of one of the project's classes."""
        self.literals = literals
        self._instances = instances

    def of(self, hint: Any, depth: int = 0) -> list[str]:
        """Empty if nothing is known of the type."""
        origin, parts = typing.get_origin(hint) or hint, typing.get_args(hint)
        if depth > _DEPTH:
            return []
        if hint is None or hint is type(None):
            return ["None"]
        if hint is Any or hint is object:
            return ANYTHING
        if origin is typing.Union or type(hint).__name__ == "UnionType":
            return in_turn(*(self.of(part, depth) for part in parts))
        if origin is typing.Literal:
            return [self._literal(part) for part in parts]
        if isinstance(hint, typing.TypeVar):
            allowed = hint.__constraints__ or [hint.__bound__ or int]
            return in_turn(*(self.of(part, depth + 1) for part in allowed))
        if hasattr(hint, "__metadata__"):
            return self.of(hint.__origin__, depth)
        for name in ("__supertype__", "__value__"):  # NewType, and the `type` statement
            if not isinstance(hint, type) and hasattr(hint, name):
                return self.of(getattr(hint, name), depth + 1)
        if not isinstance(origin, type):
            return []
        return self._scalars(origin) or self._composite(origin, parts, depth)[:_MOST]

    def like(self, sources: list[str]) -> list[str]:
        """More values of the types that these examples have."""
        if FUNCTIONS[0] in sources:
            return FUNCTIONS
        hints = []
        for source in sources:
            try:
                hints.append(_type_of(ast.literal_eval(source)))
            except (ValueError, SyntaxError, TypeError):
                continue
        return in_turn(*(self.of(hint) for hint in distinct(hints) if hint))

    def _literal(self, value: Any) -> str:
        kind = type(value)
        is_member = isinstance(value, enum.Enum)
        return f"{reference(kind.__module__, kind.__qualname__)}.{value.name}" if is_member else repr(value)

    def _scalars(self, kind: type) -> list[str]:
        literals = self.literals
        if kind is float:
            return [*map(repr, literals.floats), "float('inf')"]
        if kind in (bytes, bytearray):
            return [repr(kind(text.encode("utf-8", "replace"))) for text in literals.texts]
        values: dict[type, list[Any]] = {bool: [True, False], int: literals.integers, str: literals.texts}
        if kind in values:
            return list(map(repr, values[kind]))
        if issubclass(kind, enum.Enum):
            return [self._literal(member) for member in kind]
        if kind.__module__.startswith("pathlib") or kind.__name__ == "PathLike":
            return [f"{reference('pathlib', 'Path')}({text!r})" for text in Literals([], ["path"]).texts[:40]]
        name = _ALIKE.get(kind.__name__, kind.__name__)
        return _STANDARD.get(name, []) if kind.__module__ in _STANDARD_MODULES else []

    def _composite(self, kind: type, parts: tuple[Any, ...], depth: int) -> list[str]:
        parts = tuple(part for part in parts if part != ())
        if kind is abc.Callable:  # type: ignore[comparison-overlap]
            results = self.of(parts[-1], depth + 1) if parts and parts[-1] is not Any else []
            constant = [f"lambda *args, **named: {result}" for result in results[:4]]
            by_argument = ["lambda *args: len(repr(args)) % 2 == 0"] if parts and parts[-1] is bool else []
            return constant + by_argument or FUNCTIONS
        if kind is type:
            return [reference(p.__module__, p.__qualname__) for p in parts if isinstance(p, type)] or ["int"]
        if kind is tuple and parts and parts[-1] is not ...:
            return [collection(tuple, row) for row in rows([self.of(part, depth + 1) for part in parts])]
        if kind in _MAPPINGS:
            keys, values = (self.of(part, depth + 1) for part in (parts if len(parts) == 2 else (str, int)))
            texts = [_dict(zip(keys, items)) for items in _lists(values)]
            texts = in_turn(texts, [_dict(zip(items, values * 5)) for items in _lists(keys)])
            is_ordered = kind is collections.OrderedDict
            return [f"{reference('collections', 'OrderedDict')}({t})" for t in texts] if is_ordered else texts
        if kind in _FORMS:
            lists = [
                collection(list, items) for items in _lists(self.of(parts[0] if parts else int, depth + 1))
            ]
            forms = _FORMS[kind]
            return in_turn(
                [forms[0].format(t) for t in lists], [f.format(t) for t in lists[:9] for f in forms[1:]]
            )
        return self._instances(kind, depth + 1)


def rows(pools: list[list[str]], most: int = 40) -> list[list[str]]:
    """One value of each pool: the simplest, then each varied alone, in turn with all varied together."""
    if not all(pools):
        return []
    first = [pool[0] for pool in pools]
    alone = [[[*first[:i], value, *first[i + 1 :]] for value in pool[:most]] for i, pool in enumerate(pools)]
    together = [[pool[(step + i) % len(pool)] for i, pool in enumerate(pools)] for step in range(most)]
    return in_turn([first], *alone, together)[:most]


def _lists(items: list[str]) -> list[list[str]]:
    if not items:
        return [[]]
    shaped = [[items[index % len(items)] for index in shape] for shape in _SHAPES]
    runs = [items[start : start + size] for start in range(3, min(len(items), 40)) for size in (1, 3)]
    return distinct(shaped + runs)


def _dict(pairs: Any) -> str:
    return "{" + ", ".join(f"{key}: {value}" for key, value in dict(pairs).items()) + "}"


def _type_of(value: Any) -> Any:
    """None where the example leaves the type open, or where its parts have several types."""
    kind = type(value)
    if kind in (bool, int, float, str, bytes):
        return kind
    if kind is tuple and value:
        parts = tuple(map(_type_of, value))
        return typing.Tuple[parts] if all(parts) else None
    groups = [list(value), list(value.values())] if kind is dict else [value] if kind in (list, set) else []
    types = [distinct(map(_type_of, group)) for group in groups]
    if not types or any(len(each) != 1 or each[0] is None for each in types):
        return None
    generic = getattr(typing, kind.__name__.title())
    return generic[tuple(each[0] for each in types)]
