"""The answers to `hunt` and `risk`, whatever the programs print."""

from dataclasses import replace

import pytest
from markdown_it import MarkdownIt

from fixhunt.domain.hunt import ONLY_UNSAFE, HuntResult, RuleHunt
from fixhunt.domain.observation import Observation
from fixhunt.domain.result import Tool
from fixhunt.report.hunt import headline
from fixhunt.report.risk import Risk
from fixhunt.store.shipped import shipped_sweep
from jobs.hunts.hunt_text import hunt_markdown
from jobs.hunts.risk_text import risk_markdown

SWEEP = shipped_sweep("ruff")
TOOL = Tool("ruff", SWEEP.release)
UNRULY = "```\n@someone </details> #12\r````\n" + ("\U0001f600" * 400 + "\n") * 60


def unruly_finding(rule):
    sample = SWEEP.findings[0]
    return replace(
        sample,
        rule=rule,
        effect=UNRULY,
        patch=UNRULY,
        before=Observation(0, "", ""),
        after=Observation(1, UNRULY, UNRULY),
        reproducer=replace(sample.reproducer, program=UNRULY, cause="@someone | </details>"),
    )


def hunt_answer(count):
    hunted = RuleHunt("B010", 9, 9, (unruly_finding("B010"),) * count)
    return hunt_markdown(HuntResult(TOOL, "Python 3", rules=(hunted,)))


def risk_answer(count):
    findings = [unruly_finding(f"X{number}") for number in range(count)]
    enabled = frozenset(finding.rule for finding in findings)
    return risk_markdown(Risk(TOOL, enabled, {TOOL.version: findings}, TOOL.version))


@pytest.mark.parametrize(
    ("write", "count"), [(hunt_answer, 1), (hunt_answer, 25), (risk_answer, 1), (risk_answer, 600)]
)
def test_an_answer_fits_and_output_stays_in_its_block(write, count):
    answer = write(count)
    blocks = MarkdownIt("commonmark").parse(answer)
    words = "".join(part.content for block in blocks for part in block.children or [] if part.type == "text")
    assert len(answer.encode()) < 65_000
    assert "wrong" in words
    assert "@someone" not in words
    html = MarkdownIt("commonmark").render(answer)
    assert html.count("<details>") + html.count("<details open>") == html.count("</details>")


@pytest.mark.parametrize(
    ("hunted", "words"),
    [
        (RuleHunt("B010", 5, 3), "No fault found"),
        (RuleHunt("B010", 5, 0, remark="no example"), "Nothing was tested"),
        (RuleHunt("B010", 5, 0, remark=ONLY_UNSAFE), "`/fixhunt hunt B010 --unsafe`"),
    ],
)
def test_a_hunt_that_tested_nothing_clears_nothing(hunted, words):
    assert words in hunt_markdown(HuntResult(TOOL, "Python 3", rules=(hunted,)))


def test_the_headline_counts_programs_as_the_findings_do():
    sample = SWEEP.findings[0]
    shown = tuple(replace(sample, reproducer=replace(sample.reproducer, programs=count)) for count in (9, 2))
    assert "shown by 11 programs" in headline(HuntResult(TOOL, rules=(RuleHunt(sample.rule, 50, 20, shown),)))


def test_a_release_that_was_not_swept_is_not_cleared():
    risk = Risk(Tool("ruff", "0.1.0"), frozenset({"B010"}), {SWEEP.release: SWEEP.findings}, SWEEP.release)
    assert "no sweep of this release" in risk_markdown(risk)
    assert "ruff is a guess" in risk_markdown(replace(risk, guessed=True))
    assert "may in yours: `B010`." in risk_markdown(risk)
