"""Adding to JSON with comments, and to a script that exports its settings as a literal."""

import json
import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import tree_sitter_typescript
from tree_sitter import Language, Node, Parser

from fixhunt.adopting.editing.additions import WIDTH, Tree, UneditableError
from fixhunt.domain.fix import Edit, splice

_COMPUTED = "its settings are computed"
_TRANSPARENT = ("parenthesized_expression", "as_expression", "satisfies_expression")


@dataclass(frozen=True, slots=True)
class _Style:
    step: str = "  "  # one level of indentation
    quote: str = '"'
    is_json: bool = False
    has_trailing_commas: bool = True

    @classmethod
    def of(cls, text: str, *, is_json: bool) -> "_Style":
        indented = re.search(r"(?m)^(\t|  +)[^\s*]", text)
        step = indented[1] if indented else "  "
        if is_json:
            return cls(step, is_json=True, has_trailing_commas=False)
        has_lines_without = re.search(r"[^,{\[(;\s]\s*\n\s*[}\]]", text)
        has_lines_with = re.search(r",\s*\n\s*[}\])]", text)
        quote = "'" if text.count("'") > text.count('"') else '"'
        return cls(step, quote, has_trailing_commas=bool(has_lines_with or not has_lines_without))

    def member(self, key: str, value: Tree | str, indent: str | None) -> str:
        is_bare = not self.is_json and re.fullmatch(r"[A-Za-z_]\w*", key, re.ASCII)
        return f"{key if is_bare else self.value(key, None)}: {self.value(value, indent)}"

    def value(self, value: Tree | str, indent: str | None) -> str:
        """On one line if there is no `indent`, which is that of the line where it starts."""
        if isinstance(value, str):
            return self.quote + json.dumps(value)[1:-1].replace("'", "\\u0027") + self.quote
        if indent is None:
            return "{ " + ", ".join(self.member(*pair, None) for pair in value.items()) + " }"
        inner = indent + self.step
        members = ",\n".join(inner + self.member(*pair, inner) for pair in value.items())
        return f"{{\n{members}{',' * self.has_trailing_commas}\n{indent}}}"


def new_settings(values: Tree) -> str:
    return _Style().value(values, "")


def edit_json(text: str, values: Tree) -> str:
    # In brackets it is an expression, which may have comments and trailing commas.
    source = f"({text}\n)".encode()
    statement = _parts(_parsed(source))[0]
    settings = _bare(_parts(statement)[0])
    edits = _merging(source, settings, values, _Style.of(text, is_json=True))
    return splice(source, edits).decode()[1:-2]


def edit_script(text: str, values: Tree, *, is_list: bool, wrappers: Sequence[str]) -> str:
    source, style = text.encode(), _Style.of(text, is_json=False)
    exported = _exported(_parsed(source))
    if exported.type == "call_expression" and _text(exported.child_by_field_name("function")) in wrappers:
        arguments = exported.child_by_field_name("arguments")
        assert arguments is not None
        given = [_bare(each) for each in _parts(arguments)]
        is_literal = len(given) == 1 and given[0].type == ("array" if is_list else "object")
        exported = given[0] if is_literal else arguments
    if not is_list:
        return splice(source, _merging(source, exported, values, style)).decode()
    if exported.type not in ("array", "arguments"):
        raise UneditableError(_COMPUTED)
    return splice(source, [_as_first_item(source, exported, values, style)]).decode()


def _parsed(source: bytes) -> Node:
    root = Parser(Language(tree_sitter_typescript.language_typescript())).parse(source).root_node
    if root.has_error:
        raise UneditableError("it could not be parsed")
    return root


def _exported(program: Node) -> Node:
    """The one value that the script exports, also by way of a constant that nothing else touches."""
    exports: list[Node | None] = []
    constants: dict[str, Node | None] = {}
    for statement in _parts(program):
        first = next(iter(_parts(statement)), statement)
        if statement.type == "export_statement" and statement.child_by_field_name("value"):
            exports.append(statement.child_by_field_name("value"))
        elif first.type == "assignment_expression" and _text(_parts(first)[0]) == "module.exports":
            exports.append(first.child_by_field_name("right"))
        elif first.type == "variable_declarator":
            constants[_text(first.child_by_field_name("name"))] = first.child_by_field_name("value")
    uses = [_text(node) for node in _descendants(program) if node.type in ("identifier", "member_expression")]
    exported = exports[0] if len(exports) == 1 and uses.count("module.exports") <= 1 else None
    if exported and _bare(exported).type == "identifier":
        name = _text(_bare(exported))
        exported = constants.get(name) if uses.count(name) == 2 else None
    if not exported:
        raise UneditableError(_COMPUTED)
    return _bare(exported)


def _as_first_item(source: bytes, items: Node, values: Tree, style: _Style) -> Edit:
    """First, so that whatever the project turns off for some files stays off."""
    outer = _indent_at(source, items.start_byte)
    start, parts = items.start_byte + 1, _parts(items)
    if not parts:
        inner = outer + style.step
        return Edit(start, start, f"\n{inner}{style.value(values, inner)},\n{outer}".encode())
    if parts[0].start_point.row == items.start_point.row:
        return Edit(parts[0].start_byte, parts[0].start_byte, f"{style.value(values, outer)}, ".encode())
    inner = _indent_at(source, parts[0].start_byte)
    on_first_line = [each for each in items.children if each.start_point.row == items.start_point.row]
    start = on_first_line[-1].end_byte
    return Edit(start, start, f"\n{inner}{style.value(values, inner)},".encode())


def _merging(source: bytes, settings: Node, values: Tree, style: _Style) -> list[Edit]:
    members = _parts(settings)
    if settings.type != "object" or not all(map(_is_plain_pair, members)):
        raise UneditableError(_COMPUTED)
    present = {_text(_parts(member)[0]).strip("\"'"): _bare(_parts(member)[-1]) for member in members}
    edits = [
        edit
        for key, value in values.items()
        if key in present and isinstance(value, dict)
        for edit in _merging(source, present[key], value, style)
    ]
    missing = {key: value for key, value in values.items() if key not in present}
    return edits + (list(_appending(source, settings, missing, style)) if missing else [])


def _appending(source: bytes, settings: Node, values: Tree, style: _Style) -> Iterator[Edit]:
    outer, members = _indent_at(source, settings.start_byte), _parts(settings)
    *_, last, closing = settings.children
    if len(settings.children) == 2:
        yield Edit(settings.start_byte, settings.end_byte, style.value(values, outer).encode())
        return
    is_one_line = settings.start_point.row == settings.end_point.row
    in_line = "".join(f", {style.member(*pair, None)}" for pair in values.items())
    if members and is_one_line and settings.end_point.column + len(in_line) <= WIDTH:
        yield Edit(members[-1].end_byte, members[-1].end_byte, in_line.encode())
        return
    has_own_lines = bool(members) and members[0].start_point.row > settings.start_point.row
    inner = _indent_at(source, members[0].start_byte) if has_own_lines else outer + style.step
    for member in members if is_one_line else ():
        assert member.prev_sibling is not None
        yield Edit(member.prev_sibling.end_byte, member.start_byte, f"\n{inner}".encode())
    has_comma = [each.type for each in settings.children if each.type != "comment"][-2] == ","
    new = ",".join(f"\n{inner}{style.member(*pair, inner)}" for pair in values.items()) + "," * has_comma
    if members and not has_comma:
        # A comment on the last member stays on its line, after the comma.
        if last == members[-1]:
            new = f",{new}"
        else:
            yield Edit(members[-1].end_byte, members[-1].end_byte, b",")
    if closing.start_point.row == last.end_point.row:
        yield Edit(last.end_byte, closing.start_byte, f"{new}\n{outer}".encode())
    else:
        yield Edit(last.end_byte, last.end_byte, new.encode())


def _is_plain_pair(member: Node) -> bool:
    """A spread, a shorthand or a computed key may hold the very key that is to be added."""
    return member.type == "pair" and _parts(member)[0].type != "computed_property_name"


def _bare(node: Node) -> Node:
    while node.type in _TRANSPARENT:
        node = _parts(node)[0]
    return node


def _parts(node: Node) -> list[Node]:
    return [child for child in node.named_children if child.type != "comment"]


def _descendants(node: Node) -> Iterator[Node]:
    waiting = [node]
    while waiting:
        yield (node := waiting.pop())
        waiting += node.named_children


def _text(node: Node | None) -> str:
    return (node.text or b"").decode() if node else ""


def _indent_at(source: bytes, offset: int) -> str:
    line = source[source.rfind(b"\n", 0, offset) + 1 : offset]
    return line[: len(line) - len(line.lstrip(b" \t"))].decode()
