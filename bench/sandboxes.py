"""Whether a host without user namespaces gets the same verdicts, and how much longer it takes."""

from collections.abc import Iterator
from dataclasses import replace

from bench.measure import Measure
from bench.subject import Report, Subject

# bubblewrap can't start inside this, so fixhunt chooses Landlock by itself.
IMITATION = ("bwrap", "--unshare-user", "--disable-userns", "--cap-drop", "ALL", "--dev-bind", "/", "/")
ROUNDS = 2
MOST = 1.5


def measure_sandboxes(subject: Subject) -> Iterator[Measure]:
    hosts = (subject, replace(subject, host=IMITATION))
    # In turns, so that a change in the machine's load meets both.
    rounds = [[host.scan(subject.all_rules) for host in hosts] for _ in range(ROUNDS)]
    is_same = all(_verdicts(usual) == _verdicts(imitated) for usual, imitated in rounds)
    counts = f"{len(rounds[0][0].rules)} rules, {len(rounds[0][0].findings)} findings"
    yield Measure(
        f"verdicts on Landlock ({counts})", "the same" if is_same else "differ", "the same", is_same
    )
    usual, imitated = (min(scan.wall_seconds for scan in scans) for scans in zip(*rounds, strict=True))
    value = f"{imitated / usual:.2f} ({imitated:.1f} s against {usual:.1f} s)"
    yield Measure(
        "time on Landlock, to that on bubblewrap", value, f"at most {MOST}", imitated <= MOST * usual
    )


def _verdicts(report: Report) -> object:
    findings = {(finding.rule, frozenset(finding.sites)) for finding in report.findings}
    return {rule.rule: rule.verdict for rule in report.rules}, findings, report.safe_patch
