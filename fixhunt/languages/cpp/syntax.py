"""The grammar of C and C++, and help for it with source that it would misread."""

import re
from functools import partial

from fixhunt.domain.fix import Edit, splice
from fixhunt.languages.trees import Grammar, plain_parts

GRAMMAR = Grammar("tree_sitter_cpp.language", partial(plain_parts, pragma=re.compile(rb"\\\s*$")))

# In `class LIB_API Name {`, which the parser takes for a function.
_EXPORT_MACRO = re.compile(
    rb"\b(?:class|struct)\s+([A-Z_][A-Z\d_]+(?:\([^()\n]*\))?)\s+(?!final\b)\w+\s*(?:final\s*)?[:{]"
)
# From `#if` to `#endif`, after a line that breaks off in the midst of an expression.
_CONDITIONAL_OPERAND = re.compile(
    rb"""(?m)^[ \t]*[^#/*\s][^\n]*[,("|&=][ \t\r]*\n"""
    rb"([ \t]*#[ \t]*if.*\n(?:(?![ \t]*#[ \t]*(?:if|endif)).*\n)*[ \t]*#[ \t]*endif)"
)


def readable(source: bytes) -> tuple[bytes, list[range]]:
    """The source with blanks for what misleads the parser, and where those are. Every offset stays."""
    blanks = [
        range(*found.span(1))
        for pattern in (_EXPORT_MACRO, _CONDITIONAL_OPERAND)
        for found in pattern.finditer(source)
    ]
    for blank in blanks:
        source = splice(source, [Edit(blank.start, blank.stop, b" " * len(blank))])
    # In a string, the parser takes only a plain newline after a backslash.
    return source.replace(b"\\\r\n", b" \\\n"), blanks
