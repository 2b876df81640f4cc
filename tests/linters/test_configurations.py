"""Each linter under a repository's own configuration."""

import json

import pytest

from fixhunt.domain.finding import Kind
from fixhunt.errors import FixhuntError
from fixhunt.linters.caller import LinterCrashError
from tests.linters.driving import linting, selecting, sites

FLAT = """
    const rename = {
      meta: { fixable: "code", schema: [{ type: "string" }] },
      create: (context) => ({
        'Identifier[name="old"]': (node) =>
          context.report({ node, message: "old", fix: (it) => it.replaceText(node, context.options[0]) }),
      }),
    };
    console.log("loading");
    export default [
      { ignores: ["dist/"] },
      { files: ["src/**"], plugins: { own: { rules: { rename } } }, rules: { "own/rename": [0, "fresh"] } },
    ];
"""


def test_an_eslint_plugin_rule_keeps_its_options_and_its_files(tmp_path):
    files = {"eslint.config.mjs": FLAT, **dict.fromkeys(["src/a.js", "b.js", "dist/c.js"], "old; a['b'];")}
    with linting("eslint", tmp_path, files) as bench:
        assert "own/rename" in {rule.id for rule in bench.ask("catalog")}
        fixer = bench.fixer("own/rename,dot-notation")
        assert fixer.apply(fixer.fixes).changes == {"b.js": b"old; a.b;", "src/a.js": b"fresh; a.b;"}
        assert not bench.ask("lint", selecting("dot-notation"), ["dist/c.js"]).diagnostics


@pytest.mark.parametrize(
    ("broken", "reason"),
    [
        (
            "{ meta: { fixable: 'code' }, create() { throw new Error('Jest is missing'); } }",
            "Jest is missing",
        ),
        ("{ meta: { schema: { type: 'array', minItems: 1 } }, create: () => ({}) }", "it needs options"),
    ],
)
def test_among_many_rules_one_that_cannot_load_is_named_and_costs_only_itself(tmp_path, broken, reason):
    configuration = f"export default [{{ plugins: {{ own: {{ rules: {{ broken: {broken} }} }} }} }}];"
    with linting("eslint", tmp_path, {"eslint.config.mjs": configuration, "a.js": "a['b'];"}) as bench:
        fixer = bench.fixer("own/broken,dot-notation,curly,eqeqeq,yoda,no-var,semi,quotes,strict,no-undef")
        with pytest.raises(FixhuntError, match="exit status 2"):
            bench.fixer("own/broken")
    assert ("a.js", 1, "dot-notation", True) in sites(fixer)
    assert fixer.notes == [f"Not tried, since it fails here: own/broken ({reason})"]


def test_a_suggestion_is_unsafe_and_a_script_need_not_be_a_module(tmp_path):
    with linting("eslint", tmp_path, {"a.js": 'with (a) f("\\d");'}) as bench:
        assert sites(bench.fixer(unsafe=True)) == [("a.js", 1, "no-useless-escape", False)]
        fixed = bench.ask("fix", selecting("no-useless-escape", isolated=True, unsafe=True), ["a.js"])
    assert fixed["a.js"].text == b'with (a) f("d");'


def test_biome_follows_fix_overrides_unless_isolated(tmp_path):
    def rules(fix):
        return {"linter": {"rules": {"suspicious": {"noVar": {"level": "warn", "fix": fix}}}}}

    configuration = {**rules("safe"), "overrides": [{"includes": ["b.ts"], **rules("none")}]}
    files = {
        "biome.json": json.dumps(configuration),
        **dict.fromkeys(["a.js", "b.ts", "c/c.js"], "var a = 1;"),
    }
    files["c/biome.json"] = json.dumps({"root": False, **rules("none")})
    with linting("biome", tmp_path, files) as bench:
        assert sites(bench.fixer("suspicious/noVar")) == [("a.js", 1, "suspicious/noVar", True)]
        isolated = sites(bench.fixer("suspicious/noVar", isolated=True, unsafe=True))
    assert isolated == [(file, 1, "suspicious/noVar", False) for file in ["a.js", "b.ts", "c/c.js"]]


def test_rubocop_follows_a_folder_that_declares_a_correction_safe(tmp_path):
    rule = "Style/ZeroLengthPredicate"
    files = dict.fromkeys(["a.rb", "b/b.rb"], "p [].size == 0\n") | {
        "b/.rubocop.yml": f"{rule}: {{Safe: true}}"
    }
    with linting("rubocop", tmp_path, files) as bench:
        assert sites(bench.fixer(rule)) == [("b/b.rb", 1, rule, True)]


def test_a_fix_that_biome_misreports_is_taken_from_the_real_one(tmp_path):
    source = "export function f() {\n  let Foo_bar = 1;\n  return Foo_bar;\n}\n"
    with linting("biome", tmp_path, {"a.js": source}) as bench:
        fixer = bench.fixer("style/useNamingConvention", isolated=True)
        real = bench.ask("fix", selecting("style/useNamingConvention", isolated=True), ["a.js"])["a.js"].text
        assert fixer.apply(fixer.fixes).changes == {"a.js": real}


def test_oxlint_turns_on_a_plugin_and_keeps_options(tmp_path):
    files = {
        ".oxlintrc.json": '{"rules": {"curly": ["warn", "multi"]}}',
        "a.test.js": 'if (a) { b(); }\ntest("a", () => expect(a).toBeCalled());\n',
    }
    with linting("oxlint", tmp_path, files) as bench:
        fixer = bench.fixer("eslint/curly,jest/no-alias-methods")
    assert sites(fixer) == [
        ("a.test.js", 1, "eslint/curly", True),
        ("a.test.js", 2, "jest/no-alias-methods", True),
    ]


@pytest.mark.parametrize(
    ("tool", "file", "text"),
    [
        ("eslint", "eslint.config.js", "throw new TypeError('no');"),
        ("biome", "biome.json", '{"lintr": {}}'),
        ("oxlint", ".oxlintrc.json", '{"rules": 1}'),
        ("clang-tidy", ".clang-tidy", "Checks: [:"),
    ],
)
def test_a_bad_configuration_is_an_error_but_no_crash(tmp_path, tool, file, text):
    with (
        linting(tool, tmp_path, {file: text, "a.js": "", "a.cpp": ""}) as bench,
        pytest.raises(FixhuntError) as caught,
    ):
        bench.fixer()
    assert not isinstance(caught.value, LinterCrashError)
    assert "exit status 2" in caught.value.cause


def test_a_header_is_fixed_once_and_a_rename_across_files_not_at_all(tmp_path):
    units = ["src/a.cpp", "src/b.cpp"]
    database = [
        {
            "directory": f"{tmp_path}/build",
            "file": f"../{unit}",
            "command": f"c++ -I../api -DNEEDED=1 -c ../{unit}",
        }
        for unit in units
    ]
    files = {
        ".clang-tidy": "Checks: -*,modernize-use-nullptr,readability-identifier-naming\n"
        "CheckOptions: {readability-identifier-naming.FunctionCase: lower_case}",
        "build/compile_commands.json": json.dumps(database),
        "api/inner.h": 'inline int *Nothing() { return 0; }\nstatic_assert(NEEDED, "");\n',
        "api/outer.h": '#include "inner.h"\n',
        "src/a.cpp": '#include "outer.h"\n',
        "src/b.cpp": '#include "outer.h"\nint *p = Nothing();\n',
        "src/other_platform.cpp": "#include <nowhere.h>\n",
    }
    with linting("clang-tidy", tmp_path, files) as bench:
        fixer = bench.fixer()
        fixed = fixer.apply(fixer.fixes)
    assert sites(fixer) == [("api/inner.h", 1, "modernize-use-nullptr", True)]
    assert fixed.changes == {"api/inner.h": files["api/inner.h"].replace("0", "nullptr").encode()}
    assert (fixed.faults, fixer.unreadable) == ({}, {})
    assert fixer.left_out == [("several-files", "api/inner.h", "readability-identifier-naming")]


def test_a_compile_error_is_blamed_on_the_header_that_causes_it(tmp_path):
    files = {"m.h": "#define SIZE(T) sizeof(T[2])\n", "a.cpp": '#include "m.h"\nint *p = 0, n = SIZE(int);\n'}
    with linting("clang-tidy", tmp_path, files) as bench:
        fixer = bench.fixer("bugprone-macro-parentheses,modernize-use-nullptr")
        faults = fixer.apply(fixer.fixes).faults
    assert len(fixer.fixes) == 2
    assert {file: kind for file, (kind, _) in faults.items()} == {"m.h": Kind.BREAKS_BUILD}


def test_clang_tidy_tidies_up_after_a_removed_initializer(tmp_path):
    with linting("clang-tidy", tmp_path, {"a.cpp": "struct S {\n  S() : n(1) {}\n  int n;\n};\n"}) as bench:
        fixer = bench.fixer("modernize-use-default-member-init")
        fixed = fixer.apply(fixer.fixes)
    assert (fixed.changes["a.cpp"].split(), fixed.faults) == (b"struct S { S() {} int n{1}; };".split(), {})


def test_headers_are_found_without_a_compilation_database(tmp_path):
    files = {
        "Makefile": "CXXFLAGS=-Iapi -Wall\n",
        "api/one.h": "inline int *one() { return 0; }\n",
        "lib/deep/two.h": "inline int *two() { return 0; }\n",
        "src/a.cpp": '#include <one.h>\n#include "deep/two.h"\n',
    }
    with linting("clang-tidy", tmp_path, files) as bench:
        fixes = bench.fixer("modernize-use-nullptr").fixes
    assert {fix.file for fix in fixes} == {"api/one.h", "lib/deep/two.h"}
