"""Measures and ships the sweeps that `script/bank` left in runs/, and hunts rules with a known bug."""

import hashlib
import json
import subprocess
import sys
import tempfile
import time
from os import environ
from pathlib import Path
from typing import Any

import click

from fixhunt.domain.hunt import ONLY_UNSAFE
from fixhunt.store.shipped import FOLDER

_CHECKOUT = Path(__file__).parent.parent
LABELS = Path(__file__).with_name("labels.json")
NOT_REAL = "not real"  # how such a label begins; any other names a root cause
CASE_SECONDS = 30


def finding_key(rule: str, program: str) -> str:
    return f"{rule} {hashlib.sha256(program.encode()).hexdigest()[:6]}"


@click.group()
def main() -> None:
    """Sum up sweeps and hunts as Markdown tables, or ship a sweep."""


@main.command()
def sweeps() -> None:
    """Sum up the last sweeps. A finding counts as real only if bench/labels.json says so."""
    labels = json.loads(LABELS.read_text(encoding="utf-8"))
    print("| linter | minutes | rules fixed | groups | real | unlabelled | real rules | root causes |")
    print("|---" * 8 + "|")
    for file in sorted(_CHECKOUT.glob("runs/sweep-*.json")):
        sweep = json.loads(file.read_text(encoding="utf-8"))
        known = labels.get(sweep["tool"]["id"], {})
        rules = [rule for rule in sweep["rules"] if rule["remark"] != ONLY_UNSAFE]
        keys = [(each["rule"], finding_key(each["rule"], each["program"])) for each in sweep["findings"]]
        judged = [(rule, known.get(key)) for rule, key in keys]
        real = [(rule, label) for rule, label in judged if label and not label.startswith(NOT_REAL)]
        cells = [
            f"{sweep['tool']['id']} {sweep['tool']['version']}",
            f"{sweep['seconds'] / 60:.1f}",
            f"{sum(rule['fixed'] > 0 for rule in rules)} of {len(rules)}",
            *(len(judged), len(real), sum(label is None for _, label in judged)),
            *(len({rule for rule, _ in real}), len({label for _, label in real})),
        ]
        print("|", " | ".join(map(str, cells)), "|")


@main.command()
@click.argument("tool")
def ship(tool: str) -> None:
    """Make TOOL's last sweep the one that ships, without the findings that are labelled not real."""
    labels = json.loads(LABELS.read_text(encoding="utf-8")).get(tool, {})
    sweep = json.loads((_CHECKOUT / f"runs/bank-{tool}.json").read_text(encoding="utf-8"))
    kept = [
        each
        for each in sweep["findings"]
        if not labels.get(finding_key(each["rule"], each["reproducer"]["program"]), "").startswith(NOT_REAL)
    ]
    write_keeping(FOLDER / f"{tool}.json", sweep, kept)


def write_keeping(file: Path, sweep: dict[str, Any], kept: list[dict[str, Any]]) -> None:
    """Write a sweep with only these findings. It still names the other rules, so that they are not new."""
    shown = {each["rule"] for each in sweep["findings"]}.union(sweep.get("dismissed", ()))
    dismissed = sorted(shown - {each["rule"] for each in kept})
    text = json.dumps(sweep | {"findings": kept, "dismissed": dismissed}, indent=1)
    file.write_text(f"{text}\n", encoding="utf-8")


@main.command()
@click.argument("folder", type=click.Path(exists=True, file_okay=False, path_type=Path))
@click.option("--tool", help="Only this linter's cases.")
def cases(folder: Path, tool: str | None) -> None:
    """Hunt the rule and release of each FOLDER/*/case.json. The cases' programs are never read."""
    listed = [json.loads(file.read_text(encoding="utf-8")) for file in sorted(folder.glob("*/case.json"))]
    bugs = [case for case in listed if case["expect"] != "no-difference" and tool in (None, case["tool"])]
    print("| linter | rule | seconds | found |\n|---|---|---|---|")
    met = sum(map(_hunt, bugs))
    print(f"\n{met} of {len(bugs)} had a finding within {CASE_SECONDS} s.")


def _hunt(case: dict[str, Any]) -> bool:
    command = [
        str(Path(sys.executable).with_name("fixhunt")),
        "hunt",
        "--json",
        "--n",
        "0",
        "--no-judge",
        "--no-upstream",
    ]
    command += ["--tool", case["tool"], "--tool-version", case["version"], "--rule", case["rule"]]
    started = time.monotonic()
    with tempfile.TemporaryDirectory() as home:
        done = subprocess.run(
            command + ["--unsafe"] * case["unsafe"], capture_output=True, env=environ | {"FIXHUNT_HOME": home}
        )
    seconds, result = time.monotonic() - started, json.loads(done.stdout)
    causes = ", ".join(finding["cause"] for finding in result.get("findings", []))
    found = causes or result.get("error", "").partition("\n")[0]
    print(f"| {case['tool']} {case['version']} | {case['rule']} | {seconds:.0f} | {found} |", flush=True)
    return bool(causes) and seconds <= CASE_SECONDS


if __name__ == "__main__":
    main()
