"""A release's rules, asked of the release itself."""

import tempfile
from collections.abc import Sequence
from pathlib import Path

from fixhunt.domain.result import Tool
from fixhunt.linters.rules import Rule
from fixhunt.project import Project
from fixhunt.scan.choices import choose_spec, with_config
from fixhunt.scan.config import config_text, parse_config
from fixhunt.scan.options import ScanOptions
from fixhunt.scan.progress import Progress
from fixhunt.scan.session import open_linter, open_workspace
from fixhunt.settings import Settings


def read_catalog(options: ScanOptions, settings: Settings) -> tuple[Tool, Sequence[Rule]]:
    project = Project.at(options.directory)
    options = with_config(options, parse_config(config_text(project)))
    linter = open_linter(choose_spec(options, project, settings), options, project, settings, Progress())
    with tempfile.TemporaryDirectory(prefix="fixhunt-") as empty:
        # Only a release that the project holds needs the project.
        place = Project(Path(empty), Path(empty)) if linter.release.program.is_absolute() else project
        with open_workspace(options, place, settings) as workspace, workspace.copy({}) as copy:
            return linter.tool, linter.catalog(copy)
