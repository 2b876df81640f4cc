"""A witness as a program that needs nothing of the project."""

import ast
from collections.abc import Collection
from functools import lru_cache

from fixhunt.languages.language import Read
from fixhunt.languages.one_file import Statement, heredoc_lines, one_file, without_owners
from fixhunt.languages.python.evidence.modules import Module, Modules, bound_names
from fixhunt.languages.python.syntax import parse_or_raise


def standalone(witness: str, files: Collection[str], read: Read) -> str:
    """The witness, after what it needs of the project's modules. It may well not run."""
    lines = [line for line in heredoc_lines(witness) if "sys.path[:0]" not in line]
    joiner = _Joiner(_modules(frozenset(files), read), read)
    own = joiner.statements_of(Module("witness.py"), "\n".join(lines))
    return one_file(joiner.statements, "\n".join(each.text for each in own))


@lru_cache(maxsize=1)
def _modules(files: frozenset[str], read: Read) -> Modules:
    """It parses the whole project, so a project's witnesses share it."""
    return Modules(files, read, ())


class _Joiner:
    """Collects the statements of the project's modules, in the order in which imports run them."""

    def __init__(self, modules: Modules, read: Read) -> None:
        self._modules = modules
        self._read = read
        self._added: set[str] = set()
        self.statements: list[Statement] = []

    def statements_of(self, module: Module, source: str) -> list[Statement]:
        """Less its imports of the project's modules, which are collected in their place."""
        try:
            tree = parse_or_raise(source)
        except (SyntaxError, ValueError):
            return []
        lines, owners, found = source.split("\n"), list[str](), []
        for node in tree.body:
            if isinstance(node, ast.Import | ast.ImportFrom):
                found += [
                    each for alias in node.names for each in self._imported(module, node, alias, owners)
                ]
            elif not _is_for_readers(node):
                first = min(each.lineno for each in (node, *getattr(node, "decorator_list", ())))
                text = without_owners("\n".join(lines[first - 1 : node.end_lineno]), owners)
                found.append(Statement(text, _binds(node)))
        return found

    def _imported(
        self, module: Module, node: ast.Import | ast.ImportFrom, alias: ast.alias, owners: list[str]
    ) -> list[Statement]:
        """What takes the place of one imported name. `owners` gets the names that stand for a module."""
        is_from = isinstance(node, ast.ImportFrom)
        source = ""
        if isinstance(node, ast.ImportFrom):
            source = self._modules.absolute(module, node.level, node.module or "")
        if self._add(f"{source}.{alias.name}" if is_from else alias.name):
            owners.append(alias.asname or alias.name)
            return []
        if is_from and self._add(source):
            renaming = Statement(f"{alias.asname} = {alias.name}", frozenset([alias.asname or ""]))
            return [renaming] if alias.asname not in (None, alias.name) else []
        if source == "__future__":
            return []  # it would have to come first
        alone = ast.ImportFrom(source, [alias], 0) if is_from else ast.Import([alias])
        return [Statement(ast.unparse(alone), frozenset(bound_names(alone)))]

    def _add(self, name: str) -> bool:
        """False if the project has no such module."""
        module = self._modules.by_name.get(name)
        if module and name not in self._added:
            self._added.add(name)
            source = (self._read(module.file) or b"").decode("utf-8-sig", "replace").replace("\r\n", "\n")
            own = self.statements_of(module, source)
            self.statements += own
        return module is not None


def _is_for_readers(node: ast.stmt) -> bool:
    """A docstring, or a block that no import runs."""
    if isinstance(node, ast.If):
        return ast.unparse(node.test).startswith("__name__ ==")
    return isinstance(node, ast.Expr) and isinstance(node.value, ast.Constant)


def _binds(node: ast.stmt) -> frozenset[str]:
    is_block = isinstance(node, ast.If | ast.Try | ast.With | ast.For)
    return frozenset(name for each in (ast.walk(node) if is_block else [node]) for name in bound_names(each))
