"""Which names a program declares, and which it leaves free. Scopes are not told apart."""

import re
from collections.abc import Iterable

from tree_sitter import Node

from fixhunt.languages.javascript.hunting.tree import Tree, binds
from fixhunt.languages.nodes import text

NAMES = ("identifier", "shorthand_property_identifier", "shorthand_property_identifier_pattern")
GLOBAL = re.compile(
    r"Array(Buffer)?|Big(Int|Int64Array|Uint64Array)|Boolean|Buffer|DataView|Date|Function|Infinity|Intl|JSON"
    r"|(Aggregate|Eval|Range|Reference|Syntax|Type|URI)?Error|(Float|Int|Uint)\d+(Clamped)?Array|Math|NaN"
    r"|Number|Object|Promise|Proxy|Reflect|RegExp|Response|String|Symbol|Text(De|En)coder|URL(SearchParams)?"
    r"|(Weak)?(Map|Set)|WeakRef|__dirname|__filename|arguments|(set|clear)(Timeout|Interval|Immediate)"
    r"|console|(de|en)codeURI(Component)?|eval|exports|global(This)?|isFinite|isNaN|module|parseFloat"
    r"|parseInt|process|queueMicrotask|require|structuredClone|undefined"
)


def declared(nodes: Iterable[Node]) -> list[str]:
    return list(dict.fromkeys(text(node) for node in nodes if binds(node)))


def mentioned(nodes: Iterable[Node]) -> list[str]:
    return list(dict.fromkeys(text(node) for node in nodes if node.type in (*NAMES, "undefined")))


def free(tree: Tree) -> list[str]:
    own = declared(tree.nodes)
    return [name for name in mentioned(tree.nodes) if name not in own and not GLOBAL.fullmatch(name)]


def uses(tree: Tree, name: str) -> list[Node]:
    return [node for node in tree.nodes if node.type in NAMES and text(node) == name]


def unused(tree: Tree, name: str) -> str:
    """The name, numbered if need be, so that a hazard can be applied twice."""
    numbered = (f"{name}{number if number > 1 else ''}" for number in range(1, len(tree.source) + 2))
    return next(each for each in numbered if not re.search(rf"\b{each}\b".encode(), tree.source))
