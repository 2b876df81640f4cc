"""Turning a spec's command template into an argument list."""

from collections.abc import Mapping, Sequence

from fixhunt.linters.template import PLACEHOLDER, Arguments

Variables = Mapping[str, str | bool | Sequence[str]]


def expand(template: Sequence[str | Arguments], variables: Variables) -> list[str]:
    arguments = []
    for part in template:
        if isinstance(part, str):
            arguments.append(fill(part, variables))
        elif _applies(part, variables):
            for item in _items(variables.get(part.each, ())) if part.each else [None]:
                arguments += expand(part.then, variables if item is None else {**variables, "item": item})
    return arguments


def fill(text: str, variables: Variables) -> str:
    """Replace each known {name}, a list by its items with commas. Other braces are the linter's own."""
    return PLACEHOLDER.sub(
        lambda match: ",".join(_items(variables[match[1]])) if match[1] in variables else match[0], text
    )


def _applies(part: Arguments, variables: Variables) -> bool:
    wanted = part.if_ is None or bool(variables.get(part.if_.lstrip("!"))) != part.if_.startswith("!")
    return wanted and part.covers(str(variables.get("version", "")))


def _items(value: str | bool | Sequence[str]) -> Sequence[str]:
    if isinstance(value, bool):
        return [str(value).lower()]
    return [value] if isinstance(value, str) else value
