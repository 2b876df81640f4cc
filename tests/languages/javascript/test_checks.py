"""TypeScript, JSX and plug-ins in `check`, and what their reports tell a person to do."""

import json

import pytest

from fixhunt.hunting.check import check
from fixhunt.hunting.workbench import ToolChoice
from fixhunt.settings import load_settings
from tests.projects import write


def checked(folder, tool, rule, file, program, *plugins):
    write(folder, {file: program})
    return check(ToolChoice(tool, plugins=plugins), rule, folder / file, load_settings())


def test_a_fix_that_only_the_type_checker_refuses_is_a_finding(tmp_path):
    result = checked(tmp_path, "biome", "noEmptyInterface", "a é.ts", "interface A {}\r\nclass A {}\r\n")
    assert result.outcome == "fix-breaks-build"
    assert "error TS2300" in result.after.stdout
    assert result.finding.reproducer.commands[:2] == (
        "npx --yes --package=typescript@7.1.2 tsc",
        "node 'out/a é.js'",
    )


def test_a_program_with_a_type_error_and_a_top_level_await_is_still_run(tmp_path):
    program = 'const word: number = "a";\nconsole.log(await word, Array.from(<any>{ length: 1 }));\n'
    result = checked(tmp_path, "oxlint", "unicorn/prefer-spread", "a.ts", program)
    assert (result.outcome, result.before.stdout) == ("fix-changes-behavior", "a [ undefined ]\n")
    assert json.loads(result.finding.reproducer.files[".oxlintrc.json"])["rules"] == {
        "unicorn/prefer-spread": "warn"
    }


def test_jsx_gets_the_real_react(tmp_path):
    program = 'import { renderToString } from "react-dom/server";\nconsole.log(renderToString(<p></p>));\n'
    result = checked(tmp_path, "biome", "useSelfClosingElements", "a.tsx", program)
    assert (result.outcome, result.after.stdout) == ("no-difference", "<p></p>\n")


def test_a_plug_ins_rule_gets_types_and_its_report_installs_the_plug_in(tmp_path):
    program = "const ends = (text: string, tail: string) => text.slice(-tail.length) === tail;\n"
    program += 'console.log(ends("a", ""));\n'
    rule = "@typescript-eslint/prefer-string-starts-ends-with"
    result = checked(tmp_path, "eslint", rule, "a.ts", program, "typescript-eslint@8.79.0")
    assert (result.before.stdout, result.after.stdout) == ("false\n", "true\n")
    assert " typescript-eslint@8.79.0 " in result.finding.reproducer.commands[0]
    assert '"@typescript-eslint": plugin.plugin' in result.finding.reproducer.files["eslint.config.mjs"]


def test_eslint_is_told_in_the_report_that_a_script_is_no_module(tmp_path):
    program = "console.log({ f: function (a, a) {} });\n"
    result = checked(tmp_path, "eslint", "object-shorthand", "a.js", program)
    text = result.finding.reproducer.files["eslint.config.mjs"]
    (config,) = json.loads(text.removeprefix("export default ").removesuffix(";\n"))
    assert config["languageOptions"]["sourceType"] == "commonjs"


@pytest.mark.parametrize(
    ("tool", "plugin", "cause"),
    [
        ("biome", "a", "cannot load plug-ins into biome"),
        *(
            ("eslint", name, "not the name of a plug-in")
            for name in ("../a", "--global", "a@file:.", "git+ssh://a")
        ),
    ],
)
def test_what_is_no_plug_in_is_refused_before_anything_is_installed(tmp_path, tool, plugin, cause):
    assert cause in checked(tmp_path, tool, "a", "a.js", "", plugin).problem.cause
