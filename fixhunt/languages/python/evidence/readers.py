"""Which annotations and docstrings something reads while the program runs. Those count as code."""

import ast
import builtins
import doctest
import re
from collections.abc import Sequence
from enum import Enum, auto

from fixhunt.languages.python.evidence.modules import Definition, Module, Modules, dotted
from fixhunt.languages.python.marks import FUNCTIONS

HINT_READERS = frozenset(
    {"get_type_hints", "get_annotations", "__annotations__", "annotation", "return_annotation"}
)
DOC_READERS = frozenset({"__doc__", "getdoc"})
# Decorators and base classes that are known to look at neither.
_BLIND_DECORATOR = re.compile(
    r"(?:.*\.)?(?:(?:abstract|class|static)method|(?:cached_|abstract)?property|[gs]etter|deleter|overload"
    r"|override|final|wraps|(?:lru_)?cache|(?:async)?contextmanager|total_ordering|runtime_checkable|unique"
    r"|deprecated|no_type_check|fixture|skip\w*|expectedFailure|parametrize)"
    r"|(?:.*\.)?(?:mark|patch)(?:\..*)?"
)
_BLIND_BASE = re.compile(
    r"(?:.*\.)?(?:object|ABC|Generic|Protocol|\w*(?:Error|Exception|Warning|Enum|TestCase))"
)
_SHOWS_DOCSTRING = re.compile(r"(?:.*\.)?(?:command|group|callback|tool)|.*\.(?:get|post|put|delete)")
_HAS_FIELDS = re.compile(r"(?:.*\.)?(?:dataclass|define|frozen|mutable|s|attrs)")


class Reading(Enum):
    NO = auto()
    MAYBE = auto()
    YES = auto()


class Readers:
    """Answers for one file."""

    def __init__(self, modules: Modules, module: Module, tree: ast.Module) -> None:
        self.is_lazy = (0, "__future__", "annotations") in module.imports
        self._modules = modules
        self._classes = {node.name: node for node in tree.body if isinstance(node, ast.ClassDef)}
        self._mentions = module.mentions
        users = [modules.by_file[file] for file in modules.importers.get(module.file, ())]
        self._nearby = [module, *(user for user in users if user.functions)]
        self.resolves_hints = any(each.mentions & HINT_READERS for each in self._nearby)
        self._docs_read = _docstrings_read(tree)

    def annotation(self, owner: ast.stmt | None) -> bool:
        """Whether something reads the annotations of this function or class, or else of the module."""
        if self.resolves_hints:
            return True
        if isinstance(owner, FUNCTIONS):
            # Frameworks that call a function by its annotations also take it as an argument.
            is_handed_over = bool(self._mentions & {"Depends", "typer.run", "add_api_route", "Fire"})
            return is_handed_over or bool(_unknown_decorators(owner))
        return isinstance(owner, ast.ClassDef) and self._has_fields(owner, depth=0)

    def _has_fields(self, node: ast.ClassDef, depth: int) -> bool:
        if _unknown_decorators(node) or node.keywords:
            return True
        for name in map(dotted, node.bases):
            if name in self._classes and depth < len(self._classes):
                if self._has_fields(self._classes[name], depth + 1):
                    return True
            elif not _BLIND_BASE.fullmatch(name) and not hasattr(builtins, name):
                return True
        return False

    def docstring(self, owner: Definition | None) -> Reading:
        """Whether something shows the docstring of this function or class, or else of the module."""
        if owner is None:
            return Reading.YES if "" in self._docs_read else Reading.NO
        decorators = [name for name in _unknown_decorators(owner) if not _HAS_FIELDS.fullmatch(name)]
        if any(map(_SHOWS_DOCSTRING.fullmatch, decorators)) or owner.name in self._docs_read:
            return Reading.YES
        if any(f"{owner.name}.__doc__" in each.mentions for each in self._nearby):
            return Reading.YES
        readers = {each.name for name in DOC_READERS for each in self._modules.mentioning.get(name, ())}
        if any(name.rpartition(".")[2] in readers for name in decorators):
            return Reading.MAYBE
        of_own_class = self._docs_read & {"self", "cls", "type", "__class__"}
        of_anything = self._docs_read - of_own_class - {"", *self._classes}
        is_read = of_own_class if isinstance(owner, ast.ClassDef) else of_anything
        return Reading.MAYBE if is_read else Reading.NO


def _unknown_decorators(node: Definition) -> list[str]:
    return [name for name in map(dotted, node.decorator_list) if not _BLIND_DECORATOR.fullmatch(name)]


def _docstrings_read(tree: ast.Module) -> set[str]:
    """The names whose docstring the file reads, other than to copy it. The empty one is the module."""
    found = set()
    pending: list[ast.AST] = [tree]
    while pending:
        match node := pending.pop():
            case ast.Assign(targets=[ast.Attribute(attr="__doc__") | ast.Name(id="__doc__")]):
                continue
            case ast.Name(id="__doc__"):
                found.add("")
            case ast.Attribute(attr="__doc__", value=owner):
                found.add(dotted(owner).rpartition(".")[2] or "?")
            case ast.Call(args=[owner]) if dotted(node).endswith("getdoc"):
                found.add(dotted(owner).rpartition(".")[2] or "?")
        pending += ast.iter_child_nodes(node)
    return found


def examples_in(docstring: ast.AST | None) -> Sequence[tuple[str, str]]:
    """The source and the expected output of each doctest."""
    match docstring:
        case ast.Expr(value=ast.Constant(value=str(text))) if ">>>" in text:
            try:
                return [(each.source, each.want) for each in doctest.DocTestParser().get_examples(text)]
            except ValueError:
                return [(text, "")]
    return []


def cannot_raise(annotation: ast.AST | None) -> bool:
    """Whether it is made of built-in types alone."""
    for node in ast.walk(annotation) if annotation else ():
        match node:
            case ast.Name(id=name) if not isinstance(getattr(builtins, name, None), type):
                return False
            case ast.Subscript(value=value) if not hasattr(getattr(builtins, dotted(value), 0), "__len__"):
                return False
            case ast.Attribute() | ast.Call() | ast.Constant(value=str()):
                return False
    return True
