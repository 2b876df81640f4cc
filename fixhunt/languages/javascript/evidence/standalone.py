"""A witness as a program that needs nothing of the project."""

import re
from collections.abc import Collection
from pathlib import PurePosixPath

from tree_sitter import Node

from fixhunt.languages.javascript.evidence import nodes
from fixhunt.languages.javascript.evidence.modules import Module, Modules
from fixhunt.languages.javascript.syntax import code_in
from fixhunt.languages.language import Read
from fixhunt.languages.one_file import Statement, heredoc_lines, one_file, without_owners

_LOADING = re.compile(r'const m = .*?"\./([^"]+)"')
_HELPER = re.compile(r"const (?:show|showEach|spy) =|let seed =|Date\.now =")
_REQUIRE = re.compile(r"""require\(["']([^"']+)["']\)""")
_EXPORTS = re.compile(r"(?<![\w$.])(?:module\.)?exports\b")


def standalone(witness: str, files: Collection[str], read: Read) -> str:
    """The witness, after what it needs of the project's modules. It may well not run."""
    lines, joiner = heredoc_lines(witness), _Joiner(Modules(files, read))
    start, loading = next(
        ((n, found) for n, line in enumerate(lines) if (found := _LOADING.match(line))), (0, None)
    )
    module = loading and joiner.add(loading[1])
    if not module:
        return ""
    calls = "\n".join(lines[start + 1 :])
    if module.is_es_module:
        calls = without_owners(re.sub(r"\bm\.default\b", _name_for(module), calls), ["m"])
    else:
        calls = re.sub(r"(?<![\w$.])m(?=[.([])", _name_for(module), calls)
    if "await " in calls:
        calls = f"(async () => {{\n{calls}\n}})();"
    program = one_file(joiner.statements, "\n".join([*filter(_HELPER.match, lines[:start]), calls]))
    suffix = PurePosixPath(module.file).suffix if module.needs_compiler else ".mjs"
    is_plain = not module.needs_compiler and not re.search(r"(?m)^import ", program)
    return program if is_plain else f"// === program{suffix}\n{program}"


def _name_for(module: Module) -> str:
    """Of the variable that takes the place of its `module.exports` or its default export."""
    return re.sub(r"\W", "_", PurePosixPath(module.file).stem) + "Exports"


class _Joiner:
    """Collects the statements of the project's modules, in the order in which imports run them."""

    def __init__(self, modules: Modules) -> None:
        self._modules = modules
        self._added: set[str] = set()
        self.statements: list[Statement] = []

    def add(self, file: str) -> Module | None:
        """None if the project has no such module."""
        module = self._modules.get(file) if file else None
        if module and file not in self._added:
            self._added.add(file)
            owners: list[str] = []
            if not module.is_es_module:
                self._keep(f"let {_name_for(module)} = {{}};", _name_for(module))
            for node in code_in(module.root):
                self._take(module, node, owners)
        return module

    def _take(self, module: Module, node: Node, owners: list[str]) -> None:
        source = nodes.field(node, "source")
        imported = source and self.add(self._modules.resolve(nodes.string_value(source), module.file))
        if imported or node.type == "export_statement":
            self._rename(node, imported or module, owners)
            declaration, value = nodes.field(node, "declaration"), nodes.field(node, "value")
            if declaration:
                self._keep(without_owners(nodes.text(declaration), owners), *_binds(declaration))
            if nodes.has_token(node, "default"):
                exported = nodes.text(value or nodes.field(declaration, "name"))
                self._keep(
                    f"const {_name_for(module)} = {without_owners(exported, owners)};", _name_for(module)
                )
            return
        text = without_owners(nodes.text(node), owners)
        if not module.is_es_module:
            text = _REQUIRE.sub(
                lambda call: self._required(module, call), _EXPORTS.sub(_name_for(module), text)
            )
        self._keep(text, *_binds(node))

    def _rename(self, node: Node, other: Module, owners: list[str]) -> None:
        """Bind the names that an import or export gives to what is now in the same file."""
        for each in nodes.walk(node, into_functions=False):
            name, alias = nodes.text(nodes.field(each, "name")), nodes.text(nodes.field(each, "alias"))
            if each.type.endswith("_specifier") and alias:
                name, alias = (_name_for(other) if word == "default" else word for word in (name, alias))
                self._keep(f"const {alias} = {name};", alias)
            elif each.type == "namespace_import":
                owners.append(nodes.text(each.named_children[0]))
            elif each.type == "identifier" and each.parent and each.parent.type == "import_clause":
                self._keep(f"const {nodes.text(each)} = {_name_for(other)};", nodes.text(each))

    def _required(self, module: Module, call: re.Match[str]) -> str:
        other = self.add(self._modules.resolve(call[1], module.file))
        return _name_for(other) if other else call[0]

    def _keep(self, text: str, *binds: str) -> None:
        self.statements.append(Statement(text.replace("\r\n", "\n"), frozenset(binds)))


def _binds(node: Node) -> list[str]:
    if node.type == "import_statement":
        return [nodes.text(each) for each in nodes.walk(node) if each.type == "identifier"]
    declared = [each for each in node.named_children if each.type == "variable_declarator"]
    names = [name for each in declared for name in nodes.bound_names(nodes.field(each, "name"))]
    return names or [*filter(None, [nodes.text(nodes.field(node, "name"))])]
