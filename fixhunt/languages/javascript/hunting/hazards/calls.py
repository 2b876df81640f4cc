"""Calls with other arguments, and functions that depend on what kind of function they are."""

from tree_sitter import Node

from fixhunt.languages.javascript.hunting.fix_site import JavaScriptFixSite
from fixhunt.languages.javascript.hunting.templates import fill, listed
from fixhunt.languages.javascript.hunting.tree import CALLS, above, inside
from fixhunt.languages.javascript.marks import FUNCTIONS
from fixhunt.languages.javascript.syntax import code_in
from fixhunt.languages.nodes import TextEdit, before, replace, text


def other_arguments(fix_site: JavaScriptFixSite) -> list[TextEdit]:
    call = fix_site.of_kind(CALLS)
    listing = fix_site.pick([node for node in call.children if node.type == "arguments"])
    nodes = code_in(listing)
    old, extra = [text(node) for node in nodes], fix_site.pick(listed("extra arguments"))
    choices = [[*old, extra], [*old, extra], [*old, extra], [extra, *old]]
    if old:
        index = fix_site.rng.randrange(len(old))
        head, tail = old[:index], old[index + 1 :]
        choices += [head, [*head, f"...[{old[index]}]", *tail], [f"...[{', '.join(old)}]"], old[::-1]]
        if nodes[index].type in FUNCTIONS:
            choices += [[*head, fix_site.pick(listed("callbacks")), *tail]] * 4
    return [replace(listing, f"({', '.join(fix_site.pick(choices))})")]


def other_parameters(fix_site: JavaScriptFixSite) -> list[TextEdit]:
    function = fix_site.of_kind(FUNCTIONS)
    listing = _part(fix_site, function, "parameters", "parameter")
    old = text(listing).removeprefix("(").removesuffix(")") or "first"
    return [replace(listing, fill(fix_site.pick(listed("parameters")), old))]


def own_bindings(fix_site: JavaScriptFixSite) -> list[TextEdit]:
    """`this`, `arguments`, `new.target` and a function's own name belong to the function around them."""
    function = fix_site.of_kind(FUNCTIONS)
    path = _path_to(function)
    if path and fix_site.chance(0.4):
        return [fix_site.at_the_end(fill(fix_site.pick(listed("uses of a function")), path))]
    body = _part(fix_site, function, "body")
    name = text(function.child_by_field_name("name")) or path or "this"
    shown = f"console.log({fill(fix_site.pick(listed('own bindings')), name)})"
    if body.type == "statement_block":
        return [inside(body, f" {shown};")]
    return [replace(body, f"({shown}, {text(body)})")]


def other_function_kind(fix_site: JavaScriptFixSite) -> list[TextEdit]:
    function = fix_site.of_kind(FUNCTIONS)
    code = text(function)
    if function.type == "method_definition":
        return [before(function, fix_site.pick(["async ", "*", "static ", "get "]))]
    if function.type == "arrow_function" or fix_site.chance(0.3):
        return [before(function, "async ")]
    keyword = fix_site.pick(["function*", "async function*", f"function {fix_site.variable()}"])
    return [replace(function, code.replace("function", keyword, 1))]


def _part(fix_site: JavaScriptFixSite, function: Node, *fields: str) -> Node:
    return fix_site.pick([node for node in map(function.child_by_field_name, fields) if node])


def _path_to(function: Node) -> str:
    """Such as `shapes.area`, for a function that has a name or sits in a named object."""
    path = []
    for node in above(function):
        if label := node.child_by_field_name("key") or node.child_by_field_name("name"):
            path.append(text(label))
        if node.type.endswith(("_declaration", "_statement")):
            break
    return ".".join(reversed(path))
