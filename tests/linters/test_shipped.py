"""What every shipped linter must do, tried with the real one."""

from codecs import BOM_UTF8

import pytest

from fixhunt.domain.finding import Kind
from fixhunt.linters.caller import LinterCrashError
from tests.cli.driving import in_process, in_process_json
from tests.linters.driving import linting, selecting
from tests.projects import write

SCRIPT = ("a.js", 'f("😀é", {});\r\n', 'a["b"]', "a.b")
OXLINT = ("a.js", 'f("😀é", {});\r\n', "1.0", "1")


@pytest.mark.parametrize(
    ("tool", "rule", "sample"),
    [
        ("ruff", "UP018", ("a.py", 'f("😀é", {})\r\n', "int(1)", "1")),
        ("eslint", "dot-notation", SCRIPT),
        ("eslint@8.57.0", "dot-notation", SCRIPT),
        ("eslint@7.32.0", "dot-notation", SCRIPT),
        ("biome", "complexity/useLiteralKeys", SCRIPT),
        ("biome@2.4.0", "complexity/useLiteralKeys", SCRIPT),
        ("biome@1.9.4", "complexity/useLiteralKeys", SCRIPT),
        ("oxlint", "unicorn/no-zero-fractions", OXLINT),
        ("oxlint@1.0.0", "unicorn/no-zero-fractions", OXLINT),
        (
            "clang-tidy",
            "modernize-use-nullptr",
            ("a.cpp", "/* 😀é */ extern int f(int* = {});\r\n", "0", "nullptr"),
        ),
    ],
)
def test_each_site_is_placed_after_emoji_crlf_and_a_bom(tmp_path, tool, rule, sample):
    file, line, old, new = sample

    def text(first, second):
        return BOM_UTF8 + (line.format(first) + line.replace("f(", "g(").format(second)).encode()

    with linting(tool, tmp_path, {file: text(old, old)}) as bench:
        fixer = bench.fixer(rule, isolated=True, unsafe=True)
        assert [fix.sites[0].line for fix in fixer.fixes] == [1, 2]
        assert len({fix.sites[0].column for fix in fixer.fixes}) == 1
        assert fixer.apply(fixer.fixes[:1]).changes == {file: text(new, old)}
        real = bench.ask("fix", selecting(rule, isolated=True, unsafe=True), [file])[file]
        assert (real.text, real.trouble) == (text(new, new), None)


def script(harmless, harmful):
    return f"const a = {{ b: 1 }};\nconsole.log({harmless});\nconsole.log({harmful});\n"


@pytest.mark.parametrize(
    ("configuration", "file", "source", "run", "fixed"),
    [
        (
            {"eslint.config.mjs": 'export default [{rules: {"no-implicit-coercion": 2}}];'},
            "a.js",
            script("!!a", '"" + { valueOf: () => 1 }'),
            "node a.js",
            "Boolean(a)",
        ),
        (
            {"biome.json": "{}"},
            "a.js",
            script('a["b"]', 'isNaN("x")'),
            "node a.js",
            "a.b",
        ),
        (
            {".oxlintrc.json": '{"rules": {"eqeqeq": "warn"}}'},
            "a.js",
            script("a.b == 1", 'a.b == "1"'),
            "node a.js",
            "a.b === 1",
        ),
        (
            {".clang-tidy": "Checks: -*,modernize-use-nullptr,modernize-return-braced-init-list"},
            "a.cpp",
            "#include <initializer_list>\nint *none() { return 0; }\n"
            "struct S { int n = 0; S(int, int) {} "
            "S(std::initializer_list<int>) : n(1) {} }; S make() { return S(1, 2); }\n"
            "int main() { return make().n + !!none(); }\n",
            "c++ a.cpp -o a && ./a",
            "nullptr",
        ),
    ],
    ids=["eslint", "biome", "oxlint", "clang-tidy"],
)
@pytest.mark.usefixtures("migrated")
def test_apply_detects_the_linter_and_writes_all_but_the_culprit(
    tmp_path, request, configuration, file, source, run, fixed
):
    write(tmp_path, {**configuration, file: source})
    status, result = in_process_json(
        "apply", "--run", run, "--setup", "", "--unsafe", "--tests-only", cwd=tmp_path
    )
    assert (status, result["tool"]["id"]) == (1, request.node.callspec.id), result.get("error")
    assert [[site["line"] for site in finding["sites"]] for finding in result["findings"]] == [[3]]
    before, after = source.splitlines(), (tmp_path / file).read_text().splitlines()
    assert fixed in after[1]
    assert after[2] == before[2]


@pytest.mark.parametrize(
    ("tool", "files", "on", "off", "label", "documented"),
    [
        (
            "ruff",
            {"a.py": "", "b/a.py": "", "b/ruff.toml": "lint.select = ['Q']"},
            "Q000",
            "T201",
            "sometimes",
            "quote",
        ),
        ("ruff@0.2.1", {"a.py": "", "ruff.toml": "lint.select = ['Q']"}, "Q003", "F401", "safe", "quote"),
        (
            "eslint@8.57.0",
            {"a.js": "", ".eslintrc.yml": "rules: {no-var: 1}"},
            "no-var",
            "curly",
            "safe",
            "`let`",
        ),
        ("biome", {"a.js": ""}, "style/useTemplate", "suspicious/noVar", "unsafe", "template literals"),
        ("oxlint", {"a.js": ""}, "eslint/no-debugger", "eslint/no-var", "unsafe", "no-debugger.html"),
        (
            "clang-tidy",
            {"a.cpp": "", ".clang-tidy": "Checks: -*,modernize-*"},
            "modernize-use-auto",
            "bugprone-macro-parentheses",
            "sometimes",
            "modernize/use-auto.html",
        ),
    ],
)
def test_catalog_enabled_rules_and_docs(tmp_path, tool, files, on, off, label, documented):
    with linting(tool, tmp_path, files) as bench:
        catalog = bench.ask("catalog")
        labels = {rule.id: rule.fix for rule in catalog}
        enabled = bench.ask("enabled", list(files), catalog)
        docs = bench.ask("docs", [on])[on]
    assert (labels[on], on in enabled, off in labels, off in enabled) == (label, True, True, False)
    assert documented in f"{docs.text} {docs.url}"


def test_the_catalog_command_shows_enabled_rules_and_one_rule(tmp_path):
    write(tmp_path, {"a.py": "", "ruff.toml": "lint.select = ['SIM300']"})
    assert [rule["rule"] for rule in in_process_json("catalog", "--enabled", cwd=tmp_path)[1]["rules"]] == [
        "SIM300"
    ]
    assert "Yoda" in in_process("catalog", "--rule", "sim300", cwd=tmp_path).stdout
    status, result = in_process_json("catalog", "--rule", "SIM", cwd=tmp_path)
    assert status == 2
    assert "stands for" in result["error"]


@pytest.mark.parametrize(
    ("tool", "file", "source"),
    [("ruff", "a.py", "import os\nprint(nowhere)\n")]
    + [
        (tool, "a.js", "var unused;\nconsole.log(nowhere, process);\n")
        for tool in ["eslint", "biome", "oxlint"]
    ],
)
def test_correctness_sees_an_undefined_name_and_no_style(tmp_path, tool, file, source):
    with linting(tool, tmp_path, {file: source}) as bench:
        [found] = bench.ask("correctness", [file]).diagnostics[file]
    assert source[found.start : found.end] == "nowhere"


def test_each_trouble_of_a_real_fix_is_pinned_on_its_file(tmp_path):
    unused = "def f():\n" + "".join(f"    v{n} = 0\n" for n in range(150))
    files = {"undone.py": 'print(""u"")\n', "endless.py": unused, "fine.py": 'print(u"a")\n'}
    with linting("ruff@0.9.0", tmp_path, files) as bench:
        fixed = bench.ask(
            "fix", selecting("UP025,F841", isolated=True, unsafe=True, runtime="3.99"), list(files)
        )
    assert [fixed[file].trouble for file in files] == [Kind.BREAKS_SYNTAX, Kind.NOT_FIXPOINT, None]
    assert fixed["fine.py"].text == b'print("a")\n'


def test_a_crash_is_pinned_on_its_file_and_the_rest_are_fixed_once(tmp_path):
    configuration = """
        const create = (context) => ({
          Identifier(node) { if (node.name === "boom") throw new TypeError("broken rule"); },
        });
        const own = { rules: { frail: { create } } };
        export default [{ plugins: { own }, rules: { "own/frail": 1, curly: 1 } }];
    """
    with linting(
        "eslint", tmp_path, {"eslint.config.mjs": configuration, "a.js": "if (a) b;", "b.js": "boom;"}
    ) as bench:
        fixed = bench.ask("fix", selecting(), ["a.js", "b.js"])
        with pytest.raises(LinterCrashError):
            bench.fixer()
    assert (fixed["a.js"].text, fixed["b.js"].trouble) == (b"if (a) {b;}", Kind.TOOL_CRASH)
    assert "broken rule" in fixed["b.js"].message
