"""Scans every checkout in a folder as a new user would, and prints how many reach a tested verdict."""

import json
import subprocess
import sys
import time
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import click

from fixhunt.cli.flags import COUNT

_FIXHUNT = Path(sys.executable).with_name("fixhunt")
_HEADER = "| checkout | linter | rules | tested verdict | sites | findings | runs | seconds | cause |"


@dataclass(frozen=True, slots=True)
class Attempt:
    name: str
    rules: str
    report: dict[str, Any]  # as `scan --json` prints it
    seconds: float

    @property
    def is_tested(self) -> bool:
        """The tests ran, and the search came to its end."""
        return bool(self.report.get("runs")) and not self.report.get("problem")

    @property
    def row(self) -> str:
        report = self.report
        cause = (report.get("problem") or {}).get("cause", "")
        cells = [
            self.name,
            (report.get("tool") or {}).get("id", ""),
            self.rules,
            report["conclusion"] if self.is_tested else "**none**",
            sum(rule["sites"] for rule in report.get("rules", ())),
            len(report.get("findings", ())),
            report.get("runs", 0),
            round(self.seconds),
            cause or ("no fixes" if report.get("conclusion") == "no-fixes" else ""),
        ]
        return "| " + " | ".join(" ".join(str(cell).replace("|", "\\|").split()) for cell in cells) + " |"


def first_try(checkout: Path, seconds: int) -> Attempt:
    """With no flags. Where that finds nothing to fix, with the wider rules that the scan then suggests."""
    started = time.monotonic()
    for rules in ([], ["--rules", "ALL"], ["--rules", "ALL", "--unsafe"]):
        report = _scan(checkout, [*rules, "--max-time", str(max(seconds - time.monotonic() + started, 1))])
        if report.get("conclusion") != "no-fixes":
            break
    return Attempt(checkout.name, " ".join(rules[1:]) or "its own", report, time.monotonic() - started)


def _scan(checkout: Path, flags: Sequence[str]) -> dict[str, Any]:
    command = [str(_FIXHUNT), "scan", "--dir", str(checkout), "--json", "--no-upstream", "--no-judge", *flags]
    done = subprocess.run(command, capture_output=True, text=True)
    crash = {"problem": {"cause": f"fixhunt ended with {done.returncode} and no report."}}
    return (json.loads(done.stdout) if done.stdout else crash) | {"stderr": done.stderr}


@click.command()
@click.argument("folder", type=click.Path(exists=True, file_okay=False, path_type=Path))
@click.option("--jobs", type=COUNT, default=1, help="How many checkouts are scanned side by side.")
@click.option("--max-time", type=COUNT, default=600, help="Seconds for each checkout.")
@click.option(
    "--reports", type=click.Path(file_okay=False, path_type=Path), help="Keep each JSON report here."
)
def main(folder: Path, jobs: int, max_time: int, reports: Path | None) -> None:
    """Scan each folder in FOLDER with no --run or --setup, and print a Markdown table."""
    checkouts = sorted(path for path in folder.iterdir() if path.is_dir() and not path.name.startswith("."))

    def attempt_and_keep(checkout: Path) -> Attempt:
        attempt = first_try(checkout, max_time)
        if reports:
            reports.mkdir(parents=True, exist_ok=True)
            (reports / f"{attempt.name}.json").write_text(json.dumps(attempt.report, indent=1))
        return attempt

    click.echo(f"{_HEADER}\n{'|---' * (_HEADER.count('|') - 1)}|")
    tested = 0
    with ThreadPoolExecutor(jobs) as pool:
        for attempt in pool.map(attempt_and_keep, checkouts):
            click.echo(attempt.row)
            tested += attempt.is_tested
    click.echo(f"\n{tested} of {len(checkouts)} reached a tested verdict at the first try.")


if __name__ == "__main__":
    main()
