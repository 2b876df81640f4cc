"""The judge and the writer, with a scripted model."""

import json
import sys
from dataclasses import replace

import pytest

from fixhunt.cli.app import main
from fixhunt.domain.finding import Grade, Label
from fixhunt.hunting.options import Tried
from fixhunt.linters.rules import Rule, RuleDocs
from tests.cli.driving import make_shop, shop_flags
from tests.report.samples import FINDING, GUILTY

TOOL = GUILTY.tool
DOCS = RuleDocs("RUF005", "## What it does\nChecks for uses of the `+` operator. It is always safe.\n")


def write(assistant, count, earlier=()):
    return assistant.writer(TOOL, "python", Rule("RUF005", "safe"), DOCS, count, earlier)


@pytest.mark.parametrize(
    ("answer", "grade"),
    [
        ({"label": "real", "quote": "it is always safe"}, Grade(Label.REAL, "It is always safe.")),
        ({"label": "Intended_Change", "quote": "The type may change."}, Grade(Label.INTENDED_CHANGE)),
        ({"label": "program-bug", "quote": None}, Grade(Label.PROGRAM_BUG)),
        ({"label": "harmless"}, None),
        ("real", None),
    ],
)
def test_the_judge_adds_a_grade_and_nothing_else(server, job, answer, grade):
    server.script = [answer]
    with job() as assistant:
        assert assistant.review(TOOL, None, {DOCS.id: DOCS}, [FINDING]) == [replace(FINDING, grade=grade)]
    assert all(part in server.prompts[0] for part in [DOCS.text, FINDING.patch, "assert tuple is Key"])


def test_the_writer_hears_of_earlier_programs_and_drops_the_unusable(server, job):
    programs = [
        "print(0)",
        "",
        "x" * 5000,
        "a\0",
        "print(1)\r\n",
        "print(1)",
        "```py\nprint(2)\n```",
        "print(3)",
    ]
    server.script = [{"programs": programs}]
    with job() as assistant:
        assert write(assistant, 2, [Tried("print(0)\n", "the fix did not apply")]) == [
            "print(1)\n",
            "print(2)\n",
        ]
    assert all(part in server.prompts[0] for part in [DOCS.text, "print(0)", "the fix did not apply"])


def test_many_programs_take_several_answers(server, job):
    server.script = [{"programs": [f"print({start + n})" for n in range(8)]} for start in (0, 8)]
    with job() as assistant:
        assert write(assistant, 10) == [f"print({n})\n" for n in range(10)]
    assert "Write 2 different" in server.prompts[1]


@pytest.mark.parametrize(
    ("answer", "programs"),
    [
        (
            'Here:\n```python\nprint({"a": 1})\n```\nand\n```\nprint(2)\n```',
            ['print({"a": 1})\n', "print(2)\n"],
        ),
        ('```json\n{"programs": ["cut sho', []),
        ({"programs": [1, None]}, []),
        ("As a language model", []),
    ],
)
def test_the_writer_takes_code_blocks_and_survives_rubbish(server, job, answer, programs):
    server.script = [answer]
    with job() as assistant:
        assert write(assistant, 8) == programs


def test_a_scan_is_graded_from_the_real_docs_and_keeps_its_verdict(
    server, github, tmp_path, monkeypatch, capsys
):
    def scan(*flags):
        monkeypatch.setattr(
            sys, "argv", ["fixhunt", "scan", "--json", *map(str, [*shop_flags(shop), *flags])]
        )
        with pytest.raises(SystemExit) as raised:
            main({})
        return raised.value.code, json.loads(capsys.readouterr().out)

    shop, url = make_shop(tmp_path / "shop"), "https://github.com/astral-sh/ruff/issues/1"
    quote = "Checks for uses of the `+` operator to concatenate collections."
    server.script = [{"label": "intended change", "quote": quote}]
    github.tracker.add(url, "RUF005 changes the type")
    status, bare = scan("--no-judge", "--no-upstream")
    assert (status, server.requests, github.requests) == (1, [], []), bare.get("error")
    assert (bare["findings"][0]["grade"], bare["findings"][0]["upstream"]) == (None, None)

    status, full = scan("--evidence", tmp_path / "my sheets")
    [finding] = full["findings"]
    assert (status, full["safe_patch"]) == (1, bare["safe_patch"])
    assert finding["grade"] == {"label": "intended change", "quote": quote, "advisory": True}
    assert finding["upstream"] == [
        {"url": url, "title": "RUF005 changes the type", "state": "open", "fixed_in": None}
    ]
    assert (full["spend"]["roles"]["judge"]["calls"], full["spend"]["sandbox_runs"]) == (1, full["runs"])
    [sheet] = (tmp_path / "my sheets").glob("*.md")
    assert full["evidence_files"] == [str(sheet)]
    assert all(part in sheet.read_text() for part in [quote, url, "advisory", "Runtime: Python 3."])
