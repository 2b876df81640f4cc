"""Adopting rules with the real linters, in the real sandbox."""

import json
import tomllib

import pytest

import fixhunt as api
from fixhunt.adopting.pipeline import adopt
from fixhunt.planning.options import ScanOptions, ServiceScan
from fixhunt.report.markdown.adoption import adoption_summary
from fixhunt.settings import load_settings
from tests.cli.driving import fixhunt_json, in_process
from tests.projects import apply_with_git, commit, contents, scan_by_tests, write

RUN = "python main.py"
PYTHON = {
    "pyproject.toml": """
        [tool.ruff.lint]
        select = ["E9", "D211"]  # few
        ignore = ["UP00"]

        [tool.ruff.lint.per-file-ignores]
        "old.py" = ["F541"]

        [tool.ruff.format]
    """,
    "main.py": """
        import this


        def label(name: str) -> str:
            return f"name: " + name


        def is_missing(name: str) -> bool:
            return not name in ["a"]


        try:
            print(label("a"), is_missing("b"))
        except:
            pass
    """,
    "old.py": 'OLD = f"old"\n',
    "unused.py": 'raise SystemExit\n\n\ndef has(name):\n    return not name in ["a"]\n',
    "part/ruff.toml": '[lint]\nselect = ["E9"]\nignore = ["B002"]\n',
    "part/more.py": "MORE = 1\n",
}


def adopt_in(folder, run=None, rules=None, **options):
    rules = tuple(rules.split(",")) if rules else None
    return adopt(ScanOptions(folder, run=run, rules=rules, **options), load_settings())


def states(result):
    return {rule.rule: rule.state for rule in result.adoption.rules}


@pytest.mark.usefixtures("migrated")
def test_each_rule_is_sorted_and_only_whole_ones_are_written(tmp_path):
    project = write(tmp_path / "a café", PYTHON)
    rules = "F541,F401,E713,E722,B002,UP004,COM812,D203,D212,D213"
    status, document = fixhunt_json("adopt", "--dir", project, "--run", RUN, "--rules", rules, "--write")
    assert {each["rule"]: (each["state"], each["sites"]) for each in document["rules"]} == {
        "F541": ("fixable", 1),
        "F401": ("harmful", 1),
        "E713": ("needs-work", 2),
        "E722": ("needs-work", 1),
        "B002": ("clean", 0),
        "D212": ("clean", 0),
        **dict.fromkeys(["UP004", "COM812", "D203", "D213"], ("left-out", 0)),
    }
    assert (status, document["written"]) == (1, ["main.py", "part/ruff.toml", "pyproject.toml"])
    expected = write(tmp_path / "expected", PYTHON)
    main = (expected / "main.py").read_text()
    assert (project / "main.py").read_text() == main.replace('f"name', '"name')
    assert '["E9", "D211", "B002", "D212", "F541"]  # few' in (project / "pyproject.toml").read_text()
    assert '["E9", "D212", "F541"]' in (project / "part/ruff.toml").read_text()
    apply_with_git(expected, document["patch"])
    assert sorted(contents(expected).values()) == sorted(contents(project).values())


def test_a_strangers_project_gets_a_first_configuration_that_passes(tmp_path):
    write(tmp_path, {"main.py": 'import this\nprint(f"a")\n'})
    before = contents(tmp_path)
    service = ServiceScan(config=None, cache_scope="1")
    result = adopt_in(tmp_path, RUN, "F541,B002", service=service, setup="", tests_only=True)
    assert states(result) == {"B002": "clean", "F541": "fixable"}
    assert contents(tmp_path) == before
    assert "2 of 2 rules can be turned on" in adoption_summary(result)
    apply_with_git(tmp_path, result.safe_patch)
    lint = tomllib.loads((tmp_path / "ruff.toml").read_text())["lint"]
    assert lint["extend-select"] == ["B002", "F541"]
    assert "F401" in lint["ignore"]


def test_a_configuration_that_changes_what_the_tests_do_is_not_published(tmp_path):
    write(tmp_path, {"ruff.toml": "[lint]\nselect = []\n", "main.py": 'print(open("ruff.toml").read())\n'})
    result = adopt_in(tmp_path, RUN, "B002")
    assert (result.safe_patch, result.conclusion) == ("", "undecided")
    assert "once ruff.toml is changed" in result.problem.cause


def test_a_configuration_above_the_folder_is_left_to_a_person(tmp_path):
    write(tmp_path, {"ruff.toml": "[lint]\nselect = []\n", "part/main.py": "print(1)\n"})
    commit(tmp_path)
    result = api.adopt(tmp_path / "part", run=RUN, rules="B002")
    lines = result.adoption.lines_to_add
    assert (result.safe_patch, lines.file) == ("", "../ruff.toml")
    assert tomllib.loads(lines.text) == {"lint": {"extend-select": ["B002"]}}


SCRIPT = {
    "main.js": "let word = 'a';\nconsole.log(word == 'a');\n",
    "old.js": "let old = 1;\nconsole.log(old);\n",
}
BIOME = {
    "linter": {"rules": {"recommended": False, "suspicious": {"noDoubleEquals": "off"}}},
    "overrides": [{"includes": ["old.js"], "linter": {"rules": {"style": {"useConst": "off"}}}}],
}
OXLINT = {"rules": {"eqeqeq": "off"}, "overrides": [{"files": ["old.js"], "rules": {"prefer-const": "off"}}]}
FLAT = '[\n  { rules: { eqeqeq: "off" } },\n  { files: ["old.js"], rules: { "prefer-const": "off" } },\n]'


@pytest.mark.parametrize(
    ("file", "content", "rules"),
    [
        ("biome.json", json.dumps(BIOME), "style/useConst,suspicious/noDoubleEquals,suspicious/noDebugger"),
        (".oxlintrc.json", json.dumps(OXLINT), "eslint/prefer-const,eslint/eqeqeq,eslint/no-var"),
        ("eslint.config.mjs", f"export default {FLAT};\n", "prefer-const,eqeqeq,no-var"),
    ],
    ids=["biome", "oxlint", "eslint"],
)
def test_what_a_javascript_project_turned_off_stays_off(tmp_path, file, content, rules):
    write(tmp_path, SCRIPT | {file: content})
    result = adopt_in(tmp_path, "node main.js", rules, tests_only=True, include_unproven=True)
    assert states(result) == dict(zip(rules.split(","), ["fixable", "left-out", "clean"], strict=True))
    assert set(result.scanned_digests) == {file, "main.js"}


def test_a_computed_configuration_gets_lines_to_add(tmp_path):
    write(
        tmp_path, {"main.js": "console.log(1);\n", "eslint.config.mjs": f"export default {FLAT}.slice();\n"}
    )
    result = adopt_in(tmp_path, "node main.js", "no-var,eqeqeq")
    assert states(result) == {"no-var": "clean", "eqeqeq": "left-out"}
    assert '"no-var": "error"' in result.adoption.lines_to_add.text
    assert "since its settings are computed" in adoption_summary(result)


@pytest.mark.usefixtures("migrated")
def test_a_scan_with_nothing_to_fix_points_to_adopt(tmp_path):
    write(tmp_path, {"ruff.toml": '[lint]\nselect = ["E9"]\n', "main.py": 'print(f"a", f"b")\n'})
    *_, other, last = in_process("scan", "--dir", tmp_path, "--run", RUN).stdout.splitlines()
    assert "scan --base" in other
    assert last.endswith("`fixhunt adopt`, which would try 2 fixes.")


def test_a_newer_release_gets_past_the_lock_and_is_compared(tmp_path):
    configuration = 'required-version = "==0.9.0"\ntarget-version = "py310"\n[lint]\nselect = ["UP"]\n'
    source = "import typing\n\nnumber: typing.Optional[int] = 1\nprint(number)\n"
    write(tmp_path, {"ruff.toml": configuration, "main.py": source})
    result = scan_by_tests(tmp_path, RUN, tool_version="0.17.8")
    assert set(result.scanned_digests) == {"main.py"}
    assert (
        "The project has ruff 0.9.0 (pinned in ruff.toml). These remarks are new in 0.17.8: UP045 (1)."
    ) in result.notes
