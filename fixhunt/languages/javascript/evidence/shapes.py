"""Shapes: the types of inputs, in the form in which hooks/evidence/inputs.cjs makes values of them."""

from collections.abc import Iterable, Mapping, Sequence
from contextlib import suppress
from functools import cached_property
from typing import Any

from tree_sitter import Node

from fixhunt.languages.javascript.evidence import jsdoc, nodes
from fixhunt.languages.javascript.evidence.modules import Module, Modules
from fixhunt.languages.javascript.evidence.nodes import field, text
from fixhunt.languages.javascript.syntax import code_in

Shape = dict[str, Any]

UNKNOWN: Shape = {"kind": "unknown"}  # something that is only passed along
ANY: Shape = {"kind": "any"}
UNDEFINED: Shape = {"kind": "literal", "value": nodes.UNDEFINED}
_NAMED: dict[str, Shape] = {
    **{name: {"kind": name} for name in ("string", "number", "boolean", "bigint")},
    **{name: {"kind": name.lower()} for name in ("String", "Number", "Boolean", "Date", "RegExp", "Error")},
    **dict.fromkeys(("any", "unknown"), ANY),
    **dict.fromkeys(("undefined", "void"), UNDEFINED),
    **{name: {"kind": "function"} for name in ("Function", "function")},
    **{name: {"kind": "number", "isWhole": True} for name in ("integer", "int")},
    "PropertyKey": {"kind": "string"},
    "symbol": {"kind": "literal", "value": {"source": "Symbol()"}},
    "Buffer": {"kind": "bytes"},
    "Uint8Array": {"kind": "bytes", "make": "new Uint8Array"},
    "URL": {"kind": "literal", "value": {"source": 'new URL("https://example.test/a/b?x=1#top")'}},
}
_CONTAINERS = {
    **dict.fromkeys(("Array", "array", "ReadonlyArray"), "array"),
    **dict.fromkeys(("Set", "ReadonlySet"), "set"),
    **dict.fromkeys(("Promise", "PromiseLike"), "promise"),
    **dict.fromkeys(("Map", "ReadonlyMap", "WeakMap"), "map"),
    **dict.fromkeys(("Record", "Object", "object"), "record"),
}
_DEFINITIONS = ("interface_declaration", "type_alias_declaration", "enum_declaration")
_DEEPEST = 3  # named types within each other


def union(shapes: Iterable[Shape]) -> Shape:
    options: list[Shape] = []
    for shape in shapes:
        options += [each for each in shape.get("options", [shape]) if each not in options]
    return options[0] if len(options) == 1 else {"kind": "union", "options": options} if options else UNKNOWN


def shape_of(value: nodes.Input) -> Shape:
    """The shape that a default is evidence for."""
    match value:
        case bool():
            return _NAMED["boolean"]
        case int() | float():
            return {"kind": "number", "isWhole": isinstance(value, int)}
        case str():
            return _NAMED["string"]
        case list():
            return {"kind": "array", "item": union(map(shape_of, value))}
        case {"entries": entries} if entries:
            return {"kind": "object", "members": [[key, shape_of(each), False] for key, each in entries]}
    return {"kind": "literal", "value": value}


class Types:
    """Reads the types that one module writes, with the names that it and its imports define."""

    def __init__(self, modules: Modules, module: Module) -> None:
        self._modules = modules
        self._module = module

    def shape(self, node: Node | None, bound: Mapping[str, Shape], within: Sequence[str] = ()) -> Shape:
        """`bound` are the type parameters, and `within` the named types that are being read."""
        if node is None:
            return UNKNOWN
        parts = code_in(node)

        def inner(part: Node | None) -> Shape:
            return self.shape(part, bound, within)

        match node.type:
            case "type_annotation" | "parenthesized_type" | "readonly_type" | "optional_type" | "constraint":
                return inner(parts[0])
            case "union_type":
                return union(map(inner, parts))
            case "intersection_type":
                return _joined([inner(part) for part in parts])
            case "array_type":
                return {"kind": "array", "item": inner(parts[0])}
            case "tuple_type":
                return {"kind": "tuple", "items": [inner(field(part, "type") or part) for part in parts]}
            case "function_type" | "method_signature":
                result = inner(field(node, "return_type"))
                return {"kind": "function", "item": UNKNOWN if result == ANY else result}
            case "type_predicate":
                return _NAMED["boolean"]
            case "object_type" | "interface_body":
                return self._object(parts, bound, within)
            case "literal_type":
                with suppress(ValueError):
                    return {"kind": "literal", "value": nodes.literal(parts[0])}
            case "generic_type":
                given = [inner(part) for part in code_in(parts[-1])]
                return self._named(text(parts[0]), given, bound, within)
            case "predefined_type" | "type_identifier" | "nested_type_identifier":
                return self._named(text(node), [], bound, within)
        return {"kind": "instance", "name": " ".join(text(node).split())[:40]}

    def type_parameters(self, holder: Node, given: Sequence[Shape] = ()) -> dict[str, Shape]:
        bound: dict[str, Shape] = {}
        listed = field(holder, "type_parameters")
        for index, each in enumerate(code_in(listed) if listed else []):
            shape = given[index] if index < len(given) else self.shape(field(each, "constraint"), bound)
            bound[text(field(each, "name"))] = shape
        return bound

    def _named(
        self, name: str, given: list[Shape], bound: Mapping[str, Shape], within: Sequence[str]
    ) -> Shape:
        name = name.rpartition(".")[2]
        if name in bound:
            return bound[name]
        if name in self._definitions and within.count(name) < 2 and len(within) <= _DEEPEST:
            return self._defined(self._definitions[name], given, [*within, name])
        if name in _CONTAINERS:
            key, item = [UNKNOWN, UNKNOWN, *given][-2:]
            return {"kind": _CONTAINERS[name], "key": key, "item": item}
        item = [*given, UNKNOWN][0]
        if name == "Iterable":
            return union({"kind": kind, "item": item} for kind in ("array", "set"))
        if name == "ArrayLike":
            members = [["0", item, False], ["length", {"kind": "literal", "value": 1}, False]]
            return union([{"kind": "array", "item": item}, {"kind": "object", "members": members}])
        if given and name in ("Readonly", "Partial", "Required", "Pick", "Omit"):
            return _mapped(name, given[0], given[-1])
        return _NAMED.get(name, {"kind": "instance", "name": name})

    def _defined(self, node: Node, given: list[Shape], within: Sequence[str]) -> Shape:
        if node.type == "enum_declaration":
            return union({"kind": "literal", "value": value} for value in _values_of_an_enum(node))
        bound = self.type_parameters(node, given)
        own = self.shape(field(node, "value") or field(node, "body"), bound, within)
        bases = [
            base for part in code_in(node) if part.type == "extends_type_clause" for base in code_in(part)
        ]
        return _joined([*(self.shape(base, bound, within) for base in bases), own])

    def _object(self, parts: Sequence[Node], bound: Mapping[str, Shape], within: Sequence[str]) -> Shape:
        members = []
        for part in parts:
            if part.type == "call_signature":
                return {"kind": "function"}
            if part.type == "index_signature" and len(parts) == 1:
                key = self.shape(field(part, "index_type"), bound, within)
                return {"kind": "record", "key": key, "item": self.shape(field(part, "type"), bound, within)}
            if part.type in ("property_signature", "method_signature"):
                shape = self.shape(part if "method" in part.type else field(part, "type"), bound, within)
                members.append([nodes.key_name(field(part, "name")), shape, nodes.has_token(part, "?")])
        return {"kind": "object", "members": members, "isExact": True}

    @cached_property
    def declarations(self) -> Module | None:
        """The hand-written `.d.ts` beside a module in JavaScript."""
        stem, _, suffix = self._module.file.rpartition(".")
        file = f"{stem}.d.{suffix.replace('js', 'ts')}"
        return self._modules.get(file) if file in self._modules.files else None

    @cached_property
    def _definitions(self) -> dict[str, Node]:
        """The module's own come last, and so win."""
        files = self._modules.dependencies(self._module.file)[-40:]
        modules = [*map(self._modules.get, files), self.declarations, self._module]
        found: dict[str, Node] = {}
        for module in filter(None, modules):
            statements = [field(each, "declaration") or each for each in code_in(module.root)]
            statements += jsdoc.type_definitions(module.source)
            found |= {text(field(each, "name")): each for each in statements if each.type in _DEFINITIONS}
        return found


def _joined(shapes: Sequence[Shape]) -> Shape:
    """What is all of these at once. Of `string & { brand: "id" }`, only the string exists at run time."""
    other = next((shape for shape in shapes if shape["kind"] != "object"), None)
    if other and (other["kind"] in _NAMED or len(shapes) == 1):
        return other
    if other:
        return {"kind": "instance", "name": other.get("name", "an intersection of types")}
    members = {member[0]: member for shape in shapes for member in shape["members"]}
    return {"kind": "object", "members": list(members.values()), "isExact": True}


def _mapped(utility: str, shape: Shape, keys: Shape) -> Shape:
    named = [option.get("value") for option in keys.get("options", [keys])]
    members = [
        [name, member, {"Partial": True, "Required": False}.get(utility, is_optional)]
        for name, member, is_optional in shape.get("members", ())
        if utility not in ("Pick", "Omit") or (name in named) == (utility == "Pick")
    ]
    return shape | {"members": members} if "members" in shape else shape


def _values_of_an_enum(node: Node) -> list[nodes.Input]:
    values: list[nodes.Input] = []
    for member in code_in(field(node, "body") or node):
        given = field(member, "value")
        with suppress(ValueError, TypeError):
            values.append(nodes.literal(given) if given else values[-1] + 1 if values else 0)
    return values
