"""Adding to a TOML file, through tomlkit."""

import tomllib
from collections.abc import Iterator, Sequence
from typing import Any

import tomlkit
from tomlkit.exceptions import TOMLKitError
from tomlkit.items import Array

from fixhunt.adopting.editing.additions import WIDTH, Additions, ListItems, Tree, UneditableError
from fixhunt.project import table


def edit_toml(text: str, additions: Additions) -> str:
    try:
        expected = tomllib.loads(text)
        for path, value in _ends(additions.values):
            if path[-1] not in table(expected, *path[:-1]):
                text = _with_key(text, path, tomlkit.item(value).as_string())
                _made(expected, path[:-1])[path[-1]] = value
        for wanted in additions.lists:
            present = [each for each in wanted.paths if each[-1] in table(expected, *each[:-1])]
            path = (present or wanted.paths)[0]
            text = _extended(text, path, wanted) if present else _with_key(text, path, _list(wanted))
            _made(expected, path[:-1]).setdefault(path[-1], []).extend(wanted.items)
        if tomllib.loads(text) != expected:
            raise UneditableError("an edit would change its other settings")
    except (TOMLKitError, tomllib.TOMLDecodeError) as error:
        raise UneditableError(f"its TOML could not be edited ({error})") from None
    return text


def _ends(tree: Tree, path: Sequence[str] = ()) -> Iterator[tuple[list[str], str]]:
    for key, value in tree.items():
        yield from _ends(value, [*path, key]) if isinstance(value, dict) else [([*path, key], value)]


def _made(data: dict[str, Any], path: Sequence[str]) -> dict[str, Any]:
    for key in path:
        data = data.setdefault(key, {})
        if not isinstance(data, dict):
            raise UneditableError(f"its `{key}` is not a table")
    return data


def _extended(text: str, path: Sequence[str], wanted: ListItems) -> str:
    document = tomlkit.parse(text)
    found: Any = document
    for key in path:
        found = found[key]
    if not isinstance(found, Array):
        raise UneditableError(f"its `{path[-1]}` is not a list")
    old = found.as_string()
    items = [tomlkit.string(item, literal="'" in old and '"' not in old) for item in wanted.items]
    if "\n" in old:
        last = old.splitlines()[1]
        indent = last[: len(last) - len(last.lstrip())] or "    "
        for item, comment in zip(items, wanted.items.values(), strict=True):
            found.add_line(item, indent=indent, comment=comment or None)
    else:
        found.extend(items)
        found.multiline(len(f"{path[-1]} = {found.as_string()}") > WIDTH)
    return document.as_string()


def _list(wanted: ListItems) -> str:
    lines = [
        f"    {tomlkit.string(item).as_string()}," + (f"  # {comment}" if comment else "")
        for item, comment in wanted.items.items()
    ]
    return "\n".join(["[", *lines, "]"])


def _with_key(text: str, path: Sequence[str], value: str) -> str:
    """The text with a new key, at the first place where it means what it should.

    tomlkit would move tables that are out of order, and can't tell whether a file prefers dotted keys.
    """
    expected = tomllib.loads(text)
    _made(expected, path[:-1])[path[-1]] = tomllib.loads(f"value = {value}")["value"]
    for attempt in _placements(text, path, value):
        try:
            if tomllib.loads(attempt) == expected:
                return attempt
        except tomllib.TOMLDecodeError:
            continue
    raise UneditableError(f"there is no place for `{path[-1]}` in it")


def _placements(text: str, path: Sequence[str], value: str) -> Iterator[str]:
    """In the key's own table; in a new table, beside its relatives; or as a dotted key further up."""
    lines = text.splitlines(keepends=True)
    if lines and not lines[-1].endswith("\n"):
        lines[-1] += "\n"
    starts = [number for number, line in enumerate(lines) if line.lstrip().startswith("[")]
    headers = ["", *("".join(lines[number].partition("#")[0].split()) for number in starts)]
    sections = [
        (header, _last_line(lines, end)) for header, end in zip(headers, [*starts, len(lines)], strict=True)
    ]
    keys = [tomlkit.key(key).as_string() for key in path]

    def inserted(at: int, new: str) -> str:
        return "".join([*lines[:at], new, *lines[at:]])

    def in_table(depth: int) -> Iterator[str]:
        wanted = f"[{'.'.join(keys[:depth])}]" if depth else ""
        for header, end in sections:
            if header == wanted:
                yield inserted(end, f"{'.'.join(keys[depth:])} = {value}\n")

    yield from in_table(len(keys) - 1)
    parent = "[" + ".".join(keys[:-2])
    related = [end for header, end in sections if header == f"{parent}]" or header.startswith(f"{parent}.")]
    for end in [*related, len(lines)]:
        yield inserted(end, ("\n" if end else "") + f"[{'.'.join(keys[:-1])}]\n{keys[-1]} = {value}\n")
    for depth in reversed(range(len(keys) - 1)):
        yield from in_table(depth)


def _last_line(lines: Sequence[str], end: int) -> int:
    """Where a section ends, less the blank lines and the comments that lead to the next one."""
    while end and lines[end - 1].strip()[:1] in ("", "#"):
        end -= 1
    return end
