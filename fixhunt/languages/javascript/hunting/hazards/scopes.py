"""Hoisting, block scope, closures, and names that mean something else than a rule assumes."""

import re

from fixhunt.languages.javascript.hunting import names
from fixhunt.languages.javascript.hunting.fix_site import JavaScriptFixSite
from fixhunt.languages.javascript.hunting.templates import fill, listed
from fixhunt.languages.javascript.hunting.tree import above, below, inside, is_statement, plays
from fixhunt.languages.nodes import TextEdit, after, before, replace, text


def used_elsewhere(fix_site: JavaScriptFixSite) -> list[TextEdit]:
    line = fill(fix_site.pick(listed("uses of a variable")), fix_site.variable())
    statement = fix_site.pick([*filter(is_statement, above(fix_site.site)), fix_site.near(is_statement)])
    return [before(statement, f"{line}\n") if fix_site.chance(0.4) else after(statement, f"\n{line}")]


def enclosed(fix_site: JavaScriptFixSite) -> list[TextEdit]:
    statement = fix_site.statement()
    whole = statement if fix_site.chance(0.5) else fix_site.tree.root
    return [
        replace(
            whole, fill(fix_site.pick(listed("enclosures")), text(whole).rstrip(), name=fix_site.variable())
        )
    ]


def declared_within(fix_site: JavaScriptFixSite) -> list[TextEdit]:
    """A block's own declaration, with a namesake outside that it must not reach."""
    block = fix_site.of_kind(("statement_block", "switch_case", "switch_default"))
    name = fix_site.variable() if fix_site.chance(0.3) else fix_site.fresh("local")
    line = fill(fix_site.pick(listed("local declarations")), name)
    colon = [child for child in block.children if child.type == ":"]
    edits = [after(colon[0], f" {line}") if colon else inside(block, f" {line}")]
    outer = fix_site.pick([node for node in above(block.parent) if is_statement(node)] or [block])
    shown = f"console.log(typeof {name});"
    edits.append(before(outer, f"{shown}\n") if fix_site.chance(0.3) else after(outer, f"\n{shown}"))
    if name not in names.declared(fix_site.tree.nodes) and fix_site.chance(0.6):
        line = f"{fix_site.pick(['const', 'var'])} {name} = 1;"
        edits.append(fix_site.on_top(line) if fix_site.chance(0.5) else before(outer, f"{line}\n"))
    return edits


def shadowed_global(fix_site: JavaScriptFixSite) -> list[TextEdit]:
    node = fix_site.near(
        lambda each: (
            each.type in ("identifier", "undefined")
            and text(each) != "console"
            and names.GLOBAL.fullmatch(text(each)) is not None
        )
    )
    name = text(node)
    if plays(node, "function", "constructor"):
        return [fix_site.on_top(f'function {name}(...all) {{ return ["own", ...all]; }}')]
    value = '"own"'
    if plays(node, "object"):
        chain = re.match(r"[\w.]+", fix_site.tree.source[node.start_byte :].decode())
        value = "() => " + value
        for key in reversed(chain[0].split(".")[1:] if chain else []):
            value = f"{{ {key}: {value} }}"
    return [fix_site.on_top(f"const {name} = {value};")]


def introduced_name(fix_site: JavaScriptFixSite) -> list[TextEdit]:
    """The program already has a variable by a name that the fix writes."""
    name = fix_site.pick(fix_site.new_names((*names.NAMES, "undefined")))
    declaration, shown = f'const {name} = "own";', f"console.log({name});"
    blocks = [node for node in below(fix_site.statement()) if node.type == "statement_block"]
    if not blocks:
        return [fix_site.on_top(declaration)]
    if fix_site.chance(0.5):
        return [inside(fix_site.pick(blocks), f" {declaration}")]
    return [fix_site.on_top(declaration), inside(fix_site.pick(blocks), f" {shown}")]


def odd_name(fix_site: JavaScriptFixSite) -> list[TextEdit]:
    old = fix_site.variable()
    new = fix_site.pick(names.declared(fix_site.tree.nodes) if fix_site.chance(0.2) else listed("odd names"))
    return [
        replace(node, new) for node in fix_site.tree.nodes if "identifier" in node.type and text(node) == old
    ]
