"""Turning an example into programs that run on plain values and print what happens."""

from collections.abc import Iterator, Sequence
from random import Random

from tree_sitter import Node

from fixhunt.languages.javascript.hunting import names, stand_ins
from fixhunt.languages.javascript.hunting.tree import (
    DECLARATIONS,
    Tree,
    above,
    below,
    parse,
    plays,
)
from fixhunt.languages.javascript.marks import FUNCTIONS
from fixhunt.languages.javascript.syntax import code_in, is_directive
from fixhunt.languages.nodes import parent_type, replace, text

_NUMBERS, _STRINGS, _ARRAYS = ("2", "3", "5"), ('"a b"', '" c "', '"12"'), ("[1, 2, 3]", "[4, 5]", '["a"]')
_PALETTES = (_NUMBERS, ("0", "1"), _STRINGS, _ARRAYS)
_OWNERS = [
    (_ARRAYS, "at concat entries every fill filter find flat forEach includes indexOf join keys lastIndexOf"),
    (_ARRAYS, "findIndex flatMap length map pop push reduce reverse shift slice some sort splice unshift"),
    (_STRINGS, "charAt charCodeAt endsWith match padEnd padStart repeat replace replaceAll split startsWith"),
    (_STRINGS, "substr substring toLowerCase toUpperCase trim trimEnd trimLeft trimRight trimStart"),
    (_NUMBERS, "toFixed toPrecision"),
    (("/a/",), "exec test"),
    (("new Set([1, 2])",), "add has size"),
    (("new Date(0)",), "getTime"),
    (("Promise.resolve(1)",), "catch finally then"),
]
_ONLY_TYPES = ("interface_declaration", "type_alias_declaration")
_BY_PROPERTY = {name: values for values, listing in _OWNERS for name in listing.split()}


def runnable(example: str, rng: Random) -> list[str]:
    tree = parse(example)
    if not tree:
        return [example]
    return [stand_ins.with_stand_ins(tree, program) for program in _printing(tree, example, rng)]


def _printing(tree: Tree, example: str, rng: Random) -> list[str]:
    free = [name for name in names.free(tree) if not stand_ins.provides(name)]
    if not free and ("console.log(" in example or "expect(" in example):
        return [example]
    # Printing a statement's value shows more, but some rules only fire on a value that is dropped.
    printed = tree.edited(replace(node, f"console.log({text(node)})") for node in _dropped_values(tree))
    programs = []
    for palette in _PALETTES:
        shift = rng.randrange(len(palette))
        values = [*palette[shift:], *palette[:shift]]
        bindings = "".join(
            f"let {name} = {_value(name, names.uses(tree, name), values[index % len(values)])};\n"
            for index, name in enumerate(free)
        )
        assigned = [name for name in free if any(plays(use, "left") for use in names.uses(tree, name))]
        shown = "".join(f"console.log({each});\n" for each in [*_results(tree, values), *assigned])
        programs += [f"{bindings}{body.rstrip()}\n{shown}" for body in (printed, example)]
    if _awaits_at_the_top(tree):
        # Node would take it for a module or a script by how the `await` happens to be written.
        programs = [f"(async () => {{\n{program}}})();\n" for program in programs]
    return list(dict.fromkeys(programs))


def _awaits_at_the_top(tree: Tree) -> bool:
    waits = (node for node in tree.nodes if node.type == "await_expression")
    is_module = any(node.type in ("import_statement", "export_statement") for node in tree.nodes)
    return not is_module and any(all(outer.type not in FUNCTIONS for outer in above(node)) for node in waits)


def _dropped_values(tree: Tree) -> list[Node]:
    statements = (node for node in tree.root.named_children if node.type == "expression_statement")
    values = (code_in(node)[0] for node in statements if not is_directive(node))
    return [node for node in values if not text(node).startswith("console.")]


def _value(name: str, uses: Sequence[Node], plain: str) -> str:
    """What fits the way in which the name is used."""
    if any(plays(use, "constructor") or parent_type(use) == "class_heritage" for use in uses):
        return "class {}"
    if any(plays(use, "function") for use in uses):
        return f'(...all) => (console.log("{name}", ...all), {plain})'
    members: dict[str, list[Node]] = {}
    for use in uses:
        if use.parent and use.parent.type == "member_expression":
            members.setdefault(text(use.parent.child_by_field_name("property")), []).append(use.parent)
    if known := [_BY_PROPERTY[key] for key in members if key in _BY_PROPERTY]:
        return plain if plain in known[0] else known[0][0]
    own = {key: nodes for key, nodes in members.items() if key not in ("hasOwnProperty", "toString")}
    if members:
        return "{ " + ", ".join(f"{key}: {_value(key, nodes, plain)}" for key, nodes in own.items()) + " }"
    return _ARRAYS[0] if any(map(_is_collection, uses)) else plain


def _is_collection(use: Node) -> bool:
    is_iterated = parent_type(use) == "for_in_statement" and plays(use, "right")
    return is_iterated or plays(use, "object") or parent_type(use) == "spread_element"


def _results(tree: Tree, values: Sequence[str]) -> Iterator[str]:
    """An expression for each thing that the example defines."""
    for statement in tree.root.named_children:
        statement = statement.child_by_field_name("declaration") or statement
        for node in code_in(statement) if statement.type in DECLARATIONS else [statement]:
            target = node.child_by_field_name("name")
            if target and node.type not in _ONLY_TYPES:
                value = node.child_by_field_name("value") or node
                for name in names.declared(below(target)):
                    yield from _exercised(name, value, values)


def _exercised(name: str, value: Node, values: Sequence[str]) -> Iterator[str]:
    if value.type in FUNCTIONS:
        yield f"{name}({_arguments(value, values)})"
        return
    is_class = value.type in ("class", "class_declaration")
    instance = f"new {name}()" if is_class else name
    yield instance
    for member in (value.child_by_field_name("body") or value).named_children:
        key, modifiers = member.child_by_field_name("name"), {child.type for child in member.children}
        if member.type == "method_definition" and text(key).isidentifier() and text(key) != "constructor":
            access = f"{name if 'static' in modifiers else instance}.{text(key)}"
            yield access if modifiers & {"get", "set"} else f"{access}({_arguments(member, values)})"


def _arguments(function: Node, values: Sequence[str]) -> str:
    listing = function.child_by_field_name("parameters") or function.child_by_field_name("parameter")
    inner = [node for node in below(function) if node.type == "identifier"]
    return ", ".join(
        _value(name, [node for node in inner if text(node) == name], values[index % len(values)])
        for index, name in enumerate(names.declared(below(listing)) if listing else [])
    )
