"""Runs each report of a sweep's file as a maintainer would who copied it. It needs the network."""

import json
import re
import shutil
import sys
import tempfile
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from itertools import pairwise
from pathlib import Path

import click
from markdown_it import MarkdownIt
from pydantic import TypeAdapter

from bench.hunts import write_keeping
from fixhunt.domain.finding import Finding, Kind
from fixhunt.domain.observation import Observation
from fixhunt.domain.result import Tool
from fixhunt.hunting.examine import behavior
from fixhunt.report.markdown.sheet import evidence_sheet
from fixhunt.sandbox import open_sandbox
from fixhunt.sandbox.command import Command, Mount, Network, Sandbox
from fixhunt.store.shipped import Sweep
from fixhunt.trial.normalize import normalize

DOWNLOADS = (Path(__file__).parent.parent / ".cache" / "reports").resolve()  # the sandbox follows no link
LINTER_SECONDS, PROGRAM_SECONDS = 300, 60


@dataclass(frozen=True, slots=True)
class Copied:
    """What a reader takes from a report's text."""

    files: dict[str, str]
    commands: list[str]


def copied(report: str) -> Copied:
    tokens = [each for each in MarkdownIt().parse(report) if each.type in ("inline", "fence")]
    blocks = [(above.content, block) for above, block in pairwise(tokens) if block.type == "fence"]
    files = {label[1:-2]: block.content for label, block in blocks if label[:1] + label[-2:] == "``:"}
    commands = [block.content for label, block in blocks if label.startswith("In an empty folder")]
    return Copied(files, "".join(commands).splitlines())


def flaw(sandbox: Sandbox, tool: Tool, finding: Finding) -> str | None:
    """How the report fails to show what it says, if it does."""
    assert finding.reproducer is not None
    assert finding.before is not None
    text = copied(evidence_sheet(tool, finding))
    if not text.commands:
        return "it has no commands"
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        for file, content in text.files.items():
            (folder / file).parent.mkdir(parents=True, exist_ok=True)
            (folder / file).write_text(content, encoding="utf-8")
        runs = [_run(sandbox, folder, command) for command in text.commands]
        fixed = (folder / finding.reproducer.file).read_bytes().decode(errors="replace")
    half = (len(finding.reproducer.commands) - 1) // 2  # a line that installs packages may come first
    before, linter, after = runs[-half - 2], runs[-half - 1], runs[-half:]
    if before.exit != 0 or behavior(before) != behavior(finding.before):
        return f"the first run goes otherwise ({before.ending})"
    if finding.after is None:  # the linter itself noticed, and undid its fix or gave up
        said = finding.effect.strip().splitlines()[0][:30]
        has_failed = finding.kind is Kind.TOOL_CRASH and linter.exit != 0
        return None if has_failed or said in linter.stdout + linter.stderr else "the linter doesn't say it"
    if fixed != finding.reproducer.fixed_program:
        return "the linter writes something else"
    if finding.kind in (Kind.BREAKS_SYNTAX, Kind.BREAKS_BUILD):
        return None if any(run.exit != 0 for run in after) else "the fixed program runs"
    return None if behavior(after[-1]) == behavior(finding.after) else "the second run goes otherwise"


def _run(sandbox: Sandbox, folder: Path, line: str) -> Observation:
    variables = {
        "PATH": f"{DOWNLOADS / 'bin'}:{DOWNLOADS / 'gems/bin'}:{sandbox.environ['PATH']}",
        "UV_CACHE_DIR": str(DOWNLOADS / "uv"),
        "UV_SYSTEM_CERTS": "true",
        "npm_config_cache": str(DOWNLOADS / "npm"),
        "npm_config_prefer_offline": "true",
        "GEM_HOME": str(DOWNLOADS / "gems"),
    }
    mounts = [Mount(each, each, writable=True) for each in (folder, DOWNLOADS)]
    seconds = LINTER_SECONDS if "@" in line else PROGRAM_SECONDS
    done = sandbox.run(Command(["sh", "-c", line], folder, seconds, mounts, variables, Network.OUTBOUND))
    own = re.match(r"mkdir (\w+) && ", line)  # the line runs the program in a folder of its own
    where = folder / own[1] if own else folder
    stdout, stderr = (normalize(stream, str(where)) for stream in (done.stdout, done.stderr))
    return Observation(done.exit, stdout, stderr, done.timed_out, done.seconds)


@click.command()
@click.argument("file", type=click.Path(exists=True, dir_okay=False, path_type=Path))
@click.option("--drop", is_flag=True, help="Take the reports that don't hold out of FILE.")
def main(file: Path, drop: bool) -> None:
    """Name the reports of FILE, which `sweep --export` wrote, that don't show what they say."""
    sweep = TypeAdapter(Sweep).validate_json(file.read_bytes())
    tool = Tool(sweep.tool, sweep.release)
    (DOWNLOADS / "bin").mkdir(parents=True, exist_ok=True)
    for program in ("uv", "uvx"):
        if not (DOWNLOADS / "bin" / program).exists():
            shutil.copy(Path(sys.executable).with_name(program), DOWNLOADS / "bin")
    sandbox = open_sandbox(project=None)
    # The first goes alone, since it downloads the linter.
    flaws = [flaw(sandbox, tool, finding) for finding in sweep.findings[:1]]
    with ThreadPoolExecutor(2) as pool:
        flaws += pool.map(lambda finding: flaw(sandbox, tool, finding), sweep.findings[1:])
    for finding, why in zip(sweep.findings, flaws, strict=True):
        if why:
            print(f"{finding.rule}: {why}")
    held = flaws.count(None)
    print(f"{held} of {len(flaws)} reports of {tool.id} {tool.version} hold as copied.")
    if held < len(flaws) / 2:
        raise click.ClickException("So few hold that the cause lies elsewhere, perhaps in the network.")
    if drop:
        stored = json.loads(file.read_bytes())
        holding = [each for each, why in zip(stored["findings"], flaws, strict=True) if not why]
        write_keeping(file, stored, holding)


if __name__ == "__main__":
    main()
