"""Leading the calls of a Python test through hooks/fixhunt_calls.py."""

import ast
from collections.abc import Iterator

from fixhunt.languages.language import CallSite, Mark
from fixhunt.languages.python.syntax import Spans, parse

# These look at the frame that calls them.
_LEFT_ALONE = {"super", "locals", "globals", "vars", "dir", "eval", "exec"}


def call_sites(file: str, source: bytes) -> Iterator[CallSite]:
    tree = parse(source) if file.endswith(".py") else None
    spans = Spans(source)
    for call in _calls(tree) if tree else ():
        start, end = spans.start(call.func), spans.end(call.func)
        callee = source[start:end].decode(errors="replace")
        if callee not in _LEFT_ALONE:
            yield CallSite(callee, Mark(start, b'__import__("fixhunt_calls").at(%d, ', end, b")"))


def _calls(tree: ast.AST) -> Iterator[ast.Call]:
    """Older releases allow no such call in a decorator, and no second pair of quotes in an f-string."""
    pending = [tree]
    while pending:
        node = pending.pop()
        if isinstance(node, ast.Call):
            yield node
        if not isinstance(node, ast.JoinedStr):
            decorators = getattr(node, "decorator_list", ())
            pending += [child for child in ast.iter_child_nodes(node) if child not in decorators]
