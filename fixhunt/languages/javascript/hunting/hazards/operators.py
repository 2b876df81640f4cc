"""Operands that bind loosely, contexts that bind tightly, and other operators."""

from tree_sitter import Node

from fixhunt.languages.javascript.hunting.fix_site import JavaScriptFixSite, NoFixSiteError, is_printing
from fixhunt.languages.javascript.hunting.templates import fill, listed
from fixhunt.languages.javascript.hunting.tree import ACCESSES, above, tokens
from fixhunt.languages.javascript.marks import FUNCTIONS
from fixhunt.languages.nodes import TextEdit, after, before, replace, text

_FIXED_OPERATOR = ("variable_declarator", "field_definition", "assignment_pattern")
_PAUSES = {"await": ("async", "(async () => {", "})();"), "yield": ("*", "[...(function* () {", "})()];")}


def loose_operand(fix_site: JavaScriptFixSite) -> list[TextEdit]:
    operand, name = fix_site.operand(), fix_site.fresh("kept")
    template = fix_site.pick(listed("loose operands"))
    places = fix_site.twins(operand) if fix_site.chance(0.5) else [operand]
    edits = [replace(place, fill(template, text(operand), name=name)) for place in places]
    if "<<name>>" in template:
        edits += [fix_site.on_top(f"let {name};"), fix_site.at_the_end(f"console.log({name});")]
    return _allowing(template, operand, edits)


def tight_context(fix_site: JavaScriptFixSite) -> list[TextEdit]:
    expression = fix_site.expression()
    if fix_site.chance(0.1):
        line = fill(fix_site.pick(listed("statement contexts")), text(expression))
        return [before(fix_site.statement(), f"{line}\n")]
    template = fix_site.pick(listed("tight contexts"))
    return _allowing(template, expression, [replace(expression, fill(template, text(expression)))])


def another_operator(fix_site: JavaScriptFixSite) -> list[TextEdit]:
    families = [family.split() for family in listed("operators")]
    known = {operator for family in families for operator in family}
    holder = fix_site.near(
        lambda node: node.type not in _FIXED_OPERATOR and any(child.type in known for child in node.children)
    )
    token = fix_site.pick([child for child in holder.children if child.type in known])
    family = fix_site.pick([family for family in families if token.type in family])
    new = fix_site.pick([operator for operator in family if operator != token.type])
    alike = (
        [each for each in tokens(fix_site.site) if each.type == token.type] if fix_site.chance(0.3) else []
    )
    return [replace(each, f"{new} " if new in ("typeof", "void") else new) for each in alike or [token]]


def optional_chain(fix_site: JavaScriptFixSite) -> list[TextEdit]:
    link = fix_site.near(lambda node: node.type in (*ACCESSES, "call_expression") and not is_printing(node))
    target, rest = link.children[0], text(link)[len(text(link.children[0])) :]
    if link.type == "member_expression" and fix_site.chance(0.2):
        return [replace(link, f'{text(target)}["{text(link.children[-1])}"]')]
    rest = "?." + rest.lstrip().removeprefix("?").removeprefix(".")
    if fix_site.chance(0.4):
        return [replace(link, fix_site.pick(["{}", "({})"]).format(text(target) + rest))]
    name = fix_site.fresh("missing")
    return [fix_site.on_top(f"const {name} = null;"), replace(link, name + rest)]


def _allowing(template: str, node: Node, edits: list[TextEdit]) -> list[TextEdit]:
    """`await` and `yield` need a function of their kind around them."""
    for keyword, (mark, opening, closing) in _PAUSES.items():
        if keyword in template:
            *inner, root = above(node.parent)
            function = next((each for each in inner if each.type in FUNCTIONS), None)
            if function is None:
                return [before(root, f"{opening}\n"), *edits, after(root, f"{closing}\n")]
            if all(child.type != mark for child in function.children):
                raise NoFixSiteError
    return edits
