"""Hazards in how code is written, which a fix that splices text can trip over."""

import ast
import re

from fixhunt.languages.python.hunting.fix_site import PythonFixSite

# Each keeps the value of $, and binds more loosely than it did.
_LOOSE = [
    "$ if 1 else 0",
    "0 if 0 else $",
    "$ or $",
    "0 or $",
    "1 and $",
    "w := $",
    "$ * 1",
    "$ + $",
    "-$",
    "not $",
    "$ == $",
]
_LOOSE += [
    "$, $",
    "$,",
    "lambda: $",
    "n for n in $",
    "*$,",
    "$ | $",
    "{1: $}[1]",
    "{$}.pop()",
    "yield $",
    "await $",
]
_TIGHT = [
    "$.__class__",
    "$[0]",
    "$[::-1]",
    "-$",
    "$ * 2",
    "2 * $",
    "$ ** 2",
    "not $",
    "$ == 1",
    "$ is None",
    "1 - $",
    "$ + $",
]
_TIGHT += [
    "0 and $",
    "$ and 0",
    "$ if 0 else 1",
    "1 if $ else 2",
    "[*$]",
    "[n for n in [0] if $]",
    "[n for n in $]",
    "$ in [1]",
]
_TIGHT += [
    'f"{$}"',
    "f'{$}'",
    'f"{$!s:>9}"',
    "(lambda: $)()",
    "[$ for _ in [0]]",
    "$.real",
    "$.__str__()",
    '"%s" % $',
    "[$, 1]",
]
_TIGHT += ['f"{ $ }"', 'f"""{$}"""', 'f"{1:{$}}"', "{$: 1}", "dict(a=$)", "1 == $", "0 < $ < 9", "[0, 1][$:]"]
_GLUED = [
    "1 if$else 2",
    "0 or$",
    "$or 0",
    "not$",
    "[n for n in$]",
    "[$for _ in[0]]",
    "$in[0]",
    "$if 1 else 0",
    "0 if 0 else$",
]
_TOKEN = re.compile(
    r"""(?s)[a-zA-Z]*(?:\"\"\".*?\"\"\"|'''.*?'''|"(?:\\.|[^"\\])*"|'(?:\\.|[^'\\])*')|[\w.]+|[-+*/<>=!:|&]+|\S"""
)


def loose_operand(fix_site: PythonFixSite) -> str:
    code = fix_site.source.code(node := fix_site.rng.choice(fix_site.operands))
    text = fix_site.rng.choice(_LOOSE).replace("$", code)
    return fix_site.rewrite(node, fix_site.rng.choice([text, f"({text})"]))


def tight_context(fix_site: PythonFixSite) -> str:
    code = fix_site.source.code(node := fix_site.rng.choice(fix_site.sites))
    inner = fix_site.rng.choice([code, code, code, f"({code})"])
    return fix_site.source.replaced([node], f"({fix_site.rng.choice(_TIGHT).replace('$', inner)})")


def parentheses(fix_site: PythonFixSite) -> str:
    rng = fix_site.rng
    code = fix_site.source.code(node := rng.choice(rng.choice([fix_site.expressions, fix_site.sites])))
    gap = rng.choice(["\n", "\n    ", "  # a comment\n", " \\\n", "  # (a, b)\n"])
    places = [found.start() for found in _TOKEN.finditer(code)][1:] + [
        found.start() for found in re.finditer(r"\.(?=[a-z])", code)
    ]
    place = rng.choice(places or [0])
    broken = f"{code[:place]}{gap}{code[place:]}"
    return fix_site.rewrite(
        node, rng.choice([f"({code})", f"(({code}))", f"({gap}{code}{gap})", f"({broken})", broken, broken])
    )


def glued_tokens(fix_site: PythonFixSite) -> str:
    source, rng = fix_site.source, fix_site.rng
    node = rng.choice(rng.choice([fix_site.sites, fix_site.sites, fix_site.operands]))
    code, (start, end) = source.code(node), source.span(node)
    text = rng.choice([code, f"({code})", _with_an_end_in_parentheses(fix_site, node)])
    if rng.random() < 0.5:
        return source.replaced([node], f"({rng.choice(_GLUED).replace('$', text)})")
    spaces_before = len(source.between(0, start)) - len(source.between(0, start).rstrip(" "))
    is_first = not source.spans.indent(start).strip()
    spaces_after = source.between(end, end + 1) == " "
    return source.edited([(start - (0 if is_first else spaces_before), end + spaces_after, text)])


def _with_an_end_in_parentheses(fix_site: PythonFixSite, node: ast.expr) -> str:
    """A keyword needs no space beside a parenthesis, which a fix may then take away."""
    source, (start, end) = fix_site.source, fix_site.source.span(node)
    parts = [source.span(part) for part in ast.walk(node) if part in fix_site.expressions]
    first, last = fix_site.rng.choice([span for span in parts if span[0] == start or span[1] == end])
    return f"{source.between(start, first)}({source.between(first, last)}){source.between(last, end)}"


def layout(fix_site: PythonFixSite) -> str:
    source, rng = fix_site.source, fix_site.rng
    statement = rng.choice(fix_site.statements)
    code, margin = source.code(statement), source.margin(statement)
    start, end = source.span(statement)
    forms = [
        f"{code}; print(0)",
        f"print(0); {code}",
        f"{code};",
        f"if 1: {code}",
        f"if 0: {code}",
        f"{code}  # a comment",
    ]
    forms += [
        f"print(0); \\\n{margin}{code}",
        f"{code} \\\n{margin}; print(0)",
        f"\\\n{margin}{code}",
        f"{code} \\\n",
        f"\x0c{margin}{code}",
    ]
    forms += [
        re.sub(r":\n\s+", ": ", code),
        re.sub(r" (?=\S)", " \\\\\n ", code, count=1),
        f"{code}\n{margin}'text'",
        f"if 0: {code}; print(0)",
    ]
    whole = [
        source.text.rstrip("\n"),
        source.text.replace("    ", "\t"),
        source.text.replace("    ", " "),
        source.text.replace("\n", "\r\n"),
        source.text.replace("\n", "\r"),
    ]
    return rng.choice([source.edited([(start, end, rng.choice(forms))])] * 4 + [rng.choice(whole)])


def odd_name(fix_site: PythonFixSite) -> str:
    attributes = [node.attr for node in fix_site.expressions if isinstance(node, ast.Attribute)]
    keywords = [
        k.arg for node in fix_site.expressions if isinstance(node, ast.Call) for k in node.keywords if k.arg
    ]
    old = fix_site.rng.choice([*fix_site.names, *attributes, *keywords])
    return re.sub(
        rf"\b{old}\b",
        fix_site.rng.choice(["_", "__private", "ﬁ", "match", "é", "_x", "X"]),
        fix_site.source.text,
    )
