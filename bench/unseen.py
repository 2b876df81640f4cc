"""Scans projects whose tests pass after every fix, though some fixes do harm, and prints how each ended."""

import os
import subprocess
import sys
from collections import Counter
from collections.abc import Iterator
from pathlib import Path

import click
from pydantic import BaseModel

from bench.evidence import replays
from bench.subject import FIXHUNT, Report

# Whether the fix is harmful, how it ended, and the least and the greatest share that may end so.
TARGETS = [
    (True, "finding", 0.85, 1),
    (True, "safe", 0, 0.08),
    (False, "finding", 0, 0),
    (False, "safe", 0.9, 1),
]


class Answer(BaseModel):
    file: str
    rule: str
    harmful: bool


class Answers(BaseModel):
    tool: str
    tool_version: str
    run: str
    files: list[Answer]


def _fates(folder: Path) -> Iterator[tuple[Answer, str]]:
    answers = Answers.model_validate_json((folder / "answers.json").read_text(encoding="utf-8-sig"))
    project = folder / "project"
    linter = ["--tool", answers.tool, "--tool-version", answers.tool_version, "--unsafe"]
    command = [FIXHUNT, "scan", "--json", "--no-judge", "--no-upstream", *linter, "--run", answers.run]
    report = Report.model_validate_json(
        subprocess.run([*command, "--dir", project], capture_output=True).stdout
    )
    if report.error:
        raise click.ClickException(f"The scan of {folder.name} could not decide. {report.error}")
    fates = {site.file: "safe" for site in report.safe_sites}
    for finding in report.findings:
        is_shown = not finding.witness or replays(finding, project, os.environ)
        fates |= {site.file: "finding" if is_shown else "no replay" for site in finding.sites}
    return ((answer, fates.get(answer.file, "unproven")) for answer in answers.files)


@click.command()
@click.argument("folder", type=click.Path(exists=True, file_okay=False, resolve_path=True, path_type=Path))
def main(folder: Path) -> None:
    """Scan each project in FOLDER: a folder with `project/` and `answers.json`. Exits with 1 on a miss."""
    counts: Counter[tuple[bool, str]] = Counter()
    for answers in sorted(folder.glob("*/answers.json")):
        for answer, fate in _fates(answers.parent):
            counts[answer.harmful, fate] += 1
            if fate != ("finding" if answer.harmful else "safe"):
                click.echo(f"{answers.parent.name}: {answer.rule} in {answer.file} ended as: {fate}")
    if not counts:
        raise click.UsageError(f"No folder in {folder} has an answers.json.")
    click.echo("| fixes | end as | count | target | met |\n|---|---|---|---|---|")
    met = []
    for harmful, fate, least, most in TARGETS:
        total = sum(count for (is_harmful, _), count in counts.items() if is_harmful == harmful)
        met.append(least * total <= counts[harmful, fate] <= most * total)
        cells = ["harmful" if harmful else "harmless", fate, f"{counts[harmful, fate]} of {total}"]
        click.echo(f"| {' | '.join(cells)} | {least:.0%} to {most:.0%} | {'yes' if met[-1] else 'NO'} |")
    sys.exit(0 if all(met) else 1)


if __name__ == "__main__":
    main()
