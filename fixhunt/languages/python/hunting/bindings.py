"""Giving a name that an example leaves undefined a plain value, by how the example uses it."""

import ast
import builtins
from functools import cache
from importlib import import_module
from random import Random

from fixhunt.languages.python.hunting.source import FUNCTIONS, PythonProgram
from fixhunt.languages.python.hunting.values import PLAIN, attributes, is_module

_HOMES = (
    "typing",
    "collections",
    "pathlib",
    "decimal",
    "fractions",
    "dataclasses",
    "enum",
    "abc",
    "functools",
    "itertools",
)
# Stands in for a package that isn't installed.
_ANYTHING = """\
class Anything:
    __path__ = ()
    __getattr__ = __getitem__ = __call__ = __or__ = __eq__ = lambda self, *a, **k: self
    __mro_entries__ = __iter__ = lambda self, *a: iter(()) if not a else ()
    __repr__ = lambda self: "anything"
import sys"""


def free_names(source: PythonProgram) -> list[str]:
    nodes = list(source.parents)
    bound = {node.id for node in nodes if isinstance(node, ast.Name) and not isinstance(node.ctx, ast.Load)}
    bound |= {node.arg for node in nodes if isinstance(node, ast.arg)}
    bound |= {(node.asname or node.name).split(".")[0] for node in nodes if isinstance(node, ast.alias)}
    bound |= {getattr(node, "name", "") for node in nodes if not isinstance(node, ast.alias)}
    names = sorted(
        (node for node in nodes if isinstance(node, ast.Name)), key=lambda n: (n.lineno, n.col_offset)
    )
    first: dict[str, ast.Name] = {}
    for node in names:
        first.setdefault(node.id, node)
    # `x += 1` and `x = x + 1` need an x too.
    bound -= {name for name, node in first.items() if _needs_a_value(source, node)}
    return [
        name for name in first if name not in bound and not hasattr(builtins, name) and name != "__file__"
    ]


def _needs_a_value(source: PythonProgram, first: ast.Name) -> bool:
    ancestors = list(source.ancestors(first))
    if any(
        isinstance(node, (*FUNCTIONS, ast.Lambda, ast.ListComp, ast.SetComp, ast.DictComp, ast.GeneratorExp))
        for node in ancestors
    ):
        return False
    if any(
        getattr(node, "name", None) == first.id or getattr(node, "asname", None) == first.id
        for node in source.parents
    ):
        return False
    statement = next(node for node in ancestors if isinstance(node, ast.stmt))
    reads = (n for n in ast.walk(getattr(statement, "value", None) or first) if isinstance(n, ast.Name))
    return isinstance(statement, ast.AugAssign | ast.Delete) or any(
        n.id == first.id and isinstance(n.ctx, ast.Load) for n in reads
    )


def definition(source: PythonProgram, name: str, rng: Random, usual: str) -> str:
    uses = [source.parents[node] for node in source.parents if isinstance(node, ast.Name) and node.id == name]
    if (
        is_module(name)
        and all(isinstance(use, ast.Attribute) for use in uses)
        and name not in ("string", "array", "code")
    ):
        return f"import {name}"
    if home := _home(name):
        return f"from {home} import {name}"
    if any(
        isinstance(use, (*FUNCTIONS, ast.ClassDef)) and name in map(ast.unparse, use.decorator_list)
        for use in uses
    ):
        return f"def {name}(decorated):\n    return decorated"
    if name.endswith(("Error", "Exception")) or any(
        isinstance(use, ast.Raise | ast.ExceptHandler) for use in uses
    ):
        return f"class {name}(Exception): pass"
    calls = [use for use in uses if isinstance(use, ast.Call) and ast.unparse(use.func) == name]
    if name[0].isupper() and not name.isupper() and not calls:
        return f"class {name}: pass"
    if calls:
        waits = any(isinstance(source.parents[call], ast.Await) for call in calls)
        result = _value([source.parents[call] for call in calls], set(map(ast.unparse, calls)), rng, usual)
        return f"{'async ' * waits}def {name}(*args, **kwargs):\n    print(args, kwargs)\n    return {result}"
    return f"{name} = {_value(uses, {name}, rng, usual)}"


def argument(source: PythonProgram, function: ast.AST, name: str, rng: Random, usual: str) -> str:
    uses = [
        source.parents[node] for node in ast.walk(function) if isinstance(node, ast.Name) and node.id == name
    ]
    called = any(isinstance(use, ast.Call) and ast.unparse(use.func) == name for use in uses)
    return "str" if called else _value(uses, {name}, rng, usual)


def _value(uses: list[ast.AST], spelled: set[str], rng: Random, usual: str) -> str:
    """`usual` is what most names get in this variant, since operands tend to be of one type."""
    needs: set[str] = set()
    for use in uses:
        match use:
            case ast.Attribute(attr=attribute):
                needs.add(attribute)
            case ast.Subscript(value=value, ctx=context) if ast.unparse(value) in spelled:
                needs.add("__getitem__" if isinstance(context, ast.Load) else "__setitem__")
            case ast.For(iter=value) | ast.comprehension(iter=value) | ast.Starred(value=value) if (
                ast.unparse(value) in spelled
            ):
                needs.add("__iter__")
            case ast.Compare(ops=[ast.In() | ast.NotIn()], comparators=[value]) if (
                ast.unparse(value) in spelled
            ):
                needs.add("__contains__")
            case ast.withitem():
                return "contextlib.nullcontext(1)"
            case ast.Subscript() | ast.Slice():
                usual = rng.choice(["1", '"a"'])
    fitting = [value for value in PLAIN if needs <= attributes(value)]
    if not fitting:
        called = {use.attr for use in uses if isinstance(use, ast.Attribute)}
        fields = (f"{name}={rng.choice([usual, 'str'])}" for name in sorted(called))
        return f"types.SimpleNamespace({', '.join(fields)})"
    return usual if usual in fitting and rng.random() < 0.75 else rng.choice(fitting[:8])


@cache
def _home(name: str) -> str | None:
    if len(name) < 3 or name in ("count", "product", "field", "cache", "repeat", "auto"):
        return None
    return next((home for home in _HOMES if name in getattr(import_module(home), "__all__", ())), None)


def stand_ins(source: PythonProgram) -> str:
    """For imports from outside the standard library."""
    modules = {
        alias.name for node in source.statements if isinstance(node, ast.Import) for alias in node.names
    }
    modules |= {node.module for node in source.statements if isinstance(node, ast.ImportFrom) and node.module}
    missing = [module.split(".") for module in sorted(modules) if not is_module(module.split(".")[0])]
    names = dict.fromkeys(".".join(parts[: depth + 1]) for parts in missing for depth in range(len(parts)))
    return "\n".join([_ANYTHING, *(f'sys.modules["{name}"] = Anything()' for name in names)]) if names else ""
