"""The functions of a file, under names that stay the same when a fix rewrites the code around them."""

from collections import Counter
from dataclasses import dataclass
from functools import cached_property

from tree_sitter import Node

from fixhunt.languages.javascript.evidence import nodes
from fixhunt.languages.javascript.evidence.nodes import field, text
from fixhunt.languages.javascript.marks import FIELDS, FUNCTIONS
from fixhunt.languages.javascript.syntax import code_in


@dataclass(frozen=True, eq=False)
class Function:
    node: Node
    body: Node
    name: str  # by which other code calls it; a constructor has its class's, and a callback has none
    subject: str  # as in "src/cart.js::Cart.total"
    parent: "Function | None"

    @cached_property
    def parameters(self) -> list[Node]:
        listed, single = field(self.node, "parameters"), field(self.node, "parameter")
        found = code_in(listed) if listed else [single] if single else []
        return [each for each in found if text(field(each, "pattern")) != "this"]

    @cached_property
    def contents(self) -> list[Node]:
        """All nodes in it, with those of the functions that it holds."""
        return list(nodes.walk(self.node))

    @cached_property
    def mentions(self) -> set[str]:
        return {text(node) for node in self.contents if node.type.endswith("identifier")}

    @cached_property
    def written(self) -> set[str]:
        """The variables from outside, and `this`, that it changes."""
        own = {name for each in self.parameters for name in nodes.bound_names(each)}
        for node in self.contents:
            if node.type in ("variable_declarator", "formal_parameters", "for_in_statement"):
                own.update(nodes.bound_names(node))
        return set(map(nodes.written_root, self.contents)) - own - {""}

    @property
    def uses_this(self) -> bool:
        return any(node.type == "this" for node in self.contents)

    @property
    def is_constructor(self) -> bool:
        return self.node.type == "method_definition" and text(field(self.node, "name")) == "constructor"


def functions_of(file: str, root: Node) -> dict[int, Function]:
    """By the id of their nodes, in the order of the source."""
    found: dict[int, Function] = {}
    counts: Counter[str] = Counter()
    pending: list[tuple[Node, str, Function | None]] = [(root, f"{file}::", None)]
    while pending:
        node, prefix, parent = pending.pop()
        body = field(node, "body") if node.type in FUNCTIONS else None
        if node.type in nodes.CLASSES:
            prefix += f"{given_name(node) or 'default'}."
        elif body:
            name = given_name(node)
            subject = prefix + (name or _role(node))
            counts[subject] += 1
            subject += f" #{counts[subject]}" if counts[subject] > 1 else ""
            if name == "constructor" and node.parent and node.parent.parent:
                name = given_name(node.parent.parent)
            parent = found[node.id] = Function(node, body, name, subject, parent)
            prefix = f"{subject}."
        pending += [(child, prefix, parent) for child in node.named_children[::-1]]
    return found


def given_name(node: Node) -> str:
    """Of a function or a class. That of its variable or property comes first, since callers use it."""
    holder = next((each for each in nodes.ancestors(node) if nodes.bare(each) == each), node)
    name = ""
    if holder.type in ("variable_declarator", "pair", *FIELDS):
        name = nodes.key_name(field(holder, "name") or field(holder, "key") or field(holder, "property"))
    elif holder.type == "assignment_expression":
        name = nodes.last_name(field(holder, "left"))
    own = nodes.key_name(field(node, "name"))
    return name if name not in ("", "exports") else own or name


def _role(node: Node) -> str:
    """What a function without a name is for, as in "<map>" or "<test adds up>"."""
    call = node.parent.parent if node.parent and node.parent.type == "arguments" else None
    if call is None:
        return "default" if node.parent and node.parent.type == "export_statement" else "<function>"
    first = nodes.arguments_of(call)[0]
    title = nodes.string_value(first)[:60] if first.type in ("string", "template_string") else ""
    callee = nodes.last_name(field(call, "function") or field(call, "constructor"))
    return f"<{callee} {title}".strip().replace("::", ":") + ">"
