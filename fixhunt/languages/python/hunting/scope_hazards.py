"""Hazards in the names and statements around a fix."""

import ast
import re
from textwrap import indent

from fixhunt.languages.python.hunting.fix_site import PythonFixSite
from fixhunt.languages.python.hunting.source import FUNCTIONS, with_prelude

# $ is a block.
_PROGRAM_SCOPES = [
    "def main():\n$\nmain()",
    "class Scope:\n$",
    "import asyncio\nasync def main():\n$\nasyncio.run(main())",
]
_PROGRAM_SCOPES += [
    "def main():\n$\n    yield 0\nprint(*main())",
    "class Scope:\n  def main(self):\n$\nScope().main()",
]
_BLOCKS = [
    "for _ in range(2):\n$",
    "if 1:\n$",
    "if 0:\n$",
    "try:\n$\nfinally:\n    print(@)",
    "if 0:\n    pass\nelse:\n$",
]
_BLOCKS += [
    "try:\n$\nexcept Exception:\n    print(@)",
    "class Scope:\n$",
    "with contextlib.suppress(Exception):\n$",
]
_DECORATORS = ["staticmethod", "classmethod", "functools.cache", "dataclasses.dataclass(slots=True)"]
_EXTRAS = [
    "print(@)",
    "print(0)",
    "pass",
    "'text'",
    "break",
    "continue",
    "return",
    "@ = 1",
    "del @",
    "@.clear()",
    "@.pop()",
]
_EXTRAS += [
    "@ = @",
    "if len(@) < 5: @ += @",
    "if @: break",
    "import os",
    "@: int",
    "print((lambda: @)())",
    "raise KeyError",
]


def scope(fix_site: PythonFixSite) -> str:
    source, rng = fix_site.source, fix_site.rng
    if rng.random() < 0.5:
        statement = rng.choice(fix_site.statements)
        margin = source.margin(statement)
        body = indent(source.code(statement), "    ").replace(f"\n    {margin}", "\n    ")
        block = rng.choice(_BLOCKS).replace("@", rng.choice(fix_site.names or ["0"])).replace("$", body)
        return fix_site.needing(source.replaced([statement], indent(block, margin).lstrip()), block)
    first = rng.choice([0, source.spans.start(_top(fix_site, rng.choice(fix_site.statements)))])
    head, rest = source.between(0, first), source.between(first, len(source.spans.source))
    return head + rng.choice(_PROGRAM_SCOPES).replace("$", indent(rest.rstrip("\n"), "    ")) + "\n"


def _top(fix_site: PythonFixSite, statement: ast.stmt) -> ast.stmt:
    chain = [statement, *fix_site.source.ancestors(statement)]
    return next(node for node in reversed(chain) if isinstance(node, ast.stmt))


def read_elsewhere(fix_site: PythonFixSite) -> str:
    """A name that the fix may bind differently is read before, after or from another scope."""
    source, rng = fix_site.source, fix_site.rng
    name, statement = rng.choice(fix_site.names), rng.choice(fix_site.statements)
    outer = fix_site.outermost(statement)
    function = next((node for node in source.ancestors(statement) if isinstance(node, FUNCTIONS)), None)
    forms = [
        [source.after(outer, f"print({name})")],
        [source.before(outer, f"{name} = 0"), source.after(outer, f"print({name})")],
        [source.before(outer, f"def peek():\n    return {name}"), source.after(outer, "print(peek())")],
        [source.after(outer, f"del {name}")],
    ]
    if function and rng.random() < 0.6:
        first, end = function.body[0], len(source.spans.source)
        body = indent(source.between(source.spans.start(first), source.spans.end(function)), "    ").lstrip()
        margin = source.margin(first)
        guarded = f"try:\n{margin}    {body}\n{margin}finally:\n{margin}    print({name})"
        forms = [
            [source.before(first, f"global {name}"), (end, end, f"\nprint({name})\n")],
            [(source.spans.start(first), source.spans.end(function), guarded)],
        ]
    return source.edited(rng.choice(forms))


def name_clash(fix_site: PythonFixSite) -> str:
    source, rng = fix_site.source, fix_site.rng
    outer = fix_site.outermost(rng.choice(fix_site.statements))
    used = [
        node.id
        for node in fix_site.expressions
        if isinstance(node, ast.Name) and node.id not in fix_site.names
    ]
    name = rng.choice(fix_site.introduced or used)
    forms = [
        with_prelude(f"{source.text}\nprint({name})\n", f'{name} = "mine"'),
        source.edited([source.before(outer, f'{name} = "mine"'), source.after(outer, f"print({name})")]),
        source.edited([source.after(outer, f'{name} = "mine"')]),
        re.sub(rf"\b{rng.choice(fix_site.names or [name])}\b", name, source.text),
    ]
    return rng.choice(forms)


def extra_statement(fix_site: PythonFixSite) -> str:
    source, rng = fix_site.source, fix_site.rng
    changed = rng.choice(fix_site.statements)
    statement = rng.choice([node for node in ast.walk(changed) if isinstance(node, ast.stmt)])
    code, extra = (
        source.code(statement),
        rng.choice(_EXTRAS).replace("@", rng.choice(fix_site.names or ["0"])),
    )
    clause = f"{rng.choice(['else', 'else', 'finally', 'elif 1', 'except KeyError'])}:\n    {extra}"
    twice = code.replace(f"\n{source.margin(statement)}", "\n")
    edits = [source.before(statement, extra), source.after(statement, extra), source.after(statement, twice)]
    if hasattr(statement, "body"):
        edits += [source.after(statement, clause)] * 2
    return source.edited([rng.choice(edits)])


def signature(fix_site: PythonFixSite) -> str:
    source, rng = fix_site.source, fix_site.rng
    around = [node for statement in fix_site.statements for node in (statement, *source.ancestors(statement))]
    lambdas = [node for node in fix_site.expressions if isinstance(node, ast.Lambda)]
    node = rng.choice([*lambdas, *(node for node in around if isinstance(node, (*FUNCTIONS, ast.ClassDef)))])
    code = source.code(node)
    extra = rng.choice(
        ["extra=1", "*rest", "**named", "/", "*, extra=1", "extra", "metaclass=type", "int", "*()"]
    )
    closing = r"(?=:)" if isinstance(node, ast.Lambda) else r"(?=\)(?: ->.*)?:)"
    forms = [re.sub(closing, f", {extra}", code, count=1).replace("(, ", "(").replace("lambda,", "lambda")]
    if isinstance(node, ast.stmt):
        forms.append(f"@{rng.choice(_DECORATORS)}\n{source.margin(node)}{code}")
    return fix_site.needing(source.replaced([node], text := rng.choice(forms)), text.partition("\n")[0])
