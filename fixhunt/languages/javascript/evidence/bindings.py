"""The names of a module's top level: what declares them, where they come from, and where they are used."""

from collections.abc import Collection
from functools import lru_cache

from tree_sitter import Node

from fixhunt.languages.javascript.evidence import nodes
from fixhunt.languages.javascript.evidence.modules import Module
from fixhunt.languages.javascript.evidence.nodes import field, text
from fixhunt.languages.javascript.marks import FIELDS, FUNCTIONS
from fixhunt.languages.javascript.syntax import code_in, is_directive

_OPAQUE = ("call_expression", "new_expression", "await_expression")


def declared_by(statement: Node) -> dict[str, str]:
    """By each name that the statement binds, a text that stays the same if its value surely does."""
    statement = field(statement, "declaration") or statement
    if statement.type == "import_statement":
        return _imported_by(statement)
    if statement.type not in nodes.VARIABLES:
        name = text(field(statement, "name"))
        return {name: text(statement)} if name else {}
    found = {}
    for declarator in code_in(statement):
        pattern = field(declarator, "name")
        value = text(field(declarator, "value")).replace("'", '"').replace('require("node:', 'require("')
        for name in nodes.bound_names(pattern):
            found[name] = f"{_way_to(name, pattern)} {value}"
    return found


@lru_cache(maxsize=2)
def declared_in(module: Module) -> dict[str, str]:
    return {name: value for each in code_in(module.root) for name, value in declared_by(each).items()}


def shows_on_import(statement: Node, module: Module, changed: Module, *, is_new: bool) -> bool:
    """Whether importing the module shows all that a change of this statement can do."""
    inner = field(statement, "declaration") or statement
    if inner.type in nodes.CLASSES or inner.type == "enum_declaration":
        return is_new
    if inner.type in FUNCTIONS or inner.type == "comment" or is_directive(inner):
        return True
    if inner.type == "export_statement":
        return field(inner, "value") is None
    if inner.type != "import_statement" and inner.type not in nodes.VARIABLES:
        return False
    before, after = declared_in(module), declared_in(changed)
    rebound = [name for name in declared_by(statement) if before.get(name) != after.get(name)]
    still_used = [name for name in rebound if name in before and _is_read(name, changed)]
    is_plain = not any(node.type in _OPAQUE for node in nodes.walk(inner, into_functions=False))
    return not still_used or (inner is not statement and is_plain)


def uses_in_functions(module: Module, names: Collection[str]) -> list[Node]:
    """Where functions read these names, or the names of the top level that are made from them."""
    found = []
    pending = list(names)
    for name in pending:
        for use in (each for each in module.uses.get(name, ()) if each.type in nodes.NAMES):
            above = list(nodes.ancestors(use))
            if any(each.type in (*FUNCTIONS, *FIELDS) for each in above):
                found.append(use)
            elif len(above) > 1 and above[-2].type != "import_statement":
                declarator = next((each for each in above if each.type == "variable_declarator"), None)
                pending += [each for each in nodes.bound_names(declarator) if each not in pending]
    return found


def _is_read(name: str, module: Module) -> bool:
    """A name that a type annotation has is not."""
    return name.encode() in module.source and any(
        use.type in nodes.NAMES for use in module.uses.get(name, ())
    )


def _imported_by(statement: Node) -> dict[str, str]:
    source = text(field(statement, "source"))[1:-1].removeprefix("node:")
    found = {}
    for node in nodes.walk(statement):
        if node.type == "import_specifier":
            found[text(field(node, "alias") or field(node, "name"))] = f"{source} {text(field(node, 'name'))}"
        elif node.type == "identifier" and node.parent and node.parent.type != "import_specifier":
            found[text(node)] = f"{source} {node.parent.type}"
    return found


def _way_to(name: str, pattern: Node | None) -> str:
    """The part of a pattern that decides what the name gets."""
    if pattern is None or pattern.type == "identifier":
        return ""
    is_by_key = pattern.type == "object_pattern" and "..." not in text(pattern)
    own = [each for each in code_in(pattern) if name in nodes.bound_names(each)]
    return text(own[0] if is_by_key and own else pattern)
