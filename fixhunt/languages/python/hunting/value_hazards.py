"""Hazards in what expressions evaluate to, and in when they do."""

import ast
import re

from fixhunt.languages.python.hunting import values
from fixhunt.languages.python.hunting.fix_site import PythonFixSite

# It prints a label, not the value, whose type a fix may change with no harm done.
_NOTE = "def note(label, value):\n    print(label)\n    return value"
_OVERRIDES = {
    "__eq__": "lambda self, other: True\n    __hash__ = lambda self: 0",
    "__bool__": "lambda self: False",
    "__format__": 'lambda self, spec: "format"',
    "__iter__": "lambda self: iter([9])",
    "__contains__": "lambda self, item: True",
}
_OPERATORS = [
    ["+", "-", "*", "/", "//", "%", "**", "|", "&", "<<"],
    ["<", "<=", ">", ">=", "==", "!=", "is", "is not", "in", "not in"],
    ["and", "or"],
]


def _any_value(fix_site: PythonFixSite) -> ast.expr:
    return fix_site.rng.choice(
        fix_site.rng.choice([each for each in (fix_site.leaves, fix_site.inputs) if each])
    )


def another_type(fix_site: PythonFixSite) -> str:
    return fix_site.rewrite(_any_value(fix_site), fix_site.rng.choice(values.OTHER_TYPES))


def edge_value(fix_site: PythonFixSite) -> str:
    node = _any_value(fix_site)
    everything = [*values.NUMBERS, *values.TEXTS, *values.COLLECTIONS]
    pool = everything if isinstance(node, ast.Name) else values.alike(getattr(node, "value", None))
    # Often another value in the program, so that two of them are equal.
    neighbour = fix_site.source.code(_any_value(fix_site))
    return fix_site.rewrite(node, fix_site.rng.choice([*pool, *[neighbour, f"float({neighbour})"] * 2]))


def _string(fix_site: PythonFixSite) -> tuple[ast.expr, re.Match[str]]:
    candidates = [
        e
        for e in [*fix_site.expressions, *fix_site.expressions, *fix_site.inputs]
        if isinstance(e, ast.Constant | ast.JoinedStr)
    ]
    parsed = (
        (e, re.fullmatch(r"(?s)([a-zA-Z]*)(\"\"\"|'''|\"|')(.*)\2", fix_site.source.code(e)))
        for e in candidates
    )
    return fix_site.rng.choice([(node, match) for node, match in parsed if match])


def string_content(fix_site: PythonFixSite) -> str:
    node, match = _string(fix_site)
    prefix, quote, body = match.groups()
    place = fix_site.rng.choice([0, len(body), fix_site.rng.randint(0, len(body))])
    rest = body[place + (fix_site.rng.random() < 0.2) :]
    return fix_site.rewrite(
        node, f"{prefix}{quote}{body[:place]}{fix_site.rng.choice(values.FRAGMENTS)}{rest}{quote}"
    )


def string_form(fix_site: PythonFixSite) -> str:
    node, match = _string(fix_site)
    prefix, quote, body = match.groups()
    rng, place = fix_site.rng, fix_site.rng.randint(0, len(body))
    other = rng.choice(["'", '"', '"""', "'''"])
    marked = rng.choice(["r", "b", "u", "f", "rf", "rb", "R", ""])
    head = f"{prefix}{quote}{body[:place]}{quote}"
    forms = [
        f"{marked}{quote}{body}{quote}",
        f"{prefix}{other}{body}{other}",
        f"{head}{rng.choice([' ', ''])}{rng.choice([prefix, marked])}{other}{body[place:]}{other}",
        f"({head}\n  {prefix}{quote}{body[place:]}{quote})",
        f"{other}{other}{match[0]}",
        f"{match[0]}{other}x{other}",
        f'{prefix}"""{body[:place]}\n{body[place:]}"""',
    ]
    return fix_site.rewrite(node, rng.choice(forms))


def side_effects(fix_site: PythonFixSite) -> str:
    source, rng = fix_site.source, fix_site.rng
    if rng.random() < 0.3:
        chosen = [leaf for leaf in fix_site.leaves if isinstance(leaf, ast.Name) or rng.random() < 0.5]
        return fix_site.needing(
            source.edited((*source.span(e), f"note({n}, {source.code(e)})") for n, e in enumerate(chosen)),
            "",
            _NOTE,
        )
    code = source.code(node := rng.choice(fix_site.operands))
    forms = [
        f"note(1, {code})",
        f"note(1, {code})",
        f"[note(1, {code})][0]",
        f"(print(0) or {code})",
    ]
    return fix_site.rewrite(node, rng.choice(forms), _NOTE)


def overridden_method(fix_site: PythonFixSite) -> str:
    node = fix_site.rng.choice(
        [e for e in [*fix_site.leaves, *fix_site.inputs] if not isinstance(e, ast.Name)]
    )
    code = fix_site.source.code(node)
    base = type(node.value).__name__ if isinstance(node, ast.Constant) else type(node).__name__.lower()
    method = fix_site.rng.choice(list(_OVERRIDES))
    return fix_site.rewrite(node, f"Own({code})", f"class Own({base}):\n    {method} = {_OVERRIDES[method]}")


def aliasing(fix_site: PythonFixSite) -> str:
    source, rng = fix_site.source, fix_site.rng
    name, statement = rng.choice(fix_site.names), rng.choice(fix_site.statements)
    if rng.random() < 0.6:
        code = source.code(node := rng.choice(fix_site.operands))
        return source.replaced(
            [node],
            rng.choice(
                [name, name, f"len({name})", f"({name}, {code})[1]", f"{name}[0]", f"({name} := {code})"]
            ),
        )
    outer = fix_site.outermost(statement)
    return source.edited([source.before(outer, f"alias = {name}"), source.after(outer, "print(alias)")])


def operator(fix_site: PythonFixSite) -> str:
    source, rng = fix_site.source, fix_site.rng
    node = rng.choice([e for e in fix_site.operands if isinstance(e, ast.BinOp | ast.Compare | ast.BoolOp)])
    left, right = [child for child in ast.iter_child_nodes(node) if isinstance(child, ast.expr)][:2]
    family = _OPERATORS[[ast.BinOp, ast.Compare, ast.BoolOp].index(type(node))]
    one, other, sign = (
        source.code(left),
        source.code(right),
        source.between(source.span(left)[1], source.span(right)[0]),
    )
    forms = [
        f"{one} {rng.choice(family)} {other}",
        f"{other}{sign}{one}",
        f"{source.code(node)}{sign}{rng.choice([one, other])}",
    ]
    return source.replaced([node], rng.choice(forms))


def arguments(fix_site: PythonFixSite) -> str:
    source, rng = fix_site.source, fix_site.rng
    node = rng.choice(
        [e for e in fix_site.operands if isinstance(e, ast.Call | ast.List | ast.Tuple | ast.Set)]
    )
    if isinstance(node, ast.Call):
        items = [source.code(each) for each in node.args] + [
            f"{k.arg}={source.code(k.value)}" if k.arg else f"**{source.code(k.value)}" for k in node.keywords
        ]
        opening, closing = f"{source.code(node.func)}(", ")"
    else:
        items = [source.code(each) for each in node.elts]
        opening, closing = (
            "[]" if isinstance(node, ast.List) else "{}" if isinstance(node, ast.Set) else ("(", ",)")
        )
    index = rng.randrange(len(items) or 1)
    item = items[index] if items else "1"
    name, _, value = item.partition("=")
    replacements = [
        [f"*[{item}]"],
        [f"*{item}"],
        [item, item],
        [],
        [f"n for n in {item}"],
        [f"*({item}, {item})"],
        [item, "*()"],
    ]
    replacements += (
        [[f"**{{{name!r}: {value}}}"], [value]]
        if value
        else [[f"{rng.choice(['x', 'obj', 'object', 'iterable', 'value'])}={item}"]]
    )
    extra = rng.choice([*values.KEYWORDS, "**{}", "0", "1", "None", '"a"', "[]"])
    changed = rng.choice(
        [items[:index] + rng.choice(replacements) + items[index + 1 :]] * 2 + [[*items, extra], items[::-1]]
    )
    return fix_site.rewrite(node, f"{opening}{', '.join(changed)}{closing}")
