"""Operands that bind loosely, contexts that bind tightly, and other operators."""

from tree_sitter import Node

from fixhunt.hunting.dialects.javascript.spot import NoPlaceError, Spot, is_printing
from fixhunt.hunting.dialects.javascript.templates import fill, listed
from fixhunt.hunting.dialects.javascript.tree import (
    ACCESSES,
    FUNCTIONS,
    TextEdit,
    above,
    after,
    before,
    replace,
    text,
    tokens,
)

_FIXED_OPERATOR = ("variable_declarator", "field_definition", "assignment_pattern")
_PAUSES = {"await": ("async", "(async () => {", "})();"), "yield": ("*", "[...(function* () {", "})()];")}


def loose_operand(spot: Spot) -> list[TextEdit]:
    operand, name = spot.operand(), spot.fresh("kept")
    template = spot.pick(listed("loose operands"))
    places = spot.twins(operand) if spot.chance(0.5) else [operand]
    edits = [replace(place, fill(template, text(operand), name=name)) for place in places]
    if "<<name>>" in template:
        edits += [spot.on_top(f"let {name};"), spot.at_the_end(f"console.log({name});")]
    return _allowing(template, operand, edits)


def tight_context(spot: Spot) -> list[TextEdit]:
    expression = spot.expression()
    if spot.chance(0.1):
        line = fill(spot.pick(listed("statement contexts")), text(expression))
        return [before(spot.statement(), f"{line}\n")]
    template = spot.pick(listed("tight contexts"))
    return _allowing(template, expression, [replace(expression, fill(template, text(expression)))])


def another_operator(spot: Spot) -> list[TextEdit]:
    families = [family.split() for family in listed("operators")]
    known = {operator for family in families for operator in family}
    holder = spot.near(
        lambda node: node.type not in _FIXED_OPERATOR and any(child.type in known for child in node.children)
    )
    token = spot.pick([child for child in holder.children if child.type in known])
    family = spot.pick([family for family in families if token.type in family])
    new = spot.pick([operator for operator in family if operator != token.type])
    alike = [each for each in tokens(spot.site) if each.type == token.type] if spot.chance(0.3) else []
    return [replace(each, f"{new} " if new in ("typeof", "void") else new) for each in alike or [token]]


def optional_chain(spot: Spot) -> list[TextEdit]:
    link = spot.near(lambda node: node.type in (*ACCESSES, "call_expression") and not is_printing(node))
    target, rest = link.children[0], text(link)[len(text(link.children[0])) :]
    if link.type == "member_expression" and spot.chance(0.2):
        return [replace(link, f'{text(target)}["{text(link.children[-1])}"]')]
    rest = "?." + rest.lstrip().removeprefix("?").removeprefix(".")
    if spot.chance(0.4):
        return [replace(link, spot.pick(["{}", "({})"]).format(text(target) + rest))]
    name = spot.fresh("missing")
    return [spot.on_top(f"const {name} = null;"), replace(link, name + rest)]


def _allowing(template: str, node: Node, edits: list[TextEdit]) -> list[TextEdit]:
    """`await` and `yield` need a function of their kind around them."""
    for keyword, (mark, opening, closing) in _PAUSES.items():
        if keyword in template:
            *inner, root = above(node.parent)
            function = next((each for each in inner if each.type in FUNCTIONS), None)
            if function is None:
                return [before(root, f"{opening}\n"), *edits, after(root, f"{closing}\n")]
            if all(child.type != mark for child in function.children):
                raise NoPlaceError
    return edits
