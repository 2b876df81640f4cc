"""Tells a parameter's type from what its function does with it, where nothing declares one."""

from collections.abc import Iterator, Sequence
from contextlib import suppress

from tree_sitter import Node

from fixhunt.languages.javascript.evidence import nodes
from fixhunt.languages.javascript.evidence.nodes import field, text
from fixhunt.languages.javascript.evidence.shapes import ANY, UNDEFINED, UNKNOWN, Shape, shape_of, union
from fixhunt.languages.javascript.syntax import code_in

_STRING: Shape = {"kind": "string"}
_NUMBER: Shape = {"kind": "number"}
_NULL: Shape = {"kind": "literal", "value": None}
# Members that only one kind of value has.
_MEMBERS = {
    name: kind
    for kind, names in {
        "string": "trim trimStart trimEnd trimLeft trimRight split toLowerCase toUpperCase startsWith "
        "endsWith charAt charCodeAt codePointAt replace replaceAll match matchAll padStart padEnd "
        "substring substr localeCompare repeat normalize",
        "array": "map filter reduce reduceRight some every find findIndex findLast flat flatMap "
        "push pop shift unshift splice sort reverse join forEach fill",
        "number": "toFixed toPrecision",
        "date": "getTime getFullYear getMonth getDate getDay getHours toISOString",
        "function": "call apply bind",
        "set": "add",
    }.items()
    for name in names.split()
}
_OF_SEVERAL_KINDS = (
    *("length", "slice", "indexOf", "lastIndexOf", "includes", "concat", "at", "toString", "valueOf"),
    *("get", "set", "has", "size", "keys", "values", "entries", "delete", "hasOwnProperty", "constructor"),
)
_TAKEN_BY = {
    "JSON.parse": _STRING | {"holds": "json"},
    "URL": _STRING | {"holds": "url"},
    "URLSearchParams": _STRING,
    **dict.fromkeys(("parseInt", "parseFloat"), _STRING | {"holds": "number"}),
    **dict.fromkeys(("Number.parseInt", "Number.parseFloat"), _STRING | {"holds": "number"}),
    **dict.fromkeys(("encodeURIComponent", "decodeURIComponent", "RegExp"), _STRING),
    **{f"Object.{name}": {"kind": "record", "item": UNKNOWN} for name in ("keys", "entries", "values")},
}
_VARIABLES = (*nodes.NAMES, "shorthand_property_identifier_pattern")
_TYPE_NAMES = ("string", "number", "boolean", "bigint", "function")
_CLASSES = ("Array", "Date", "Error", "RegExp", "Set", "Promise")
_EMPTY_OBJECT: Shape = {"kind": "literal", "value": {"entries": []}}  # fails most tests of a type
_DEEPEST = 3


def guess(name: str) -> Shape:
    """Any input of this shape carries a doubt, which names it."""
    return {"kind": "guess", "name": name}


def shape_from_use(name: str, scope: Node, label: str = "", depth: int = 0) -> Shape:
    named = [node for node in nodes.walk(scope) if node.type in _VARIABLES and text(node) == name]
    uses = [node for node in named if node != field(scope, "name")][1:]  # the first one declares it
    return _shape(uses, label or name, depth)


def _shape(uses: Sequence[Node], label: str, depth: int) -> Shape:
    told = [shape for use in uses for shape in _told_by(use)]
    members: dict[str, list[Node]] = {}
    for use in uses:
        parent = use.parent
        key = field(parent, "property") or field(parent, "index")
        if (
            parent
            and key
            and key.type in ("property_identifier", "string")
            and field(parent, "object") == use
        ):
            members.setdefault(nodes.key_name(key), []).append(parent)
    kinds = {_MEMBERS[member] for member in members if member in _MEMBERS}
    told += [{"kind": kind, "item": _item(uses, label, depth)} for kind in sorted(kinds)]
    tested = [shape for use in uses for shape in _tested_for(use)]
    if tested and not members and not told:
        return ANY  # it only tells types apart, and so expects any
    if uses and all(map(_is_only_a_condition, uses)):
        return {"kind": "boolean"}
    known = [shape for shape in told if shape["kind"] != "literal"]
    own = [member for member in members if member not in _OF_SEVERAL_KINDS]
    if own and not known and depth < _DEEPEST:
        listed = [[each, _shape(members[each], f"{label}.{each}", depth + 1), False] for each in own]
        known = [{"kind": "object", "members": listed}]
    if not known and _item(uses, label, depth) != UNKNOWN:
        known = [{"kind": "array", "item": _item(uses, label, depth)}]
    if tested:
        known += [*(shape for shape in tested if shape != UNKNOWN), _EMPTY_OBJECT]
    absent = [shape for shape in told if shape["kind"] == "literal"]
    if any(map(_is_tested_for_truth, uses)) and any(shape["kind"] == "object" for shape in known):
        absent += [UNDEFINED, {"kind": "literal", "value": {"source": "null", "doubt": f"`{label}` is null"}}]
    return union([*(known or [guess(label)]), *absent])


def _tested_for(use: Node) -> Iterator[Shape]:
    """The type that `typeof`, `instanceof` or `Array.isArray` asks this use about."""
    parent = use.parent
    outer = parent.parent if parent else None
    if parent is None or outer is None:
        return
    if nodes.operator(parent) == "typeof":
        kinds = [nodes.string_value(each) for each in code_in(outer) if each.type == "string"]
        yield {"kind": kinds[0]} if kinds and kinds[0] in _TYPE_NAMES else UNKNOWN
    elif nodes.operator(parent) == "instanceof" and field(parent, "left") == use:
        name = nodes.last_name(field(parent, "right"))
        yield (
            {"kind": name.lower(), "item": UNKNOWN}
            if name in _CLASSES
            else {"kind": "instance", "name": name}
        )
    elif text(field(outer, "function")) == "Array.isArray":
        yield {"kind": "array", "item": UNKNOWN}


def _is_only_a_condition(use: Node) -> bool:
    """Whether nothing but its truth can matter there."""
    for outer in nodes.ancestors(use):
        if nodes.operator(outer) == "!" or field(outer, "condition") == use:
            return True
        if outer.type != "parenthesized_expression" and nodes.operator(outer) not in ("&&", "||"):
            break
        use = outer
    return False


def _is_tested_for_truth(use: Node) -> bool:
    parent = use.parent
    if parent and parent.type == "parenthesized_expression":
        parent = parent.parent
    return parent is not None and (nodes.operator(parent) in ("!", "&&") or bool(field(parent, "condition")))


def _told_by(use: Node) -> Iterator[Shape]:
    parent = use.parent
    if parent is None:
        return
    sign = nodes.operator(parent)
    if parent.type == "call_expression" and field(parent, "function") == use:
        yield {"kind": "function"}
    elif parent.type == "arguments" and code_in(parent)[0] == use:
        callee = text(field(parent.parent, "function") or field(parent.parent, "constructor"))
        if callee.startswith("Math."):
            yield _NUMBER
        elif callee in _TAKEN_BY:
            yield _TAKEN_BY[callee]
        elif callee.endswith((".test", ".exec")):
            yield _STRING
    elif sign.rstrip("=") in ("-", "*", "/", "%", "**", "++", "--", "<<", ">>", "&", "|"):
        yield _NUMBER
    elif parent.type == "binary_expression" and sign in (*nodes.COMPARISONS, "||", "??"):
        yield from _told_by_the_other_side(use, parent, sign)
    elif nodes.has_token(parent, "optional_chain") and field(parent, "object") == use:
        yield UNDEFINED


def _told_by_the_other_side(use: Node, parent: Node, sign: str) -> Iterator[Shape]:
    left, right = code_in(parent)
    if sign in ("||", "??") and use != left:
        return
    with suppress(ValueError):
        shape = shape_of(nodes.literal(right if use == left else left))
        if shape in (_NULL, UNDEFINED):
            yield from [_NULL, UNDEFINED] if len(sign) == 2 else [shape]
        elif shape["kind"] != "literal":
            yield shape
    if sign in ("||", "??"):
        yield UNDEFINED


def _item(uses: Sequence[Node], label: str, depth: int) -> Shape:
    """Of a list, from what a loop or a callback does with each item."""
    for use in uses if depth < _DEEPEST else ():
        parent = use.parent
        scope, variable = None, None
        if parent and parent.type == "for_in_statement" and nodes.operator(parent) == "of":
            scope, variable = parent, field(parent, "left")
        elif parent and parent.parent and _MEMBERS.get(text(field(parent, "property"))) == "array":
            scope = next(iter(nodes.arguments_of(parent.parent)), None)
            listed = field(scope, "parameters")
            position = int(text(field(parent, "property")).startswith("reduce"))
            variable = next(iter(code_in(listed)[position:]), None) if listed else field(scope, "parameter")
        if scope and variable and variable.type == "identifier" and variable != use:
            shape = shape_from_use(text(variable), scope, f"{label}[0]", depth + 1)
            if shape["kind"] != "guess":
                return shape
    return UNKNOWN


def is_built_in_member(name: str) -> bool:
    return name in _MEMBERS or name in _OF_SEVERAL_KINDS
