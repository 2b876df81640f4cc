"""A report's text, run as it is copied, shows what it says."""

import os
import subprocess
import sys
from dataclasses import replace
from pathlib import Path

import pytest
from hypothesis import given, seed, settings
from hypothesis import strategies as st

from bench.reports import copied
from fixhunt.domain.finding import Companion, Finding, Kind, Reproducer
from fixhunt.domain.hunt import HuntResult, RuleHunt
from fixhunt.hunting.examine import examine
from fixhunt.hunting.workbench import Source
from fixhunt.languages.program_files import ProgramFiles, side_by_side
from fixhunt.report.copying import commands_to_copy
from fixhunt.report.markdown.sheet import evidence_sheet
from tests.projects import write

TOOL = "ruff"


def follow(workbench, finding, folder):
    """The exit status and output of each command. `uvx` is the ruff of this environment."""
    text = copied(evidence_sheet(workbench.linter.tool, finding))
    ruff = Path(sys.executable).with_name("ruff")
    write(folder, {"bin/uvx": f'#!/bin/sh\nshift\nexec "{ruff}" "$@" --no-cache\n'})
    (folder / "bin/uvx").chmod(0o700)
    write(folder / "empty", text.files)
    path = os.pathsep.join([str(folder / "bin"), str(ruff.parent), os.environ["PATH"]])
    runs = [
        subprocess.run(line, shell=True, cwd=folder / "empty", env={"PATH": path}, capture_output=True)
        for line in text.commands
    ]
    return [(run.returncode, run.stdout.decode()) for run in runs]


def found(workbench, rule, program):
    return examine(workbench, workbench.rule_named(rule), program, unsafe=False).finding


def test_the_files_of_the_first_run_do_not_spoil_the_second(workbench, tmp_path):
    text = b'import os\nos.mkdir("made")\ns = set()\nfor x in [1]:\n    s.add(x)\nprint("here")\nprint(x)\n'
    before, _, after = follow(workbench, found(workbench, "FURB142", Source("program.py", text)), tmp_path)
    assert (before, after) == ((0, "here\n1\n"), (1, "here\n"))


def test_a_program_that_writes_nothing_gets_the_plain_commands(workbench):
    text = b"s = set()\nfor x in [1]:\n    s.add(x)\nprint(x)\n"
    commands = found(workbench, "FURB142", Source("program.py", text)).reproducer.commands
    assert commands[0] == commands[2] == "python3 program.py"


def test_a_program_of_several_files_is_reported_whole(workbench, tmp_path):
    companions = (
        Companion("main.py", "from shop.names import sep\nprint(sep)\n"),
        Companion("shop/__init__.py", ""),
    )
    finding = found(workbench, "F401", Source("shop/names.py", b"from os import sep\n", companions))
    assert finding.kind is Kind.CHANGES_BEHAVIOR
    *_, before, _, after = follow(workbench, finding, tmp_path)
    assert (before, after) == ((0, "/\n"), (1, ""))


@seed(1)
@settings(max_examples=40, deadline=None, database=None)
@given(st.text("a -%\\'\"`$\n\r\t\f\0\xa0\ufeff\u2028é1", max_size=12))
def test_any_text_arrives_in_its_file_unchanged(tmp_path_factory, text):
    folder = tmp_path_factory.mktemp("copied")
    reproducer = Reproducer("a.py", text, "", "", ("true",))
    finding = Finding("X", Kind.BREAKS_SYNTAX, (), "", "", True, True, reproducer=reproducer)
    report = copied(evidence_sheet(None, finding))
    (folder / "a.py").write_bytes(report.files["a.py"].encode())
    assert report.commands == commands_to_copy(reproducer)
    subprocess.run("\n".join(report.commands), shell=True, cwd=folder, check=True)
    assert (folder / "a.py").read_bytes() == text.encode()


@pytest.mark.parametrize(
    ("program", "file", "entry"),
    [
        ("x = 1\n", "program.py", "program.py"),
        ("import b\n# === b.py\nprint(1)\n", "program.py", "program.py"),
        ("# === pkg/__init__.py\nx = 1\n# === main.py\nimport pkg\n", "pkg/__init__.py", "main.py"),
        ("// === a.ts\nlet x\n// === b.ts\n", "a.ts", "a.ts"),
        ("# === ../out.py\nx = 1\n", "program.py", "program.py"),
    ],
)
def test_a_program_is_divided_into_files_and_joined_again(program, file, entry):
    files = ProgramFiles.of(program, ".py")
    assert (files.file, files.entry, files.text()) == (file, entry, program)
    laid_out, [first] = side_by_side([program], ".py")
    assert laid_out[first] == files.source.encode()
    assert len(laid_out) == len(files.contents)


def test_what_real_code_is_likeliest_to_meet_comes_first():
    def shown(rule, cause):
        reproducer = Reproducer("a.py", "", "", "", cause=cause)
        return RuleHunt(
            rule, shown=(Finding(rule, Kind.BREAKS_SYNTAX, (), "", "", True, True, reproducer=reproducer),)
        )

    causes = {"A": "parentheses and comments", "B": "precedence", "C": "another type"}
    result = HuntResult(rules=tuple(shown(*each) for each in causes.items()))
    assert [finding.rule for finding in result.findings] == ["C", "B", "A"]
    told = result.with_findings([replace(each, effect=each.rule) for each in result.findings])
    assert [rule.shown[0].effect for rule in told.rules] == ["A", "B", "C"]
