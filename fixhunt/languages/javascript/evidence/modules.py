"""The project's modules: what each imports, which import it, and what can load it."""

import posixpath
import re
from collections.abc import Collection, Iterator
from dataclasses import dataclass
from functools import cached_property

from tree_sitter import Node

from fixhunt.languages.javascript.evidence import nodes
from fixhunt.languages.javascript.evidence.functions import Function, functions_of
from fixhunt.languages.javascript.manifest import PackageJson
from fixhunt.languages.javascript.syntax import GRAMMARS, code_in, grammar_for
from fixhunt.languages.language import Read
from fixhunt.languages.test_files import is_test_file

_IMPORTED = re.compile(rb"""\b(?:from|import|require)[\s(]*["'`]([^"'`\n]+)["'`]""")
_COMPILERS = ["tsx", "esbuild", "typescript", "vite", "babel"]
_LARGEST_FILE = 2_000_000  # past this it is a bundle


@dataclass(frozen=True, eq=False)
class Module:
    file: str
    source: bytes
    root: Node

    @cached_property
    def functions(self) -> dict[int, Function]:
        return functions_of(self.file, self.root)

    @cached_property
    def contents(self) -> list[Node]:
        return list(nodes.walk(self.root))

    @cached_property
    def uses(self) -> dict[str, list[Node]]:
        """By name, each place where it is written."""
        found: dict[str, list[Node]] = {}
        for node in self.contents:
            if node.type.endswith("identifier"):
                found.setdefault(nodes.text(node), []).append(node)
        return found

    @cached_property
    def is_es_module(self) -> bool:
        kinds = {statement.type for statement in code_in(self.root)}
        return self.file.endswith(".mjs") or not kinds.isdisjoint(("import_statement", "export_statement"))

    @cached_property
    def has_state(self) -> bool:
        """Whether one call can leave something behind for the next."""
        outermost = (function for function in self.functions.values() if not function.parent)
        return any(function.written - {"this"} for function in outermost) or any(
            node.type == "new_expression" and nodes.text(nodes.field(node, "constructor")) in self.own_classes
            for node in nodes.walk(self.root, into_functions=False)
        )

    @cached_property
    def own_classes(self) -> set[str]:
        return {nodes.text(nodes.field(node, "name")) for node in self.contents if node.type in nodes.CLASSES}

    @property
    def needs_compiler(self) -> bool:
        return not self.file.endswith("js")

    @property
    def loaders(self) -> list[str]:
        """The names in hooks/evidence/witness.json, in the order in which they are tried."""
        if self.needs_compiler or self.is_es_module:
            return ["import", *_COMPILERS]
        return ["require", "import"]

    def function_around(self, node: Node) -> Function | None:
        found = (self.functions.get(each.id) for each in (node, *nodes.ancestors(node)))
        return next(filter(None, found), None)


def parse(file: str, source: bytes | None) -> Module | None:
    grammar = grammar_for(file)
    root = grammar.parse(source) if grammar and source is not None else None
    return Module(file, source, root) if root and source is not None else None


class Modules:
    """Parses a file only when it is asked for."""

    def __init__(self, files: Collection[str], read: Read) -> None:
        self.files = {file for file in files if grammar_for(file) and "node_modules/" not in file}
        self.read = read
        self._parsed: dict[str, Module | None] = {}

    def get(self, file: str) -> Module | None:
        if file not in self._parsed:
            self._parsed[file] = parse(file, self.read(file))
        return self._parsed[file]

    def parsed(self, files: Collection[str]) -> list[Module]:
        return [module for module in map(self.get, sorted(files)) if module]

    @cached_property
    def imports(self) -> dict[str, list[str]]:
        """By file, the project's files that it imports, in its own order."""
        found = {}
        for file in sorted(self.files):
            source = self.read(file) or b""
            names = _IMPORTED.findall(source) if len(source) < _LARGEST_FILE else []
            resolved = (self.resolve(name.decode("utf-8", "replace"), file) for name in names)
            found[file] = [each for each in dict.fromkeys(resolved) if each and each != file]
        return found

    def importers(self, file: str) -> list[str]:
        return self._importers.get(file, [])

    def product_importers(self, file: str) -> list[str]:
        return [each for each in self.importers(file) if not is_test_file(each)]

    def dependencies(self, file: str) -> list[str]:
        """What it imports, directly or not. Each file comes before those that it was reached through."""
        found = [file]
        for each in found:
            found += [imported for imported in self.imports.get(each, ()) if imported not in found]
        return found[:0:-1]

    @cached_property
    def manifest(self) -> PackageJson:
        return PackageJson.parse((self.read("package.json") or b"").decode("utf-8-sig", "replace"))

    @cached_property
    def _importers(self) -> dict[str, list[str]]:
        found: dict[str, list[str]] = {}
        for file, imported in self.imports.items():
            for each in imported:
                found.setdefault(each, []).append(file)
        return found

    def resolve(self, name: str, importer: str) -> str:
        if name.startswith("."):
            path = posixpath.normpath(posixpath.join(posixpath.dirname(importer), name))
        elif name.startswith(("@/", "~/")):
            path = f"src/{name[2:]}"
        elif name == self.manifest.name:
            path = "."
        else:
            return ""
        return next((each for each in _spellings(path) if each in self.files), "")


def _spellings(path: str) -> Iterator[str]:
    """TypeScript names a source by the file that it is compiled to."""
    yield path
    for stem in (re.sub(r"\.[cm]?jsx?$", "", path), f"{path}/index", f"{path}/src/index"):
        yield from (posixpath.normpath(stem + suffix) for suffix in (*GRAMMARS, ".d.ts"))
