"""Ruby's grammar, and what in a syntax tree carries meaning."""

import re
from collections.abc import Sequence
from typing import TYPE_CHECKING

from fixhunt.languages.trees import Grammar, plain_parts, text_of

if TYPE_CHECKING:
    from tree_sitter import Node

MAGIC_COMMENT = re.compile(rb"(?i)^#!|(?:frozen.string.literal|coding|shareable.constant.value)\s*[:=]")
_PLAIN_STRING = re.compile(rb"""(['"])([^'"\\#]*)\1""")


def _parts(node: "Node") -> Sequence["Node | bytes"]:
    plain = _PLAIN_STRING.fullmatch(text_of(node)) if node.type == "string" else None
    return [plain[2]] if plain else plain_parts(node, MAGIC_COMMENT)


GRAMMAR = Grammar("tree_sitter_ruby.language", _parts)
