"""The building blocks of a spec: strict objects, and command templates that are checked and expanded."""

import re
from collections.abc import Iterator, Mapping, Sequence
from typing import Annotated

from pydantic import AfterValidator, BaseModel, ConfigDict, Discriminator, Field, Tag

PLACEHOLDER = re.compile(r"(?<!\$)\{(\w+)\}")  # ${NAME} is a shell's
Version = Annotated[str, Field(pattern=r"^\d+(\.\d+)*$")]


class SpecPart(BaseModel):
    model_config = ConfigDict(frozen=True, extra="forbid", defer_build=True)


class ReleaseSpan(SpecPart):
    """Something that holds for some releases only."""

    since: Version | None = Field(None, description="The first release for which this holds.")
    before: Version | None = Field(None, description="The first release for which it no longer does.")

    def covers(self, version: str) -> bool:
        release = numbers(version)
        too_old = self.since is not None and release < numbers(self.since)
        return not too_old and (self.before is None or release < numbers(self.before))


class Arguments(ReleaseSpan):
    """Arguments that are given only if a variable is set, or once for each item of a list."""

    if_: str | None = Field(None, alias="if", description="A variable, or ! and a variable.")
    each: str | None = Field(None, description="A list variable, whose items become {item}.")
    then: list["Argument"] = Field(description="The arguments to give.")


Argument = Annotated[
    Annotated[str, Tag("<text>")] | Annotated[Arguments, Tag("<object>")],
    Discriminator(lambda value: "<object>" if isinstance(value, dict | Arguments) else "<text>"),
]


def numbers(version: str) -> tuple[int, ...]:
    """A version in a form that sorts, where 3.11 equals 3.11.0."""
    return (*map(int, re.findall(r"\d+", version)), 0, 0, 0)[:3]


def knowing(*variables: str) -> AfterValidator:
    """Refuses a template that uses any other variable."""

    def check(template: str | Sequence[str | Arguments]) -> object:
        for name in variables_in([template] if isinstance(template, str) else template):
            if name not in variables:
                raise ValueError(f"there is no variable {{{name}}}; here there are {', '.join(variables)}")
        return template

    return AfterValidator(check)


def variables_in(template: Sequence[str | Arguments]) -> Iterator[str]:
    """Those that the template must be given, which leaves out the {item} of a list."""
    for part in template:
        if isinstance(part, str):
            yield from PLACEHOLDER.findall(part)
        else:
            yield from (name.lstrip("!") for name in (part.if_, part.each) if name)
            yield from (name for name in variables_in(part.then) if not (part.each and name == "item"))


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
