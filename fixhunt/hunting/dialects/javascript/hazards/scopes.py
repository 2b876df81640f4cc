"""Hoisting, block scope, closures, and names that mean something else than a rule assumes."""

import re

from fixhunt.hunting.dialects.javascript import names
from fixhunt.hunting.dialects.javascript.spot import Spot
from fixhunt.hunting.dialects.javascript.templates import fill, listed
from fixhunt.hunting.dialects.javascript.tree import (
    TextEdit,
    above,
    after,
    before,
    below,
    inside,
    is_statement,
    parse,
    plays,
    replace,
    text,
)


def used_elsewhere(spot: Spot) -> list[TextEdit]:
    line = fill(spot.pick(listed("uses of a variable")), spot.variable())
    statement = spot.pick([*filter(is_statement, above(spot.site)), spot.near(is_statement)])
    return [before(statement, f"{line}\n") if spot.chance(0.4) else after(statement, f"\n{line}")]


def enclosed(spot: Spot) -> list[TextEdit]:
    statement = spot.statement()
    whole = statement if spot.chance(0.5) else spot.tree.root
    return [replace(whole, fill(spot.pick(listed("enclosures")), text(whole).rstrip(), name=spot.variable()))]


def declared_within(spot: Spot) -> list[TextEdit]:
    """A block's own declaration, with a namesake outside that it must not reach."""
    block = spot.of_kind(("statement_block", "switch_case", "switch_default"))
    name = spot.variable() if spot.chance(0.3) else spot.fresh("local")
    line = fill(spot.pick(listed("local declarations")), name)
    colon = [child for child in block.children if child.type == ":"]
    edits = [after(colon[0], f" {line}") if colon else inside(block, f" {line}")]
    outer = spot.pick([node for node in above(block.parent) if is_statement(node)] or [block])
    shown = f"console.log(typeof {name});"
    edits.append(before(outer, f"{shown}\n") if spot.chance(0.3) else after(outer, f"\n{shown}"))
    if name not in names.declared(spot.tree.nodes) and spot.chance(0.6):
        line = f"{spot.pick(['const', 'var'])} {name} = 1;"
        edits.append(spot.on_top(line) if spot.chance(0.5) else before(outer, f"{line}\n"))
    return edits


def shadowed_global(spot: Spot) -> list[TextEdit]:
    node = spot.near(
        lambda each: (
            each.type in ("identifier", "undefined")
            and text(each) != "console"
            and names.GLOBAL.fullmatch(text(each)) is not None
        )
    )
    name = text(node)
    if plays(node, "function", "constructor"):
        return [spot.on_top(f'function {name}(...all) {{ return ["own", ...all]; }}')]
    value = '"own"'
    if plays(node, "object"):
        chain = re.match(r"[\w.]+", spot.tree.source[node.start_byte :].decode())
        value = "() => " + value
        for key in reversed(chain[0].split(".")[1:] if chain else []):
            value = f"{{ {key}: {value} }}"
    return [spot.on_top(f"const {name} = {value};")]


def introduced_name(spot: Spot) -> list[TextEdit]:
    """The program already has a variable by a name that the fix writes."""
    fixed, known = parse(spot.fixed), names.mentioned(spot.tree.nodes)
    name = spot.pick([name for name in names.mentioned(fixed.nodes if fixed else []) if name not in known])
    declaration, shown = f'const {name} = "own";', f"console.log({name});"
    blocks = [node for node in below(spot.statement()) if node.type == "statement_block"]
    if not blocks:
        return [spot.on_top(declaration)]
    if spot.chance(0.5):
        return [inside(spot.pick(blocks), f" {declaration}")]
    return [spot.on_top(declaration), inside(spot.pick(blocks), f" {shown}")]


def odd_name(spot: Spot) -> list[TextEdit]:
    old = spot.variable()
    new = spot.pick(names.declared(spot.tree.nodes) if spot.chance(0.2) else listed("odd names"))
    return [replace(node, new) for node in spot.tree.nodes if "identifier" in node.type and text(node) == old]
