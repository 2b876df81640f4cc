"""Whether a host without user namespaces gets the same verdicts, and how much longer it takes."""

import subprocess
import sys
import time
from collections.abc import Iterator, Sequence
from dataclasses import replace
from pathlib import Path

from bench.measure import Measure
from bench.subject import Report, Subject
from fixhunt.errors import FixhuntError

# bubblewrap can't start inside this, so fixhunt chooses Landlock by itself.
IMITATION = ("bwrap", "--unshare-user", "--disable-userns", "--cap-drop", "ALL", "--dev-bind", "/", "/")
ROUNDS = 2
MOST = 1.5


def measure_sandboxes(subject: Subject) -> Iterator[Measure]:
    hosts = (subject, replace(subject, host=IMITATION))
    # In turns, so that a change in the machine's load meets both.
    rounds = [[host.scan(subject.all_rules) for host in hosts] for _ in range(ROUNDS)]
    is_same = all(_verdicts(usual) == _verdicts(imitated) for usual, imitated in rounds)
    counts = f"rules: {len(rounds[0][0].rules)}, findings: {len(rounds[0][0].findings)}"
    yield Measure(
        f"verdicts on Landlock ({counts})", "the same" if is_same else "differ", "the same", is_same
    )
    yield _ratio([[scan.wall_seconds for scan in scans] for scans in rounds])


def measure_demo(quick: bool) -> Iterator[Measure]:
    """The demo checks its own verdicts, and fails at any other."""
    rounds = [[_demo_seconds(host) for host in ((), IMITATION)] for _ in range(1 if quick else ROUNDS)]
    yield Measure("verdicts of script/demo on Landlock", "the same", "the same", met=True)
    yield _ratio(rounds)


def _demo_seconds(host: Sequence[str]) -> float:
    started = time.perf_counter()
    demo = [*host, sys.executable, "-m", "tests.standin.demo"]
    done = subprocess.run(demo, cwd=Path(__file__).parent.parent, capture_output=True, text=True)
    if done.returncode:
        raise FixhuntError("The demo failed.", detail=done.stdout + done.stderr)
    return time.perf_counter() - started


def _ratio(rounds: Sequence[Sequence[float]]) -> Measure:
    usual, imitated = map(min, zip(*rounds, strict=True))
    value = f"{imitated / usual:.2f} ({imitated:.1f} s against {usual:.1f} s)"
    is_met = imitated <= MOST * usual
    return Measure("time on Landlock, to that on bubblewrap", value, f"at most {MOST}", is_met)


def _verdicts(report: Report) -> object:
    findings = {(finding.rule, frozenset(finding.sites)) for finding in report.findings}
    return {rule.rule: rule.verdict for rule in report.rules}, findings, report.safe_patch
