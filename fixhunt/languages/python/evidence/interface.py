"""The cases of `interface` for one module: small programs that each show one thing that it offers."""

import ast
import re
from collections.abc import Collection, Iterator, Sequence
from typing import TypedDict

from fixhunt.languages.python.evidence.modules import (
    Definition,
    Module,
    Modules,
    bound_names,
    dotted,
    is_private,
)
from fixhunt.languages.python.evidence.readers import Reading
from fixhunt.languages.python.evidence.removals import Removals
from fixhunt.languages.python.evidence.targets import Altered
from fixhunt.languages.python.marks import FUNCTIONS, blocks_of

# These have no behavior, or are compared in a way of their own.
_NOT_SHOWN = re.compile(r"__(?!version__|match_args__)\w+__|_")
_MEMBERS = 'show([(each.name, each.value, str(each), f"{{each}}") for each in {}])'
_BASES = (
    'bases = [each for each in {}.__mro__ if each.__module__ not in ("abc", "typing", "enum")]\n'
    'show([each.__name__ for each in bases if each.__name__[0] != "_"])'
)


class PlannedCase(TypedDict):
    code: str
    marks: list[int]
    doubt: str


class Interface:
    def __init__(
        self,
        modules: Modules,
        module: Module,
        altered: Sequence[Altered],
        removals: Removals,
        resolves_hints: bool,
    ) -> None:
        self._removals = removals
        self._modules, self._module, self._altered = modules, module, altered
        self._resolves_hints = resolves_hints
        self._taken = modules.taken.get(module.file, set())
        self._marks: dict[str, set[int]] = {}  # by each name that a fix binds differently
        for each in altered:
            for name in each.names:
                self._marks.setdefault(name, set()).update(each.marks.get(module.file, ()))

    def cases(self) -> list[PlannedCase]:
        tree = self._modules.tree(self._module.file)
        found = [each for each in (*self._in_block(tree.body, ""), *self._docstrings()) if each["code"]]
        return list({case["code"]: case for case in found}.values())

    def _in_block(self, block: Sequence[ast.stmt], prefix: str) -> Iterator[PlannedCase]:
        for statement in block:
            if isinstance(statement, Definition):
                yield from self._definition(statement, prefix + statement.name)
            elif isinstance(statement, ast.Import | ast.ImportFrom):
                yield from () if prefix else self._imports(statement)
            for name in (
                ()
                if isinstance(statement, Definition | ast.Import | ast.ImportFrom)
                else bound_names(statement)
            ):
                yield from self._variable(prefix + name)
            for inner in () if isinstance(statement, Definition) else blocks_of(statement):
                yield from self._in_block(inner, prefix)

    def _imports(self, statement: ast.Import | ast.ImportFrom) -> Iterator[PlannedCase]:
        """An imported name counts if others take it from here, or if a package passes it on."""
        is_from_project = isinstance(statement, ast.ImportFrom) and (
            statement.level > 0 or statement.module in self._modules.by_name
        )
        is_passed_on = is_from_project and self._module.file.endswith("__init__.py")
        for name, alias in zip(bound_names(statement), statement.names, strict=True):
            if name == "*":
                yield from (self._case(each, "") for each in sorted(self._taken))
            elif name in self._taken or alias.asname == alias.name or (is_passed_on and not is_private(name)):
                yield self._case(name, "")

    def _variable(self, name: str) -> Iterator[PlannedCase]:
        if name == "__all__":
            yield self._case(name, "show(sorted({}))")
            yield PlannedCase(code=f"from {self._module.name} import *", marks=[], doubt="")
        elif _NOT_SHOWN.fullmatch(name.rpartition(".")[2]):
            return
        elif not is_private(name):
            yield self._case(name, "show({})")
        elif name in self._taken or name.rpartition(".")[2] in self._modules.mentioning:
            yield self._case(name, "show({})", f"code outside the module reads `{name}`")

    def _definition(self, node: Definition, name: str) -> Iterator[PlannedCase]:
        is_public = not is_private(name)
        is_changed = name in self._marks
        if name in self._taken or (is_public and is_changed):
            yield self._case(name, "{}" if "." in name else "")
        if is_public or self._resolves_hints:
            is_property = any(dotted(each).endswith("property") for each in node.decorator_list)
            if _has_annotations(node):
                yield self._case(name, "import typing\ntyping.get_type_hints({}%s)" % (".fget" * is_property))
        if isinstance(node, FUNCTIONS):
            yield from self._defaults(node, name) if is_public and is_changed else ()
            return
        if is_public and is_changed:
            yield self._case(name, _BASES)
            yield self._case(name, "show({}.model_json_schema())")
            yield self._case(name, "import inspect\nshow(list(inspect.signature({}).parameters))")
        if is_public and any(dotted(base).endswith(("Enum", "Flag")) for base in node.bases):
            yield self._case(name, _MEMBERS)
        yield from self._in_block(node.body, name + ".")

    def _defaults(self, node: ast.FunctionDef | ast.AsyncFunctionDef, name: str) -> Iterator[PlannedCase]:
        """A list or a call as a default may give way to None, and the calls then tell if that matters."""
        given = node.args
        pairs = [
            *zip(reversed([*given.posonlyargs, *given.args]), reversed(given.defaults), strict=False),
            *zip(given.kwonlyargs, given.kw_defaults, strict=True),
        ]
        for parameter, default in pairs:
            if isinstance(default, ast.Constant | ast.UnaryOp | ast.Name | ast.Attribute):
                shown = f"show(inspect.signature({{}}).parameters[{parameter.arg!r}].default)"
                yield self._case(name, f"import inspect\n{shown}")

    def _docstrings(self) -> Iterator[PlannedCase]:
        for altered in self._altered:
            for name, reading in altered.docstrings.items():
                # Whatever shows a docstring lays it out anew.
                case = self._case(
                    name or "__doc__", 'show(" ".join({}%s.split()))' % (".__doc__" * bool(name))
                )
                case["marks"] = sorted(altered.marks.get(self._module.file, ()))
                case["doubt"] = "" if reading is Reading.YES else "something reads its docstring"
                yield case

    def _case(self, name: str, template: str, doubt: str = "") -> PlannedCase:
        is_passed_on = self._module.file.endswith("__init__.py") and "." not in name and not is_private(name)
        if self._removals.has(self._module.file, name) and not is_passed_on:
            return PlannedCase(code="", marks=[], doubt="")
        code = f"from {self._module.name} import {name.partition('.')[0]}\n{template.format(name)}"
        return PlannedCase(code=code.strip(), marks=sorted(self._marks.get(name, ())), doubt=doubt)


def _has_annotations(node: Definition) -> bool:
    if isinstance(node, ast.ClassDef):
        return any(isinstance(statement, ast.AnnAssign) for statement in node.body)
    return bool(node.returns) or any(getattr(each, "annotation", None) for each in ast.walk(node.args))


def importers(modules: Modules, files: Collection[str]) -> set[str]:
    """The project's own modules that import any of these."""
    found = {importer for file in files for importer in modules.importers.get(file, ())}
    return found & {module.file for module in modules.product}
