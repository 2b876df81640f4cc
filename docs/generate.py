"""Writes the reference tables that the code can give: flags, settings, and the keys of files and of JSON.

A page asks for one with a pair of comments, as in `<!-- generated: settings -->` and `<!-- end -->`.
"""

import inspect
import re
import tomllib
from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path
from typing import Any
from unittest.mock import patch

import click
from pydantic import BaseModel
from pydantic.fields import FieldInfo

import ghapp.main
from fixhunt.cli import app
from fixhunt.linters.spec import ToolSpec
from fixhunt.planning.config import Accepted, RepositoryConfig
from fixhunt.settings import VARIABLES, Settings

DOCS = Path(__file__).parent
JSON_KEYS = tomllib.loads((DOCS / "json_keys.toml").read_text(encoding="utf-8"))
GENERATED = re.compile(r"(<!-- generated: (\S+) -->\n).*?(<!-- end -->)", re.DOTALL)


def table(headers: Sequence[str], rows: Iterable[Sequence[str]]) -> str:
    lines = [headers, ["---"] * len(headers), *rows]
    return "\n".join("| " + " | ".join(cell.replace("|", r"\|") for cell in line) + " |" for line in lines)


def default_cell(value: object) -> str:
    if isinstance(value, bool):
        return f"`{str(value).lower()}`"
    if isinstance(value, tuple | list):
        return ", ".join(map(default_cell, value))
    return f"`{value}`" if isinstance(value, str | int | float) and value != "" else ""


def commands() -> dict[str, click.Command]:
    """Each command that can be run, by a name such as "token list"."""
    with patch.object(app, "run") as run:
        ghapp.main.main()
    return dict(_leaves(run.call_args.args[0], []))


def _leaves(command: Any, path: list[str]) -> Iterator[tuple[str, click.Command]]:
    if not isinstance(command, click.Group):
        yield " ".join(path), command
        return
    context = click.Context(command)
    for name in command.list_commands(context):
        yield from _leaves(command.resolve_command(context, [name])[1], [*path, name])


def command_sections() -> str:
    """A flag that means what it does for `scan` is only named under the other commands."""
    sections = []
    of_scan: list[tuple[str, str]] = []
    for name, command in commands().items():
        context = click.Context(command)
        flags = [flag for flag in command.params if isinstance(flag, click.Option)]
        records = [flag.get_help_record(context) for flag in flags if "--version" not in flag.opts]
        own = [record for record in records if record and record not in of_scan]
        shared = [f"`{record[0].split()[0]}`" for record in records if record in of_scan]
        usage = " ".join(["fixhunt", name, *command.collect_usage_pieces(context)])
        sections += [f"### {name}", f"```\n{usage}\n```", _help(command)]
        if own:
            sections.append(table(["flag", "meaning"], [(f"`{flag}`", _plain(text)) for flag, text in own]))
        if shared:
            sections.append(f"It takes these flags of [`scan`](#scan): {', '.join(shared)}.")
        if name == "scan":
            of_scan = own
    return "\n\n".join(sections)


def _plain(text: str) -> str:
    """Click ends a flag's help with a bracket such as `[default: 8; 0<=x<=100]`, which becomes sentences."""
    meaning, _, bracket = text.partition("  [")
    sentences = {
        r"default: (.+)": r"The default is `\1`.",
        r"env var: (.+)": r"`\1` sets it too.",
        r"(\d+)<=x<=(\d+)": r"It goes from \1 to \2.",
        r"required": "It is required.",
    }
    for note in bracket.removesuffix("]").split("; "):
        for pattern, sentence in sentences.items():
            found = re.fullmatch(pattern, note)
            if found:
                meaning += " " + found.expand(sentence)
    return meaning


def _help(command: click.Command) -> str:
    """The command's description. A backspace is click's mark for lines that must stay as they are."""
    paragraphs = inspect.cleandoc(command.help or "")
    texts = paragraphs.split("\n\n")
    return "\n\n".join(f"```{text[1:]}\n```" if text.startswith("\b") else text for text in texts)


def fields(model: type[BaseModel], prefix: str = "") -> Iterator[tuple[str, FieldInfo]]:
    for name, field in model.model_fields.items():
        if isinstance(field.default, BaseModel):
            yield from fields(type(field.default), f"{prefix}{name}.")
        else:
            yield prefix + name, field


def settings_table() -> str:
    variables = {key: variable for variable, key in VARIABLES.items()}
    rows = [
        (default_cell(variables.get(key)), f"`{key}`", default_cell(field.default), field.description or "")
        for key, field in fields(Settings)
    ]
    return table(["variable", "key", "default", "meaning"], rows)


def repository_table() -> str:
    keys = [*fields(RepositoryConfig), *fields(Accepted, "accept[].")]
    rows = [(f"`{key}`", default_cell(field.default), field.description or "") for key, field in keys]
    return table(["key", "default", "meaning"], rows)


def spec_tables() -> str:
    """One table for each object. The keys that all queries share are given once."""
    schema = ToolSpec.model_json_schema()
    parts = schema["$defs"]
    sections = []
    described: list[tuple[str, Any]] = []
    for place, part in _spec_objects(schema, parts):
        rows = []
        shared = []
        for key, spec in part["properties"].items():
            if (key, spec) in described:
                shared.append(f"`{key}`")
                continue
            described.append((key, spec))
            default = "required" if key in part.get("required", ()) else default_cell(spec.get("default"))
            choices = f" One of {default_cell(spec['enum'])}." if "enum" in spec else ""
            rows.append((f"`{key}`", default, spec.get("description", "") + choices))
        sections.append(f"### {place}")
        if rows:
            sections.append(table(["key", "default", "meaning"], rows))
        if shared:
            sections.append(f"It takes these keys as above: {', '.join(shared)}.")
    return "\n\n".join(sections)


def _spec_objects(schema: Any, parts: Any) -> list[tuple[str, Any]]:
    """Each object of the schema, under the first key that holds it."""
    found = [("The top level", schema)]
    seen = {"Arguments"}
    for _, part in found:  # the list grows as nested objects turn up
        for key, spec in part["properties"].items():
            for name in re.findall(r"#/\$defs/(\w+)", str(spec)):
                if name not in seen:
                    seen.add(name)
                    found.append((f"`{key}`", parts[name]))
    return [*found, ("An argument that is an object", parts["Arguments"])]


def json_tables() -> str:
    return "\n\n".join(
        f"### {name}\n\n" + table(["key", "value"], [(f"`{key}`", text) for key, text in keys.items()])
        for name, keys in JSON_KEYS.items()
    )


WRITERS = {
    "commands": command_sections,
    "settings": settings_table,
    "fixhunt.yml": repository_table,
    "tool-spec": spec_tables,
    "json": json_tables,
}


def regenerated(text: str) -> str:
    return GENERATED.sub(lambda found: f"{found[1]}\n{WRITERS[found[2]]()}\n\n{found[3]}", text)


if __name__ == "__main__":
    for page in DOCS.glob("*.md"):
        page.write_text(regenerated(page.read_text(encoding="utf-8")), encoding="utf-8")
