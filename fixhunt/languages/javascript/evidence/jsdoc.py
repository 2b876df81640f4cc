"""Reads the types in JSDoc comments, by rewriting them as TypeScript."""

import json
import re
from collections.abc import Iterator
from dataclasses import dataclass
from functools import lru_cache

from tree_sitter import Node

from fixhunt.languages.javascript.evidence import nodes
from fixhunt.languages.javascript.syntax import BLOCKS, GRAMMARS, code_in

_TAG = re.compile(r"@(param|arg|argument|typedef|prop|property)\s*\{")
_NAME = re.compile(r"\s*(\[?)\s*([\w$]+(?:(?:\[\])?\.[\w$]+)*)")
# JSDoc's own spellings, and what TypeScript has for each.
_SPELLINGS = (
    (r"\.<", "<"),
    (r"import\([^)]*\)\.|!|^\.\.\.|=$", ""),
    (r"\*|^\?$|\b[Mm]ixed\b", "any"),
    (r"\bfunction\s*\([^()]*\)(?:\s*:\s*[\w.<>]+)?", "Function"),
    (r"(^|[<(|,:]\s*)\?(?=[\w{(])", r"\1null|"),
    (r"(?<=\w)\?$", "|null"),
)


@dataclass(frozen=True, slots=True)
class Tag:
    kind: str
    type: str  # in TypeScript
    name: str  # with dots for a member, as in `options.depth`
    is_optional: bool


def comment_of(function: Node) -> str:
    """The JSDoc comment before the function, or before the statement that gives it its name."""
    for node in (function, *nodes.ancestors(function)):
        previous = node.prev_named_sibling
        if previous and nodes.text(previous).startswith("/**"):
            return nodes.text(previous)
        if node.parent is None or node.parent.type in (*BLOCKS, "class_body", "object", "arguments"):
            break
    return ""


def parameters(comment: str) -> list[Tag]:
    """In their order. Each has its members in its type."""
    return _with_members([tag for tag in _tags(comment) if tag.kind in ("param", "arg", "argument")])


def templates(comment: str) -> list[str]:
    listed = re.findall(r"@template\s+(?:\{[^}]*\}\s*)?(\w+(?:\s*,\s*\w+)*)", comment)
    return re.findall(r"\w+", " ".join(listed))


def type_node(written: str) -> Node | None:
    return nodes.field(_alias("_", written), "value")


@lru_cache(maxsize=256)
def type_definitions(source: bytes) -> list[Node]:
    """Each `@typedef` and `@callback` as an alias."""
    found = []
    for comment in re.findall(r"(?s)/\*\*.*?\*/", source.decode("utf-8", "replace")):
        tags, owner = [], ""
        for tag in _tags(comment):
            if tag.kind == "typedef":
                owner = tag.name
                tags.append(tag)
            elif tag.kind.startswith("prop") and owner:
                tags.append(Tag(tag.kind, tag.type, f"{owner}.{tag.name}", tag.is_optional))
        found += [_alias(tag.name, tag.type) for tag in _with_members(tags)]
        found += [_alias(name, "Function") for name in re.findall(r"@callback\s+(\w+)", comment)]
    return [alias for alias in found if alias]


def _alias(name: str, written: str) -> Node | None:
    root = GRAMMARS[".ts"].parse(f"type {name} = {written};".encode())
    return code_in(root)[0] if root else None


def _tags(comment: str) -> Iterator[Tag]:
    comment = re.sub(r"(?m)^\s*\*(?!/)", "", comment)
    for start in _TAG.finditer(comment):
        end, depth = start.end(), 1
        while depth and end < len(comment):
            depth += {"{": 1, "}": -1}.get(comment[end], 0)
            end += 1
        written = comment[start.end() : end - 1].strip()
        name = _NAME.match(comment, end)
        is_optional = written.endswith("=") or bool(name and name[1])
        for pattern, replacement in _SPELLINGS:
            written = re.sub(pattern, replacement, written)
        yield Tag(start[1], written, name[2] if name else "", is_optional)


def _with_members(tags: list[Tag], owner: str = "") -> list[Tag]:
    """The tags that belong directly to this owner."""
    found = []
    for tag in (tag for tag in tags if tag.name.rpartition(".")[0].removesuffix("[]") == owner):
        members = [
            f"{json.dumps(each.name.rpartition('.')[2])}{'?' * each.is_optional}: {each.type}"
            for each in (_with_members(tags, tag.name) if tag.name else [])
        ]
        is_list = tag.type.endswith("[]") or tag.type.startswith("Array")
        written = f"{{{'; '.join(members)}}}{'[]' * is_list}" if members else tag.type
        found.append(Tag(tag.kind, written, tag.name, tag.is_optional))
    return found
