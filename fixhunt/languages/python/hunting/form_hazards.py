"""Hazards in the parts of a statement that are no values: its gaps, its types and its clauses."""

import ast
import re

from fixhunt.languages.python.hunting import values
from fixhunt.languages.python.hunting.fix_site import PythonFixSite

_GAPS = ["", " ", " \\\n", "\\\n ", "\n", "  # a comment\n", "\x0c", "\n\n"]
_BOUNDARY = re.compile(r"(?<=\S) +(?=\S)|(?<=[(\[{,.:=])|(?=[)\]},.:(\[=])")
# $ is a type.
_TYPES = [
    "None",
    '"int"',
    '"$"',
    "'$'",
    "$ | None",
    "None | $",
    "$ | $",
    "($)",
    "(\n$\n)",
    "list[$]",
    "tuple[$, ...]",
    "tuple[()]",
    "*tuple[$]",
    "typing.Literal[1, True]",
    'typing.Literal["a b"]',
    "typing.Optional[$]",
    'typing.Union[$, "int"]',
    'typing.Annotated[$, "a b"]',
    "typing.ClassVar[$]",
    "typing.Callable[[$], None]",
    "typing.NoReturn",
]
_LONG_LINES = [
    'print("""a\n        b\n""")',
    'print("a\\\n        b")',
    'print(f"""a\n        {1}""")',
    "print(1,\n2)",
    "print(1) \\\n",
    "print(1)\n# a comment",
    "\\\nprint(1)",
]
_CLAUSES = [" if 0", " if 1 if n", " for _ in [0, 1]", " if (w := 1)"]


def token_gap(fix_site: PythonFixSite) -> str:
    """Another gap between two tokens, at or beside what the fix changes."""
    source, rng = fix_site.source, fix_site.rng
    start, end = rng.choice(fix_site.changed)
    start, end = max(start - 12, 0), min(end + 12, len(source.spans.source))
    text = source.between(start, end)
    gap = rng.choice(list(_BOUNDARY.finditer(text)))
    return source.edited([(start, end, text[: gap.start()] + rng.choice(_GAPS) + text[gap.end() :])])


def at_the_change(fix_site: PythonFixSite) -> str:
    """A fragment right where the fix edits a string."""
    source, rng = fix_site.source, fix_site.rng
    strings = [source.span(e) for e in source.expressions if isinstance(e, ast.Constant | ast.JoinedStr)]
    places = {place + step for span in fix_site.changed for place in span for step in (-1, 0, 1)}
    place = rng.choice([each for each in sorted(places) if any(a < each < b for a, b in strings)])
    return source.edited([(place, place, rng.choice([*values.FRAGMENTS, "\\", "\\", "\\0", "\\x4"]))])


def another_annotation(fix_site: PythonFixSite) -> str:
    source = fix_site.source
    inside = {node for annotation in source.annotations for node in ast.walk(annotation)}
    whole = (
        e for e in source.expressions if e in inside and getattr(source.parents[e], "value", None) is not e
    )
    node = fix_site.rng.choice([e for e in whole if not isinstance(e, ast.Tuple | ast.List)])
    text = fix_site.rng.choice(_TYPES).replace("$", source.code(node))
    return fix_site.needing(source.replaced([node], text), text)


def long_line(fix_site: PythonFixSite) -> str:
    """A statement of several lines in a block, which the fix may have to indent."""
    source, rng = fix_site.source, fix_site.rng
    changed = rng.choice(fix_site.statements)
    inner = rng.choice([node for node in ast.walk(changed) if isinstance(node, ast.stmt)])
    start = source.spans.start(inner)
    return source.edited([(start, start, f"{rng.choice(_LONG_LINES)}\n{source.margin(inner)}")])


def extra_part(fix_site: PythonFixSite) -> str:
    """One more entry, clause, target or name, where the syntax takes any number of them."""
    source, rng = fix_site.source, fix_site.rng
    nodes = [node for statement in fix_site.statements for node in ast.walk(statement)]
    return source.edited([rng.choice([edit for node in nodes for edit in _extra_parts(fix_site, node)])])


def _extra_parts(fix_site: PythonFixSite, node: ast.AST) -> list[tuple[int, int, str]]:
    source = fix_site.source

    def after(last: ast.expr | ast.stmt, *texts: str) -> list[tuple[int, int, str]]:
        return [(source.spans.end(last), source.spans.end(last), text) for text in texts]

    match node:
        case ast.Dict(keys=[*_, ast.expr() as key], values=[*_, value]):
            return after(value, f", {source.code(key)}: 9", ", **{}", ", 1: 1, 1.0: 2", ', "b c": 1', ",")
        case ast.comprehension(iter=last):
            return after(last, *_CLAUSES)
        case ast.Assign(targets=[target, *_]):
            return after(target, " = other", ": int", ",")
        case ast.For(target=target):
            return after(target, ",", ", *rest", ".real")
        case ast.withitem(context_expr=value, optional_vars=name):
            return after(name or value, ', open("b", "w") as other', ",")
        case ast.Raise(exc=ast.expr() as error, cause=None):
            return after(error, " from None", "from None", " from KeyError()")
        case ast.Assert(test=test, msg=None):
            return after(test, ', "why"')
        case ast.Import() | ast.ImportFrom():
            return after(node, " as other", ", __name__ as name", ", os.path", "; import os")
    return []
