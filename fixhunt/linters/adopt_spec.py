"""The part of a tool spec that says which rules to suggest, and how a configuration turns them on."""

from typing import Annotated, Literal

from pydantic import Field

from fixhunt.linters.calls import Query, Regex, Selector
from fixhunt.linters.template import ReleaseSpan, SpecPart, knowing

Syntax = Literal["toml", "json", "yaml", "script", "none"]
KeyPath = Annotated[list[Annotated[str, knowing("rule", "group", "name")]], Field(min_length=1)]


class Setting(SpecPart):
    """Where in a configuration a rule is named."""

    keys: list[KeyPath] = Field(
        min_length=1,
        description="Paths of keys, with {rule}, or {group} and {name}. The first that exists is used, or"
        " else the first.",
    )
    value: str | None = Field(
        None, description="The key's value. Without one, the key holds a list of rules."
    )


class ConfigurationSpec(ReleaseSpan):
    """One kind of configuration file."""

    files: list[str] = Field(min_length=1, description="Its names.")
    containing: Regex | None = Field(None, description="Only a file with this text counts.")
    syntax: Syntax = Field(description="`script` is JavaScript or TypeScript. `none` is never edited.")
    table: list[str] = Field([], description="The keys under which the file holds the linter's settings.")
    is_list: bool = Field(False, description="The script exports a list, in which later settings win.")
    wrappers: list[str] = Field([], description="Functions that a script may pass its settings through.")
    new: str | None = Field(None, description="The text to start from in a project with no configuration.")


class LeftOutSpec(SpecPart):
    rules: Regex = Field(description="The rules that are never turned on.")
    formatter: Regex | None = Field(None, description="Only if this finds the project's formatter command.")
    reason: str = Field(description="A clause for the report.")


class AdoptSpec(SpecPart):
    rules: list[str] = Field(description="The rules to try by default. A release may lack some.")
    configurations: list[ConfigurationSpec] = Field(
        min_length=1, description="The kinds of configuration file, in the order that the linter prefers."
    )
    nested: bool = Field(False, description="A configuration in a subfolder replaces the one above it.")
    on: Setting = Field(description="How a rule is turned on.")
    relaxed: Setting | None = Field(
        None, description="How a new configuration keeps a rule that is on by default from failing the lint."
    )
    extends: Selector | None = Field(None, description="Selects the files that a configuration builds on.")
    ignored: Selector | None = Field(None, description="Selects the rules and groups that it turns off.")
    disabled: Query | None = Field(
        default=None, description="The query for the rules that are turned off, where `ignored` can't tell."
    )
    opposites: list[list[str]] = Field([], description="Rules that contradict each other, preferred first.")
    left_out: list[LeftOutSpec] = Field([], description="Rules to leave out, with the reason.")
