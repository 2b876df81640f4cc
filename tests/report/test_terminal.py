import io
from dataclasses import replace

import pytest
from rich.console import Console
from rich.text import Text

from fixhunt.domain.observation import Observation
from fixhunt.domain.result import Problem, RuleResult, SetAside, Verdict
from fixhunt.report.terminal import NextStep, print_scan
from tests.report.samples import CLEAN, FINDING, GUILTY, PATCH

MANY_RULES = tuple(RuleResult(f"UP{n:03}", n + 1, Verdict.NO_DIFFERENCE, n + 1) for n in range(60))


def shown(result, *steps, width=80, terminal=False):
    colours = "standard" if terminal else None
    console = Console(
        file=io.StringIO(), width=width, height=25, force_terminal=terminal, color_system=colours
    )
    print_scan(console, result, steps)
    return console.file.getvalue()


def with_finding(**changes):
    return replace(GUILTY, findings=(replace(FINDING, **changes),))


def test_a_report_reads_from_rules_to_what_to_do_next():
    report = shown(GUILTY, NextStep("Apply the safe patch:", "git apply safe.patch"))
    parts = [
        "RUF005  finding",
        "I001    no difference",
        "Finding 1: RUF005 changes behavior",
        "shop/keys.py:12",
        "labelled safe",
        "+    return (*key, 4, 5)",
        "Before  exit 0\n  │ .\n  │ 1 passed",
        "After  exit 1\n  │ F\n  │ E   assert tuple is Key",
        "tests/test_clock.py::test_now",
        "The network was off.",
        "1 finding among 4 fixes",
        "3 fixes: 2 ran under tests, 1 never ran",
        "git apply safe.patch",
    ]
    places = [report.index(part) for part in parts]
    assert places == sorted(places)


def test_the_diff_is_coloured():
    report = shown(GUILTY, terminal=True)
    assert "\x1b[31m-    return key + (4, 5)" in report
    assert "\x1b[32m+    return (*key, 4, 5)" in report


def test_a_crlf_patch_looks_like_any_other():
    header, hunk = PATCH.split(" @@\n")
    assert shown(with_finding(patch=header + " @@\n" + hunk.replace("\n", "\r\n"))) == shown(GUILTY)


def test_sixty_rules_fit_on_a_screen():
    report = shown(replace(CLEAN, rules=MANY_RULES))
    assert all(f"{rule.rule} {rule.sites}" in report for rule in MANY_RULES)
    assert report.count("\n") < 20


@pytest.mark.parametrize("width", [30, 60])
def test_a_narrow_terminal_loses_nothing_and_keeps_commands_whole(width):
    command = f"git apply /{'deep/' * 20}safe.patch"
    report = shown(
        replace(GUILTY, rules=GUILTY.rules + MANY_RULES),
        NextStep("Run:", command),
        width=width,
        terminal=True,
    )
    *lines, last = Text.from_ansi(report).plain.rstrip().split("\n")
    assert last.strip() == command
    lines.remove("  - {rule: RUF005, file: shop/keys.py}")
    assert max(map(len, lines)) <= width
    assert "…" not in report


def test_untrusted_text_stays_text():
    raw = "[red]x[/nope] :smile: \x1b]0;title\x07 \x9b2J \r \u202e \udce9"
    site = replace(FINDING.sites[0], file=raw, message=raw, rule=raw)
    result = replace(
        with_finding(
            rule=raw, sites=(site,), patch=raw, effect=raw, tests=(raw,), after=Observation(1, raw, raw)
        ),
        rules=(RuleResult(raw, 1, Verdict.FINDING),),
        notes=(raw,),
        set_aside=(SetAside(raw, raw),),
        problem=Problem(raw, raw, raw),
    )
    report = shown(result, NextStep(raw, raw), width=400)
    assert report.replace("\n", "").isprintable()
    assert r"[red]x[/nope] :smile: \x1b]0;title\x07 \x9b2J \r \u202e \udce9" in report


def test_a_huge_finding_is_bounded():
    output = "".join(f"{number} {'x' * 1000}\n" for number in range(2000))
    huge = with_finding(
        sites=FINDING.sites * 500,
        tests=FINDING.tests * 500,
        patch=PATCH * 500,
        after=Observation(1, output, ""),
    )
    assert len(shown(huge)) < 8000


def test_doubts_and_hangs_are_spelled_out():
    report = shown(
        with_finding(minimal=False, confirmed=False, after=Observation(None, "", "", timed_out=True))
    )
    assert "Not fully reduced" in report
    assert "Not confirmed" in report
    assert "After  timed out\n  │ (no output)" in report


def test_a_problem_shows_its_cause_detail_and_remedy():
    report = shown(replace(CLEAN, problem=Problem("Two runs differ.", "Seed it.", "-1\n+2\n")))
    assert "Could not decide" in report
    assert "  Two runs differ.\n    │ -1\n    │ +2\n  Seed it.\n" in report
