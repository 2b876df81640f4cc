"""The lines that turn a fix off, pasted where they say, and read by the real linter."""

from dataclasses import replace

import pytest

from fixhunt.domain.finding import OffSwitch
from fixhunt.linters.specs import load_specs
from fixhunt.project import Project
from fixhunt.report.remedies import joined_off_switches
from fixhunt.settings import load_settings
from tests.linters.driving import linting
from tests.projects import write
from tests.report.test_every_report import FINDING

HERE = "@"
PYTHON = {"a.py": "import os\nprint(f'a')\nprint(1 is 1)\n"}, ["F401", "F541"], "F632"
JAVASCRIPT = (
    {"a.js": "let a = 1;\nif (!!a) console.log(Math.pow(a, a));\n"},
    ["no-extra-boolean-cast", "prefer-exponentiation-operator"],
    "prefer-const",
)
BIOME = (
    {"a.js": "let a = 1;\nif (!!a) console.log(function () {});\n"},
    ["complexity/noExtraBooleanCast", "complexity/useArrowFunction"],
    "style/useConst",
)
ASSISTS = (
    {"a.js": 'import { b, a } from "c";\nlet d = 1;\nif (!!d) a(b, d);\n'},
    ["source/organizeImports", "complexity/noExtraBooleanCast"],
    "style/useConst",
)
CPP = (
    {"a.cpp": "int *p = 0;\ntypedef int n;\nbool b = 1;\n"},
    ["modernize-use-nullptr", "modernize-use-using"],
    "modernize-use-bool-literals",
)


@pytest.mark.parametrize(
    ("tool", "case", "file", "text"),
    [
        ("ruff", PYTHON, "ruff.toml", "select = ['F']\n@"),
        ("ruff", PYTHON, "ruff.toml", "[lint]\n@select = ['F']"),
        ("ruff", PYTHON, "pyproject.toml", "[tool.ruff]\n@lint.select = ['F']"),
        ("ruff", PYTHON, "pyproject.toml", "[tool.ruff.lint]\nselect = ['F']\nextend-unfixable = [@'E']"),
        (
            "eslint",
            JAVASCRIPT,
            "eslint.config.mjs",
            "export default [{rules: {'prefer-const': 2, 'no-extra-boolean-cast': 2}},\n@]",
        ),
        ("oxlint", JAVASCRIPT, ".oxlintrc.json", '{"rules": {@"prefer-const": "warn"}}'),
        ("biome", BIOME, "biome.json", '{"linter": {"rules": {"recommended": true}},\n@}'),
        ("biome", ASSISTS, "biome.json", "{@}"),
        ("biome@1.9.4", ASSISTS, "biome.json", "{@}"),
        ("clang-tidy", CPP, ".clang-tidy", "Checks: '-*,modernize-use-*@  '"),
        ("clang-tidy", CPP, ".clang-tidy", "Checks: >\n  -*,\n  modernize-use-*\n@"),
        ("clang-tidy", CPP, ".clang-tidy", "Checks:\n  - -*\n  - modernize-use-*\n@"),
    ],
)
def test_pasted_lines_turn_off_just_their_fixes(tmp_path, tool, case, file, text):
    sources, rules, other = case
    project = Project.at(write(tmp_path, {file: text.replace(HERE, "")}))
    name, _, release = tool.partition("@")
    spec = load_specs(load_settings())[name]
    findings = [
        replace(FINDING, rule=r, off_switch=OffSwitch(*spec.off_switch(r, project, release))) for r in rules
    ]
    [(named, switch)] = joined_off_switches(findings)
    assert (named, switch.file) == (", ".join(rules), file)
    lines = "".join(f"{line}\n" for line in switch.text.splitlines() if not line.startswith("#"))
    with linting(tool, tmp_path, sources | {file: text.replace(HERE, lines)}) as bench:
        left = {site.rule for fix in bench.fixer().fixes for site in fix.sites}
    assert {rule.removeprefix("eslint/") for rule in left} == {other}
