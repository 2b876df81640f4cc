"""Leading the calls of a JavaScript or TypeScript test through hooks/calls.cjs."""

import re
from collections.abc import Iterator

from fixhunt.languages.javascript.syntax import grammar_for
from fixhunt.languages.language import CallSite, Mark
from fixhunt.languages.nodes import text, walk

# A compiler looks for some of these by name, and the rest can't move into an arrow function.
_LEFT_ALONE = re.compile(
    r"^(?:require|import|super|eval|jest|vi|describe|it|test)\b|\b(?:await|yield)\b|\?\."
)


def call_sites(file: str, source: bytes) -> Iterator[CallSite]:
    grammar = grammar_for(file)
    root = grammar.parse(source) if grammar else None
    # TypeScript would refuse to spread a list of unknown length into a typed function.
    cast = b" as any" if "ts" in file.rpartition(".")[2] else b""
    before = b"Object(globalThis)._fixhunt_call_(%d, (..._given" + (b": any[]" if cast else b"") + b") => ("
    for call in (node for node in walk(root) if node.type == "call_expression") if root else ():
        callee, arguments = call.child_by_field_name("function"), call.child_by_field_name("arguments")
        is_plain = callee and arguments and arguments.type == "arguments" and call.child_count == 2
        if callee and is_plain and not _LEFT_ALONE.search(text(callee)):
            after = cast + b")(..._given))"
            yield CallSite(text(callee), Mark(callee.start_byte, before, callee.end_byte, after))
