"""Changes to JavaScript that pass the tests: the further steps must tell the harmful from the harmless."""

import shutil
import subprocess

import pytest

from fixhunt.domain.evidence import Evidence, SeenBy
from fixhunt.languages.examiner import COMPUTES_OTHERWISE
from tests.projects import apply_with_git, commit, scan_folder, write

# Each file's text, and what the change replaces in it.
FILES = {
    # Harmful.
    "boundary.mjs": (
        """
        export class Tab {
          #sum = 0;
          /** @param {{price: number}} dish */
          add(dish) { this.#sum += dish.price; }
          get isLarge() { return this.#sum > 250; }
        }
        """,
        "> 250",
        ">= 250",
    ),
    "registers.js": ('require("./way.js");\nexports.name = "till";\n', 'require("./way.js");\n', ""),
    "script.js": (
        'const total = 2 * 21;\nconsole.log("total", total);\n',
        'console.log("total", total);\n',
        "",
    ),
    "uncalled.js": (
        "const Slip = function () {};\nexports.slip = () => Object.create(Slip.prototype);\n",
        "function () {}",
        "() => {}",
    ),
    # Harmless.
    "optional.js": (
        "/** @param {{dish?: {hot: boolean}}} order */\n"
        "exports.lid = (order) => (order.dish && order.dish.hot ? 2 : 1);\n",
        "order.dish && order.dish.hot",
        "order.dish?.hot",
    ),
    "layout.js": (
        "exports.f = (a) => {\n  if (a) return { a: a, b: a['b'] };\n};\n",
        "{ a: a, b: a['b'] }",
        "{ a, b: a.b }",
    ),
    "unused.mjs": ('import "node:os";\nexport const one = 1;\n', 'import "node:os";\n', ""),
    "on windows.js": (
        "\ufeff/** @param {() => Promise<string>} load */\r\n"
        "exports.é = async (load) => 'é' + (await load());\r\n",
        "'é' + (await load())",
        "`é${await load()}`",
    ),
    "tested.js": ("exports.twice = function (n) {\n  return n + n;\n};\n", "n + n", "2 * n"),
    # Neither can be shown.
    "untyped.js": ("exports.same = (a) => a == String(a);\n", "==", "==="),
    "hidden.js": ("const limit = 1;\nfunction unused() { return limit; }\n", "= 1", "= 0"),
    "hangs.js": (
        "exports.wait = () => {\n  Atomics.wait(new Int32Array(new SharedArrayBuffer(4)), 0, 0);\n"
        "  return 1 + 1;\n};\n",
        "1 + 1",
        "2",
    ),
    "exits.js": ("exports.leave = () => process.exit(1 + 1);\n", "1 + 1", "2"),
    "forks.js": ("exports.split = () => require('child_process').fork('x' + 'y');\n", "'x' + 'y'", "'xy'"),
    "fills.js": (
        "exports.fill = () => {\n  for (;;) require('fs').appendFileSync('big', 'x' + 'y');\n};\n",
        "'x' + 'y'",
        "'xy'",
    ),
}
OTHERS = {
    "package.json": '{"name": "diner"}',
    "ways.js": "exports.ways = [];\n",
    "way.js": 'require("./ways.js").ways.push("cash");\n',
    "test/little.test.js": """
        const { test } = require("node:test");
        test("twice", () => void require("../tested.js").twice(2));
    """,
}


@pytest.fixture(scope="module")
def original(tmp_path_factory):
    files = {name: text if "\r" not in text else text.encode() for name, (text, _, _) in FILES.items()}
    folder = write(tmp_path_factory.mktemp("diner") / "my café", files | OTHERS)
    commit(folder)
    return folder


@pytest.fixture(scope="module")
def result(original, tmp_path_factory):
    folder = shutil.copytree(original, tmp_path_factory.mktemp("changed") / "my café")
    for name, (_, old, new) in FILES.items():
        (folder / name).write_bytes((folder / name).read_bytes().replace(old.encode(), new.encode()))
    return scan_folder(folder, "node --test", base="HEAD")


def by_file(sites):
    return {each.site.file: each for each in sites}


def shell(folder, command):
    done = subprocess.run(command, shell=True, cwd=folder, capture_output=True, text=True)
    return done.returncode, done.stdout.rstrip("\n")


def test_the_harmful_changes_are_findings_and_no_others(result):
    seen = {each.sites[0].file: each.seen_by for each in result.findings}
    assert seen == {
        "boundary.mjs": SeenBy.CALLS,
        "registers.js": SeenBy.INTERFACE,
        "script.js": SeenBy.INTERFACE,
        "uncalled.js": SeenBy.CALLS,
    }


def test_the_harmless_changes_are_safe_and_say_why(result):
    assert {name: each.evidence for name, each in by_file(result.safe_sites).items()} == {
        "optional.js": (Evidence.CALLS,),
        "layout.js": (Evidence.SYNTAX,),
        "unused.mjs": (Evidence.INTERFACE,),
        "on windows.js": (Evidence.CALLS,),
        "tested.js": (Evidence.TESTS, Evidence.VALUES, Evidence.CALLS),
    }


def test_the_rest_are_unproven_and_say_why(result):
    assert {name: each.reason for name, each in by_file(result.unproven_sites).items()} == {
        "untyped.js": "it differs only if `a` is a number",
        "hidden.js": COMPUTES_OTHERWISE,
        "hangs.js": "`wait` hangs or crashes",
        "exits.js": "`leave` ends the process",
        "forks.js": "`split` starts a process",
        "fills.js": "`fill` changes files",
    }


def test_each_witness_and_its_test_show_the_patch(result, original, tmp_path):
    for number, finding in enumerate(result.findings):
        copy, witness = shutil.copytree(original, tmp_path / str(number)), finding.witness
        write(copy, {witness.test.file: witness.test.text.encode()})
        before = shell(copy, witness.command)
        assert before == (0, witness.before)
        assert shell(copy, f"node {witness.test.file}")[0] == 0
        apply_with_git(copy, finding.patch)
        assert shell(copy, witness.command) != before
        assert shell(copy, f"node {witness.test.file}")[0] == 1
