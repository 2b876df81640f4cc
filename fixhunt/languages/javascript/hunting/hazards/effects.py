"""Making evaluation visible: how often, in which order, on which object, and with what result."""

from fixhunt.languages.javascript.hunting.fix_site import JavaScriptFixSite, is_printing
from fixhunt.languages.javascript.hunting.templates import fill, listed
from fixhunt.languages.javascript.hunting.tree import LITERALS, below, inside, is_statement, is_value, plays
from fixhunt.languages.nodes import TextEdit, after, before, replace, text

_TRACER = "const <<>> = (label, value) => (console.log(label), value);"


def traced_twins(fix_site: JavaScriptFixSite) -> list[TextEdit]:
    operand = fix_site.operand()
    if fix_site.chance(0.3):
        name = fix_site.fresh("source")
        getter = f'const {name} = {{ get value() {{ console.log("read"); return {text(operand)}; }} }};\n'
        return [
            before(fix_site.statement(), getter),
            *(replace(n, f"{name}.value") for n in fix_site.twins(operand)),
        ]
    name = fix_site.fresh("trace")
    calls = (replace(twin, f'{name}("evaluated", {text(twin)})') for twin in fix_site.twins(operand))
    return [fix_site.on_top(fill(_TRACER, name)), *calls]


def traced_order(fix_site: JavaScriptFixSite) -> list[TextEdit]:
    name, kinds = (
        fix_site.fresh("trace"),
        fix_site.pick([{"identifier"}, {"identifier", *LITERALS}, LITERALS]),
    )
    leaves = [
        node
        for node in below(fix_site.site)
        if node.type in kinds and is_value(node) and not (is_printing(node) or plays(node, "function"))
    ]
    fix_site.pick(leaves)
    labels = list(dict.fromkeys(map(text, leaves)))
    calls = (replace(leaf, f"{name}({labels.index(text(leaf)) + 1}, {text(leaf)})") for leaf in leaves)
    return [fix_site.on_top(fill(_TRACER, name)), *calls]


def changing_operand(fix_site: JavaScriptFixSite) -> list[TextEdit]:
    """One that differs each time it is evaluated, or that changes what its neighbour reads."""
    operand, name = fix_site.operand(), fix_site.fresh("count")
    if fix_site.chance(0.4):
        return [replace(operand, f"(console.log({fix_site.variable()}), {text(operand)})")]
    new = fix_site.pick([f"{name}++", f"++{name}", f"[{text(operand)}][{name}++ * 0]"])
    return [
        fix_site.on_top(f"let {name} = 0;"),
        *(replace(twin, new) for twin in fix_site.twins(operand)),
        fix_site.at_the_end(f"console.log({name});"),
    ]


def converted_object(fix_site: JavaScriptFixSite) -> list[TextEdit]:
    operand, name = fix_site.operand(), fix_site.fresh("custom")
    value = fill(fix_site.pick(listed("converted objects")), text(operand))
    return [
        before(fix_site.statement(), f"const {name} = {value};\n"),
        *(replace(n, name) for n in fix_site.twins(operand)),
    ]


def subclassed(fix_site: JavaScriptFixSite) -> list[TextEdit]:
    node, name = fix_site.of_kind(("array", "new_expression")), fix_site.fresh("Derived")
    if base := node.child_by_field_name("constructor"):
        return [
            before(fix_site.statement(), f"class {name} extends {text(base)} {{}}\n"),
            replace(base, name),
        ]
    return [fix_site.on_top(f"class {name} extends Array {{}}"), replace(node, f"{name}.from({text(node)})")]


def identity(fix_site: JavaScriptFixSite) -> list[TextEdit]:
    """A copy is not its original, and changing one in place shows afterwards."""
    expression, name = fix_site.expression(), fix_site.variable()
    if fix_site.chance(0.5):
        return [after(fix_site.statement(), f"\nconsole.log({name});")]
    return [replace(expression, f"({text(expression)}) === {name}")]


def result_used(fix_site: JavaScriptFixSite) -> list[TextEdit]:
    statement = fix_site.near(lambda node: node.type == "expression_statement")
    expression = statement.named_children[0]
    return [replace(expression, f"console.log({text(expression)})")]


def extra_statement(fix_site: JavaScriptFixSite) -> list[TextEdit]:
    extra = fix_site.pick(listed("statements"))
    if fix_site.chance(0.4):
        return [inside(fix_site.of_kind(("statement_block",)), f" {extra}")]
    statement = fix_site.near(is_statement)
    return [before(statement, f"{extra} ") if fix_site.chance(0.5) else after(statement, f" {extra}")]
