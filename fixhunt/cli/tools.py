"""`fixhunt tools`."""

from pathlib import Path

import click

from fixhunt.cli.flags import dir_flag, json_flag, tool_file_flag
from fixhunt.cli.output import print_json, stdout
from fixhunt.errors import FixhuntError
from fixhunt.linters.release import choose_release
from fixhunt.linters.spec import ToolSpec
from fixhunt.linters.specs import load_specs
from fixhunt.project import Project
from fixhunt.report.page import listing
from fixhunt.settings import Settings, load_settings

HEADERS = {"id": "Tool", "language": "Language", "version": "Release", "origin": "Why this release"}


@click.command()
@dir_flag
@tool_file_flag
@json_flag
def tools(directory: Path, tool_file: Path | None, as_json: bool) -> None:
    """List the linters that fixhunt can drive, and the release of each that this project has."""
    settings = load_settings()
    entries = [tool_entry(spec, directory, settings) for spec in load_specs(settings, tool_file).values()]
    if as_json:
        print_json({"tools": entries})
    else:
        stdout().print(
            listing(list(HEADERS.values()), [[entry[key] for key in HEADERS] for entry in entries])
        )


def tool_entry(spec: ToolSpec, directory: Path, settings: Settings) -> dict[str, str]:
    try:
        release = choose_release(spec, Project.at(directory), settings)
    except FixhuntError:  # the folder is no project, such as the home folder
        release = None
    unfound = "fixhunt's default" if spec.release.default else "not on PATH"
    return {
        "id": spec.id,
        "name": spec.name,
        "language": spec.language,
        "version": release.version if release else spec.release.default,
        "origin": release.origin if release else unfound,
    }
