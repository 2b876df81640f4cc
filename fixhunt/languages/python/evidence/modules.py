"""An index of the project's source: its modules, what they import, and which function mentions which."""

import ast
import re
from collections.abc import Collection, Iterator
from dataclasses import dataclass, field
from pathlib import PurePosixPath

from fixhunt.languages.language import Read
from fixhunt.languages.python.marks import FUNCTIONS, blocks_of
from fixhunt.languages.python.syntax import parse
from fixhunt.languages.test_files import is_test_file

Definition = ast.FunctionDef | ast.AsyncFunctionDef | ast.ClassDef
LOCALS = ".<locals>."
_SOURCE_FOLDERS = ("src", "lib", "python")
_LEFT_OUT = re.compile(r"^(?:build|dist)/|(?:^|/)\.")


@dataclass(frozen=True, slots=True)
class Function:
    file: str
    qualified_name: str
    mentions: frozenset[str]  # names and attributes

    @property
    def subject(self) -> str:
        return f"{self.file}::{self.qualified_name}"

    @property
    def name(self) -> str:
        """What a caller mentions: for a constructor, that is the class."""
        *outer, name = self.qualified_name.split(".")
        return outer[-1] if outer and name in ("__init__", "__new__", "__post_init__") else name


@dataclass(slots=True)
class Module:
    file: str
    root: str = ""  # the folder from which it is imported
    name: str = ""
    imports: set[tuple[int, str, str]] = field(default_factory=set)  # dots, module and name, as written
    mentions: set[str] = field(default_factory=set)
    functions: list[Function] = field(default_factory=list)

    @property
    def is_importable(self) -> bool:
        parts = self.name.split(".")
        return all(part.isidentifier() for part in parts) and parts[-1] != "__main__"


def is_private(qualified_name: str) -> bool:
    return any(re.fullmatch(r"_(?!_.*__$).*|<locals>", part) for part in qualified_name.split("."))


def definitions(block: list[ast.stmt], prefix: str = "") -> Iterator[tuple[str, Definition]]:
    """Every function and class, with the name that Python gives it."""
    for statement in block:
        if isinstance(statement, Definition):
            name = prefix + statement.name
            yield name, statement
            yield from definitions(
                statement.body, name + (LOCALS if isinstance(statement, FUNCTIONS) else ".")
            )
        else:
            for inner in blocks_of(statement):
                yield from definitions(inner, prefix)


def bound_names(statement: ast.AST | None) -> Iterator[str]:
    match statement:
        case ast.FunctionDef(name=name) | ast.AsyncFunctionDef(name=name) | ast.ClassDef(name=name):
            yield name
        case ast.Import(names=aliases) | ast.ImportFrom(names=aliases):
            yield from ((alias.asname or alias.name).partition(".")[0] for alias in aliases)
        case ast.Assign() | ast.AnnAssign() | ast.AugAssign():
            for target in getattr(statement, "targets", None) or [getattr(statement, "target", statement)]:
                yield from (node.id for node in ast.walk(target) if isinstance(node, ast.Name))


def mentioned(node: ast.AST) -> frozenset[str]:
    named = (each for each in ast.walk(node) if isinstance(each, ast.Name | ast.Attribute))
    return frozenset(each.id if isinstance(each, ast.Name) else each.attr for each in named)


def dotted(node: ast.AST | None) -> str:
    """The name in `a.b`, `a.b(c)` or `a.b[c]`."""
    match node:
        case ast.Name(id=name):
            return name
        case ast.Attribute(value=value, attr=name):
            return f"{dotted(value)}.{name}"
        case ast.Call(func=inner) | ast.Subscript(value=inner):
            return dotted(inner)
    return ""


class Modules:
    def __init__(self, files: Collection[str], read: Read, fixed: Collection[str]) -> None:
        self._read = read
        self._files = set(files)
        wanted = (file for file in sorted(files) if file in fixed or not _LEFT_OUT.search(file))
        self.by_file = {file: Module(file) for file in wanted if file.endswith(".py")}
        for module in self.by_file.values():
            self._outline(module)
        written = {name for each in self.by_file.values() for dots, name, _ in each.imports if not dots}
        written |= {f"{m}.{n}" for each in self.by_file.values() for dots, m, n in each.imports if not dots}
        for module in self.by_file.values():
            module.root, module.name = self._place(module, written)
        self.product = [module for module in self.by_file.values() if not is_test_file(module.file)]
        self.by_name = {module.name: module for module in self.product}
        self.functions = {each.subject: each for module in self.product for each in module.functions}
        self.mentioning: dict[str, list[Function]] = {}
        for function in self.functions.values():
            for name in function.mentions:
                self.mentioning.setdefault(name, []).append(function)
        self.importers: dict[str, set[str]] = {}  # files, by the file that they import
        self.taken: dict[str, set[str]] = {}  # names that other files take from this one
        for module in self.by_file.values():
            self._link(module)

    def tree(self, file: str) -> ast.Module:
        """Parsed anew, since a large project's trees would fill the memory."""
        return parse(self._read(file) or b"") or ast.Module([], [])

    def absolute(self, module: Module, dots: int, name: str) -> str:
        package = module.name.split(".") + (["__init__"] if module.file.endswith("__init__.py") else [])
        return ".".join(filter(None, [*(package[:-dots] if dots else ()), name]))

    def _outline(self, module: Module) -> None:
        tree = self.tree(module.file)
        for node in ast.walk(tree):
            if isinstance(node, ast.Name):
                module.mentions.add(node.id)
            elif isinstance(node, ast.Attribute):
                module.mentions.add(node.attr)
                if isinstance(node.value, ast.Name | ast.Attribute):
                    module.mentions.add(".".join(dotted(node).split(".")[-2:]))
            elif isinstance(node, ast.Import | ast.ImportFrom):
                for alias in node.names:
                    if isinstance(node, ast.Import):
                        module.imports.add((0, alias.name, ""))
                    else:
                        module.imports.add((node.level, node.module or "", alias.name))
                    if alias.asname:
                        module.mentions.add(f"{alias.name.rpartition('.')[2]} as {alias.asname}")
        if not is_test_file(module.file):
            for name, node in definitions(tree.body):
                if isinstance(node, FUNCTIONS):
                    module.functions.append(Function(module.file, name, mentioned(node)))

    def _place(self, module: Module, written: Collection[str]) -> tuple[str, str]:
        """A folder without __init__.py is the root, unless imports show that it is a namespace package."""
        path = PurePosixPath(module.file.removesuffix(".py").removesuffix("/__init__"))
        roots = [folder for folder in path.parents if str(folder / "__init__.py") not in self._files]
        roots = roots or [PurePosixPath()]
        names = {root: ".".join(path.relative_to(root).parts) for root in roots}
        is_relative = any(dots for dots, _, _ in module.imports) and not module.file.endswith("__init__.py")
        likely = [root for root in reversed(roots) if names[root] in written]
        likely += [root for root in roots if root.name in _SOURCE_FOLDERS]
        likely += [root for root in roots if "." in names[root] or not is_relative]
        root = (likely or roots)[0]
        return str(root), names[root]

    def _link(self, importer: Module) -> None:
        attributes: dict[str, set[str]] = {}
        aliases: dict[str, set[str]] = {}
        for mention in importer.mentions:
            owner, dot, name = mention.partition(".")
            if dot:
                attributes.setdefault(owner, set()).add(name)
            elif " as " in mention:
                aliases.setdefault(mention.partition(" ")[0], set()).add(mention.rpartition(" ")[2])
        for dots, written, name in importer.imports:
            source = self.absolute(importer, dots, written)
            submodule = self.by_name.get(f"{source}.{name}")
            module = submodule or self.by_name.get(source)
            if module is None or module is importer:
                continue
            self.importers.setdefault(module.file, set()).add(importer.file)
            taken = self.taken.setdefault(module.file, set())
            if name == "*":
                taken.update(each for each in importer.mentions if each.isidentifier() and each[0] != "_")
            elif name and not submodule:
                taken.add(name)
            else:
                last = module.name.rpartition(".")[2]
                for alias in (last, *aliases.get(last, ())):
                    taken.update(attributes.get(alias, ()))
