"""Making evaluation visible: how often, in which order, on which object, and with what result."""

from fixhunt.hunting.dialects.javascript.spot import Spot, is_printing
from fixhunt.hunting.dialects.javascript.templates import fill, listed
from fixhunt.hunting.dialects.javascript.tree import (
    LITERALS,
    TextEdit,
    after,
    before,
    below,
    inside,
    is_statement,
    is_value,
    plays,
    replace,
    text,
)

_TRACER = "const <<>> = (label, value) => (console.log(label), value);"


def traced_twins(spot: Spot) -> list[TextEdit]:
    operand = spot.operand()
    if spot.chance(0.3):
        name = spot.fresh("source")
        getter = f'const {name} = {{ get value() {{ console.log("read"); return {text(operand)}; }} }};\n'
        return [before(spot.statement(), getter), *(replace(n, f"{name}.value") for n in spot.twins(operand))]
    name = spot.fresh("trace")
    calls = (replace(twin, f'{name}("evaluated", {text(twin)})') for twin in spot.twins(operand))
    return [spot.on_top(fill(_TRACER, name)), *calls]


def traced_order(spot: Spot) -> list[TextEdit]:
    name, kinds = spot.fresh("trace"), spot.pick([{"identifier"}, {"identifier", *LITERALS}, LITERALS])
    leaves = [
        node
        for node in below(spot.site)
        if node.type in kinds and is_value(node) and not (is_printing(node) or plays(node, "function"))
    ]
    spot.pick(leaves)
    labels = list(dict.fromkeys(map(text, leaves)))
    calls = (replace(leaf, f"{name}({labels.index(text(leaf)) + 1}, {text(leaf)})") for leaf in leaves)
    return [spot.on_top(fill(_TRACER, name)), *calls]


def changing_operand(spot: Spot) -> list[TextEdit]:
    """One that differs each time it is evaluated, or that changes what its neighbour reads."""
    operand, name = spot.operand(), spot.fresh("count")
    if spot.chance(0.4):
        return [replace(operand, f"(console.log({spot.variable()}), {text(operand)})")]
    new = spot.pick([f"{name}++", f"++{name}", f"[{text(operand)}][{name}++ * 0]"])
    return [
        spot.on_top(f"let {name} = 0;"),
        *(replace(twin, new) for twin in spot.twins(operand)),
        spot.at_the_end(f"console.log({name});"),
    ]


def converted_object(spot: Spot) -> list[TextEdit]:
    operand, name = spot.operand(), spot.fresh("custom")
    value = fill(spot.pick(listed("converted objects")), text(operand))
    return [
        before(spot.statement(), f"const {name} = {value};\n"),
        *(replace(n, name) for n in spot.twins(operand)),
    ]


def subclassed(spot: Spot) -> list[TextEdit]:
    node, name = spot.of_kind(("array", "new_expression")), spot.fresh("Derived")
    if base := node.child_by_field_name("constructor"):
        return [before(spot.statement(), f"class {name} extends {text(base)} {{}}\n"), replace(base, name)]
    return [spot.on_top(f"class {name} extends Array {{}}"), replace(node, f"{name}.from({text(node)})")]


def identity(spot: Spot) -> list[TextEdit]:
    """A copy is not its original, and changing one in place shows afterwards."""
    expression, name = spot.expression(), spot.variable()
    if spot.chance(0.5):
        return [after(spot.statement(), f"\nconsole.log({name});")]
    return [replace(expression, f"({text(expression)}) === {name}")]


def result_used(spot: Spot) -> list[TextEdit]:
    statement = spot.near(lambda node: node.type == "expression_statement")
    expression = statement.named_children[0]
    return [replace(expression, f"console.log({text(expression)})")]


def extra_statement(spot: Spot) -> list[TextEdit]:
    extra = spot.pick(listed("statements"))
    if spot.chance(0.4):
        return [inside(spot.of_kind(("statement_block",)), f" {extra}")]
    statement = spot.near(is_statement)
    return [before(statement, f"{extra} ") if spot.chance(0.5) else after(statement, f" {extra}")]
