"""Adding to a YAML file, at the places that its parser reports."""

from collections.abc import Iterator
from textwrap import indent

import yaml

from fixhunt.adopting.editing.additions import Tree, UneditableError


def edit_yaml(text: str, values: Tree) -> str:
    if text and not text.endswith("\n"):
        text += "\n"
    lines = text.splitlines(keepends=True)
    try:
        root = yaml.compose(text, yaml.SafeLoader)
        insertions = list(_insertions(root, values)) if root else [(len(lines), _dumped(values, 0))]
        for number, new in sorted(insertions, key=lambda insertion: -insertion[0]):
            lines.insert(number, new)
        edited = "".join(lines)
        if yaml.safe_load(edited) != _merged(yaml.safe_load(text) or {}, values):
            raise UneditableError("an edit would change its other settings")
    except yaml.YAMLError:
        raise UneditableError("its YAML could not be edited") from None
    return edited


def _insertions(node: yaml.Node, values: Tree) -> Iterator[tuple[int, str]]:
    """Each as the number of the line that it goes before, and its text."""
    if not isinstance(node, yaml.MappingNode) or node.flow_style:
        raise UneditableError("its rules are not a plain block of keys")
    present = {key.value: value for key, value in node.value if isinstance(key, yaml.ScalarNode)}
    if missing := {key: value for key, value in values.items() if key not in present}:
        yield _line_after(node), _dumped(missing, node.value[0][0].start_mark.column)
    for key, value in values.items():
        if key in present and isinstance(value, dict):
            yield from _insertions(present[key], value)


def _line_after(node: yaml.Node, depth: int = 0) -> int:
    # A block's own end lies at the next key, beyond the comments that belong to that.
    if isinstance(node, yaml.CollectionNode) and not node.flow_style and depth < 50:
        last = node.value[-1]
        return _line_after(last[1] if isinstance(node, yaml.MappingNode) else last, depth + 1)
    return int(node.end_mark.line) + (1 if node.end_mark.column else 0)


def _dumped(values: Tree, column: int) -> str:
    return indent(yaml.safe_dump(values, sort_keys=False), " " * column)


def _merged(data: Tree, values: Tree) -> Tree:
    tables = {key: _merged(data.get(key, {}), each) for key, each in values.items() if isinstance(each, dict)}
    return values | data | tables
