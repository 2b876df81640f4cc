"""Every fix that a linter would make is tried as it would write it, or else counted."""

import json

import pytest

from fixhunt.domain.result import Coverage
from fixhunt.linters.fixer import Fixer
from fixhunt.report.document import scan_document
from tests.linters.driving import linting, selecting, sites
from tests.projects import scan_by_tests, write


def notebook(*sources, **layout):
    code = {"cell_type": "code", "metadata": {}, "execution_count": None, "outputs": []}
    cells = [{"cell_type": "markdown", "metadata": {}, "source": ["f'é'"]}]
    cells += [code | {"source": source} for source in sources]
    return json.dumps({"nbformat": 4, "nbformat_minor": 5, "metadata": {}, "cells": cells}, **layout)


def cells_of(content):
    return ["".join(cell["source"]) for cell in json.loads(content)["cells"][1:]]


CELLS = (
    ["%time x = 1\n", "import os\n", "import sys"],
    "print('😀\"', f'é', sys)\n",
    ["try:\n", "    x()\n", "except OSError:\n", "    pass"],
)


@pytest.mark.parametrize(
    ("text", "lines"),
    [
        (notebook(*CELLS, indent=1, ensure_ascii=False), [20, 29, 37]),
        (notebook(*CELLS, indent=2).replace("\n", "\r\n"), [20, 29, 37]),
        (notebook(["".join(CELLS[0])], *CELLS[1:]), [1, 1, 1]),
    ],
    ids=["jupyter", "escapes-and-crlf", "one-line"],
)
def test_a_notebook_is_fixed_as_ruff_writes_it(tmp_path, text, lines):
    with linting("ruff", tmp_path, {"a.ipynb": text.encode()}) as bench:
        fixer = bench.fixer("F401,F541,SIM105", unsafe=True)
        real = bench.ask("fix", selecting("F401,F541,SIM105", unsafe=True), ["a.ipynb"])["a.ipynb"].text
        assert fixer.apply(fixer.fixes).changes == {"a.ipynb": real}
        one = fixer.apply(fixer.fixes[1:2]).changes["a.ipynb"]
    assert [line for _, line, *_ in sites(fixer)] == lines
    assert cells_of(one) == [code.replace("f'é'", "'é'") for code in cells_of(text)]


def test_whether_a_notebooks_site_ran_is_unknown(tmp_path):
    write(tmp_path, {"a.ipynb": notebook(["import os"]), "a.py": "print(1)\n"})
    result = scan_by_tests(tmp_path, "python a.py")
    assert [safe.coverage for safe in result.safe_sites] == [Coverage.UNKNOWN]


@pytest.mark.parametrize("tool", ["biome", "biome@1.9.4"])
def test_biome_sorts_imports_by_default_and_by_name(tmp_path, tool):
    files = {
        "biome.jsonc": "{} // defaults",
        "a.js": 'export * from "b";\nimport { d, c } from "a";\nc(d);\n',
    }
    with linting(tool, tmp_path, files) as bench:
        assert "source/organizeImports" in bench.ask("enabled", ["a.js"])
        for rules in (None, "source/organizeImports"):
            fixer = bench.fixer(rules)
            real = bench.ask("fix", selecting(rules), ["a.js"])["a.js"].text
            assert {rule for _, _, rule, _ in sites(fixer)} == {"source/organizeImports"}
            assert fixer.apply(fixer.fixes).changes == {"a.js": real}


def test_a_style_sheet_is_fixed_though_no_test_loads_it(tmp_path):
    write(tmp_path, {"biome.json": "{}", "a.js": "", "a.css": "a { color: red !important; }\n"})
    result = scan_by_tests(tmp_path, "node a.js", unsafe=True)
    assert [(safe.site.file, safe.coverage) for safe in result.safe_sites] == [("a.css", Coverage.UNKNOWN)]


PLUGIN = """
    const preprocess = (text) => [text.replace("# Title", "//     ")];
    exports.processors = { text: { preprocess, postprocess: (it) => it.flat(), supportsAutofix: true } };
"""


@pytest.mark.parametrize(
    ("tool", "file", "text"),
    [
        (
            "eslint",
            "eslint.config.js",
            'module.exports = [{files: ["*.md"], processor: require("eslint-plugin-own").processors.text}];',
        ),
        (
            "eslint@7.32.0",
            ".eslintrc.yml",
            "plugins: [own]\noverrides: [{files: '*.md', processor: own/text}]",
        ),
    ],
)
def test_eslint_fixes_what_a_processor_hands_it(tmp_path, tool, file, text):
    files = {file: text, "node_modules/eslint-plugin-own/index.js": PLUGIN, "b.txt": "a['b'];\n"}
    with linting(tool, tmp_path, files | {"a.md": "# Title\na['b'];\n"}) as bench:
        fixer = bench.fixer("dot-notation")
        assert fixer.apply(fixer.fixes).changes == {"a.md": b"# Title\na.b;\n"}


def test_two_rubocop_fixes_on_one_expression_end_as_its_own_fix_does(tmp_path):
    source = "p(a.length == 0)\n"
    rules = "Style/NumericPredicate,Style/ZeroLengthPredicate"
    with linting("rubocop", tmp_path, {"a.rb": source}) as bench:
        fixer = bench.fixer(rules, isolated=True, unsafe=True)
        real = bench.ask("fix", selecting(rules, isolated=True, unsafe=True), ["a.rb"])["a.rb"].text
        assert fixer.apply(fixer.fixes).changes == {"a.rb": real}


def test_a_loop_has_both_rules_and_both_off_switches(tmp_path):
    configuration = "export default [{rules: {semi: 2, 'own/bare': 2},"
    configuration += """plugins: {own: {rules: {bare: {meta: {fixable: "code"}, create: (context) => ({
        "ExpressionStatement[expression.name]": (node) => context.sourceCode.getText(node).endsWith(";")
          && context.report({node, message: "bare", fix: (it) => it.replaceText(node, "process")})})}}}}}];"""
    write(tmp_path, {"eslint.config.mjs": configuration, "a.js": "process\n"})
    [finding] = scan_document(scan_by_tests(tmp_path, "node a.js"))["findings"]
    assert list(finding["rules"]) == ["semi", "own/bare"]
    assert "own/bare and semi" in finding["effect"]
    assert '"semi": "off"' in finding["off_switch"]["text"]
    assert '"own/bare": "off"' in finding["off_switch"]["text"]


def test_what_the_limit_leaves_out_is_counted_and_not_held_against_the_scan(tmp_path, monkeypatch):
    monkeypatch.setattr("fixhunt.changes.linter.MAX_FIXES", 3)
    monkeypatch.setattr("fixhunt.changes.source.MAX_FIXES", 3)
    write(tmp_path, {"a.py": "import os\nimport re\nprint(f'a', f'b', f'c')\n"})
    refused = scan_by_tests(tmp_path, "python a.py", rules="F")
    assert refused.problem.cause == "There are at least 5 fixes; the limit is 3."
    document = scan_document(scan_by_tests(tmp_path, "python a.py", rules="F", limit=1))
    assert document["left_out"] == [{"reason": "limit", "fixes": 2, "rules": ("F401",), "files": ("a.py",)}]
    assert "2 fixes were not tried, since --limit leaves out F401." in document["notes"]


@pytest.mark.parametrize(
    ("tool", "rule", "file", "source"),
    [
        ("ruff@0.2.1", "F541", "é a.py", "f'a'\nf'b'\n"),
        ("eslint", "dot-notation", "é a.js", "a['b']; a['c'];"),
        ("biome", "complexity/useLiteralKeys", "é a.js", "a['b']; a['c'];"),
        ("oxlint", "unicorn/no-zero-fractions", "é a.js", "f(1.0, 2.0);"),
        ("clang-tidy", "modernize-use-nullptr", "a b.cpp", "int *a = 0, *b = 0;"),
        ("rubocop", "Style/StringLiterals", "é a.rb", 'p "a", "b"\n'),
    ],
)
def test_fixes_are_counted_before_they_are_read(tmp_path, tool, rule, file, source):
    def refuse(tally):
        raise OverflowError(tally)

    with linting(tool, tmp_path, {file: source}) as bench, pytest.raises(OverflowError) as caught:
        Fixer(bench.linter, selecting(rule, unsafe=True), bench.workspace.copy, refuse)
    assert caught.value.args[0] == {(file, rule): 2}
