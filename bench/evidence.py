"""How many sites of a real project get evidence, do the witnesses replay, and what does that cost?"""

import shutil
import subprocess
from collections.abc import Iterator, Mapping
from dataclasses import replace
from pathlib import Path
from statistics import median
from tempfile import TemporaryDirectory

from bench.answers import CLEAN_RUNS
from bench.measure import Measure
from bench.subject import ReportedFinding, Subject

WITH_EVIDENCE = 0.9
LADDER_RUNS = 6
TESTS_ONLY_TIMES, EXTRA_SECONDS = 3, 10
REPEATS = 3


def measure_evidence(subject: Subject) -> Iterator[Measure]:
    ladder = replace(subject, mode=())
    report = ladder.full_scan
    total = sum(rule.sites for rule in report.rules)
    guilty = sum(len(finding.sites) for finding in report.findings)
    proven = len(report.safe_sites)
    value = f"{proven:,} safe and {guilty} guilty of {total:,} = {(proven + guilty) / total:.1%}"
    yield Measure(
        "sites with evidence", value, f"≥ {WITH_EVIDENCE:.0%}", proven + guilty >= WITH_EVIDENCE * total
    )
    for finding in (finding for finding in report.findings if finding.witness):
        shown = replays(finding, subject.source, subject.environ)
        yield Measure(f"{finding.rule} at {finding.sites[0]}", f"seen by {finding.seen_by}", "replays", shown)
    yield from _cost(ladder, replace(subject, mode=("--tests-only",)))


def _cost(ladder: Subject, tests_only: Subject) -> Iterator[Measure]:
    rules = [rule.rule for rule in ladder.full_scan.rules if rule.verdict in ("no-difference", "unproven")]
    pairs = [(ladder.scan(rules), tests_only.scan(rules)) for _ in range(REPEATS)]
    whole, plain = pairs[0]
    yield Measure("clean scan: runs", str(whole.runs), f"≤ {LADDER_RUNS}", whole.runs <= LADDER_RUNS)
    yield Measure("with --tests-only", str(plain.runs), f"≤ {CLEAN_RUNS}", plain.runs <= CLEAN_RUNS)
    seconds, plain_seconds = (
        median(scan.wall_seconds for scan in scans) for scans in zip(*pairs, strict=True)
    )
    allowed = TESTS_ONLY_TIMES * plain_seconds + EXTRA_SECONDS
    value = f"{seconds:.1f} s; {plain_seconds:.1f} s with --tests-only"
    yield Measure("clean scan: time", value, f"≤ {allowed:.1f} s", seconds <= allowed)


def replays(finding: ReportedFinding, source: Path, environ: Mapping[str, str]) -> bool:
    """Whether the witness, in a plain shell, prints or exits differently once git has applied the patch."""
    if not finding.witness:
        return False
    command = ["sh", "-c", finding.witness.command]
    with TemporaryDirectory() as scratch:
        copy = shutil.copytree(source, Path(scratch, "source"), symlinks=True)
        environ = {**environ, "PYTHONDONTWRITEBYTECODE": "1"}

        def run() -> tuple[int, bytes]:
            done = subprocess.run(command, cwd=copy, env=environ, capture_output=True, timeout=300)
            return done.returncode, done.stdout

        before = run()
        subprocess.run(["git", "apply"], input=finding.patch.encode(), cwd=copy, check=True)
        return run() != before
