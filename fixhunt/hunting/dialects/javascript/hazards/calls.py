"""Calls with other arguments, and functions that depend on what kind of function they are."""

from tree_sitter import Node

from fixhunt.hunting.dialects.javascript.spot import Spot
from fixhunt.hunting.dialects.javascript.templates import fill, listed
from fixhunt.hunting.dialects.javascript.tree import (
    CALLS,
    FUNCTIONS,
    TextEdit,
    above,
    before,
    inside,
    replace,
    text,
)
from fixhunt.languages.javascript.syntax import code_in


def other_arguments(spot: Spot) -> list[TextEdit]:
    call = spot.of_kind(CALLS)
    listing = spot.pick([node for node in call.children if node.type == "arguments"])
    nodes = code_in(listing)
    old, extra = [text(node) for node in nodes], spot.pick(listed("extra arguments"))
    choices = [[*old, extra], [*old, extra], [*old, extra], [extra, *old]]
    if old:
        index = spot.rng.randrange(len(old))
        head, tail = old[:index], old[index + 1 :]
        choices += [head, [*head, f"...[{old[index]}]", *tail], [f"...[{', '.join(old)}]"], old[::-1]]
        if nodes[index].type in FUNCTIONS:
            choices += [[*head, spot.pick(listed("callbacks")), *tail]] * 4
    return [replace(listing, f"({', '.join(spot.pick(choices))})")]


def other_parameters(spot: Spot) -> list[TextEdit]:
    function = spot.of_kind(FUNCTIONS)
    listing = _part(spot, function, "parameters", "parameter")
    old = text(listing).removeprefix("(").removesuffix(")") or "first"
    return [replace(listing, fill(spot.pick(listed("parameters")), old))]


def own_bindings(spot: Spot) -> list[TextEdit]:
    """`this`, `arguments`, `new.target` and a function's own name belong to the function around them."""
    function = spot.of_kind(FUNCTIONS)
    path = _path_to(function)
    if path and spot.chance(0.4):
        return [spot.at_the_end(fill(spot.pick(listed("uses of a function")), path))]
    body = _part(spot, function, "body")
    name = text(function.child_by_field_name("name")) or path or "this"
    shown = f"console.log({fill(spot.pick(listed('own bindings')), name)})"
    if body.type == "statement_block":
        return [inside(body, f" {shown};")]
    return [replace(body, f"({shown}, {text(body)})")]


def other_function_kind(spot: Spot) -> list[TextEdit]:
    function = spot.of_kind(FUNCTIONS)
    code = text(function)
    if function.type == "method_definition":
        return [before(function, spot.pick(["async ", "*", "static ", "get "]))]
    if function.type == "arrow_function" or spot.chance(0.3):
        return [before(function, "async ")]
    keyword = spot.pick(["function*", "async function*", f"function {spot.variable()}"])
    return [replace(function, code.replace("function", keyword, 1))]


def _part(spot: Spot, function: Node, *fields: str) -> Node:
    return spot.pick([node for field in fields if (node := function.child_by_field_name(field))])


def _path_to(function: Node) -> str:
    """Such as `shapes.area`, for a function that has a name or sits in a named object."""
    path = []
    for node in above(function):
        if label := node.child_by_field_name("key") or node.child_by_field_name("name"):
            path.append(text(label))
        if node.type.endswith(("_declaration", "_statement")):
            break
    return ".".join(reversed(path))
