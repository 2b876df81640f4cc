import json

import pytest

from fixhunt.languages.outcomes import read_outcomes
from fixhunt.languages.runners import JUNIT_PIPE
from tests.languages.running import outcomes, probe, trials_in
from tests.projects import write

SUITE = """
describe("sums", () => {
  it("adds é", () => assert.equal(lib.used(), 1));
  it("fails", () => assert.equal(lib.failing(), 0));
  it.skip("waits", () => {});
});
"""
LIBRARY = """
{0}used = () => 1 /*😀*/ + 0 * 'inUsed'.length;
{0}failing = () => 'inFailing';
{0}idle = () => 'inIdle';
"""
COMMON = 'const assert = require("assert"), lib = require("../lib.js");'
MODULE = (
    'import assert from "assert"; import * as lib from "../lib.ts"; import { describe, it } from "vitest";'
)


@pytest.mark.parametrize(
    ("script", "header", "joint"),
    [
        (
            "node --test --test-reporter=dot test/",
            COMMON + 'const { describe, it } = require("node:test");',
            " > ",
        ),
        ("NODE_OPTIONS=--no-warnings jest -i --bail --onlyChanged", COMMON, " "),
        ("mocha --check-leaks --bail", COMMON, " "),
        ("vitest run --changed --bail 1 --coverage", MODULE, " > "),
    ],
    ids=["node", "jest", "mocha", "vitest"],
)
def test_a_runner_reports_selects_and_attributes_its_tests(tmp_path, script, header, joint):
    library = (
        {"lib.ts": LIBRARY.format("export const ")}
        if header is MODULE
        else {"lib.js": LIBRARY.format("exports.")}
    )
    tests = {"test/a.test.js": header + SUITE, "test/b.test.js": header + 'it("other", () => {});'}
    # Babel is most of Jest's start. test_coverage.py takes marks through it.
    manifest = {"scripts": {"test": script}, "jest": {"transform": {}}}
    write(tmp_path, {"package.json": json.dumps(manifest), **library, **tests})
    adds, fails, waits = (f"test/a.test.js::sums{joint}{name}" for name in ("adds é", "fails", "waits"))
    other = "test/b.test.js::other"
    with trials_in(tmp_path, "npm test", with_runners=True) as trials:
        trials.start({}, frozenset([other]))
        _, reached, run = probe(trials, r"in[A-Z]\w+")
        assert run.outcomes == {adds: "passed", fails: "failed", waits: "skipped", other: "passed"}, run
        assert reached == {"inUsed": {adds}, "inFailing": {fails}, "inIdle": set()}
        assert outcomes(trials, only=[other]) == {other: "passed"}
        broken = trials.start({"test/a.test.js": b"let let = ;"}).result()
        # Mocha runs nothing when one file doesn't load.
        assert broken.outcomes == ({} if "mocha" in script else {"test/a.test.js": "failed", other: "passed"})


def test_ava_goes_on_after_a_failure_and_attributes_concurrent_tests(tmp_path):
    suite = """
        import test from "ava";
        import * as lib from "../lib.js";
        test.serial("fails", (t) => t.is(lib.failing(), 0));
        test("adds", async (t) => { await null; t.is(lib.used(), 1); });
        test("other", (t) => t.pass());
        test.todo("waits");
    """
    manifest = json.dumps({"type": "module", "ava": {"failFast": True}})
    write(tmp_path, {"package.json": manifest, "lib.js": LIBRARY.format("export const "), "test/a.js": suite})
    adds, fails, other, waits = (f"test/a.js::{name}" for name in ("adds", "fails", "other", "waits"))
    with trials_in(tmp_path, "node_modules/.bin/ava", with_runners=True) as trials:
        _, reached, run = probe(trials, r"in[A-Z]\w+")
        assert run.outcomes == {adds: "passed", fails: "failed", other: "passed", waits: "skipped"}, run
        assert reached == {"inUsed": {adds}, "inFailing": {fails}, "inIdle": set()}
        assert outcomes(trials, {"lib.js": b"let let = ;"}) == {"test/a.js": "failed"}


def test_jasmine(tmp_path):
    write(
        tmp_path, {"lib.js": LIBRARY.format("exports."), "a/b.js": COMMON + SUITE.replace("it.skip", "xit")}
    )
    with trials_in(tmp_path, "node_modules/.bin/jasmine --fail-fast a/b.js", with_runners=True) as trials:
        assert outcomes(trials) == {"sums adds é": "passed", "sums fails": "failed", "sums waits": "skipped"}


def test_tape_reports_through_a_pipe_and_a_crash_makes_tests_vanish(tmp_path):
    suite = """
        const test = require("tape");
        test("one", (t) => {
          t.ok("inOne"); t.ok(1); t.test("inner", (s) => { s.ok(0, "no"); s.end(); }); t.end();
        });
        test("two", (t) => { t.pass("last"); t.end(); });
    """
    write(tmp_path, {"test.js": suite})
    first = {"one :: should be truthy": "passed", "one :: should be truthy #2": "passed"}
    with trials_in(tmp_path, "node test.js | wc -c", with_runners=True) as trials:
        assert outcomes(trials) == first | {"one > inner :: no": "failed", "two :: last": "passed"}
        assert outcomes(trials, {"test.js": suite.replace("s.ok(0", "boom(0").encode()}) == first
        assert probe(trials, "inOne")[1] == {"inOne": set(first)}


def test_rspec_in_random_order(tmp_path):
    spec = """
        RSpec.describe "sums" do
          subject { 1 }
          it("adds \\"é\\"") { expect(1).to eq 1 }
          it("fails") { expect(1).to eq 2 }
          xit("waits") {}
          it { is_expected.to eq 1 }
        end
    """
    write(tmp_path, {"spec/a_spec.rb": spec, ".rspec": "--order rand\n"})
    names = {'adds "é"': "passed", "fails": "failed", "waits": "skipped", "(example 1)": "passed"}
    expected = {f"spec/a_spec.rb::sums {name}": outcome for name, outcome in names.items()}
    with trials_in(tmp_path, "rspec") as trials:
        assert outcomes(trials) == expected
        assert "4 examples, 1 failure" in trials.start({}).result().stdout
        assert (
            outcomes(trials, {"spec/a_spec.rb": b"\n\n" + spec.replace("to eq", "to be").encode()})
            == expected
        )
        only = list(expected)[::3]
        assert sorted(outcomes(trials, only=only)) == sorted(only)
        assert outcomes(trials, {"spec/a_spec.rb": b"end"}) == {"spec/a_spec.rb": "failed"}


def test_minitest(tmp_path):
    suite = """
        require "minitest/autorun"
        class SumTest < Minitest::Test
          def test_adds; assert true; end
          def test_fails; assert false; end
        end
    """
    # Without plug-ins, Minitest 5 starts as Minitest 6 does.
    with trials_in(write(tmp_path, {"sum_test.rb": suite}), "ruby sum_test.rb --no-plugins") as trials:
        assert outcomes(trials) == {"SumTest::test_adds": "passed", "SumTest::test_fails": "failed"}


def printed(stdout):
    return read_outcomes({JUNIT_PIPE: b""}, stdout)


@pytest.mark.parametrize("newline", ["\n", "\r\n"])
def test_tap(newline):
    lines = [
        *("TAP version 14", "# Subtest: outer", "    ok 1 - same", "    not ok 2 - same", "      ---"),
        *("      text: |", "        ok 9 quoted", "      ...", "    ok 3 - later # SKIP no network"),
        *("not ok 1 - outer # time=3ms", "not ok 2 - issue \\#4 # TODO", "okay then"),
    ]
    assert printed(newline.join(lines)) == {
        "outer > same": "failed",
        "outer > same #2": "passed",
        "outer > later": "skipped",
        "outer": "failed",
        "issue \\#4": "skipped",
    }


def test_output_that_only_says_ok_is_not_tap():
    assert printed("ok 1\nok done\n") == {}


def test_ctest_and_googletest():
    google = "[       OK ] A.b (<time>)\n"
    google += "[  FAILED  ] P/A.c/0, where GetParam() = 1 (<time>)\n[  FAILED  ] P/A.c/0\n"
    assert printed(google) == {"A.b": "passed", "P/A.c/0": "failed"}
    ctest = (
        "1/3 Test #1: adds up ..........   Passed    <time>\n"
        "2/3 Test #2: crashes ..........***Exception: SegFault  <time>\n"
        "3/3 Test #3: off ..............***Not Run (Disabled)   <time>\n"
    )
    assert printed(ctest + google) == {"adds up": "passed", "crashes": "failed", "off": "skipped"}
    aborted = "1/1 Test #1: it asserts ......Subprocess aborted***Exception:   <time>\n"
    assert printed(aborted) == {"it asserts": "failed"}
