from random import Random

import pytest

from fixhunt.hunting import examples, variants
from fixhunt.hunting.options import HuntOptions
from fixhunt.hunting.pipeline import hunt
from fixhunt.hunting.workbench import ToolChoice
from fixhunt.languages.dialect import Ending, QuickRun
from fixhunt.languages.javascript.hunting import DIALECT
from fixhunt.settings import load_settings

TOOL = "oxlint"


def ok(output):
    return QuickRun(Ending.OK, output)


def test_programs_end_as_they_do_under_node(workbench):
    expected = {
        'console.log("%s!", "é", [1, , 3], { a: -0 }, 1n)': ok("é! [ 1, <1 empty item>, 3 ] { a: -0 } 1n\n"),
        "\ufeffconsole.log(this === module.exports, arguments.length);\r\nreturn;": ok("true 5\n"),
        "const l = console.log; setTimeout(l, 0, 3); Promise.resolve(2).then(l); l(1)": ok("1\n2\n3\n"),
        'import { sep } from "node:path"; await 0; console.log(sep, this)': ok("/ undefined\n"),
        "console.log(1); process.exit(0); console.log(2)": ok("1\n"),
        "console.log(1); null.a": QuickRun(Ending.ERROR, "1\n", "TypeError"),
        "Promise.reject(new RangeError())": QuickRun(Ending.ERROR, "", "RangeError"),
        "await 0; throw new URIError()": QuickRun(Ending.ERROR, "", "URIError"),
        "let a; let a;": QuickRun(Ending.UNPARSED),
        "}); (function () {": QuickRun(Ending.UNPARSED),
        "for (;;);": QuickRun(Ending.HANG),
        "(async () => { for (;;) await 0; })()": QuickRun(Ending.HANG),
        "setInterval(() => {})": QuickRun(Ending.HANG),
        'for (;;) console.log("a".repeat(1000))': QuickRun(Ending.HANG),
        'console.log("last")': ok("last\n"),
    }
    assert dict(zip(expected, DIALECT.run_all(workbench, list(expected)), strict=True)) == expected


def test_programs_of_several_files_and_typed_ones_end_as_they_do_under_node(workbench):
    cycle = 'import "./b.js";\nexport KIND a = 1;\n'
    cycle += '// === b.js\nimport { a } from "./program.js";\nconsole.log(a);\n'
    elided = '// === a.ts\nimport { B } from "./b";\nlet b: B;\n'
    elided += "// === b.ts\nexport class B {}\nconsole.log(1);\n"
    expected = {
        cycle.replace("KIND", "var"): ok("undefined\n"),
        cycle.replace("KIND", "let"): QuickRun(Ending.ERROR, "", "ReferenceError"),
        'exports.a = 1;\n// === main.js\nconsole.log(require("./program"));\n': ok("{ a: 1 }\n"),
        "// === program.mjs\nconsole.log(this);\n": ok("undefined\n"),
        "// === program.ts\nenum A { B }\nconsole.log(A[0]);\n": ok("B\n"),
        '// === program.ts\nconst a: number = "1";\n': QuickRun(Ending.UNBUILT, error="TS2322"),
        "// === program.ts\nconst a: = 1;\n": QuickRun(Ending.UNPARSED),
        elided: ok(""),
    }
    assert dict(zip(expected, DIALECT.run_all(workbench, list(expected)), strict=True)) == expected


def test_nothing_is_left_for_the_next_program(workbench):
    changes = [
        "leak = 1",
        "globalThis.leak = 1",
        "Object.assign(globalThis, { leak: 1 })",
        "(function () { this.leak = 1; })()",
        "Object.prototype.leak = 1",
        "Math.max = () => 0",
        "Math = null",
        "delete Array.prototype.at",
        "Object.getPrototypeOf([].values()).next = null",
        "console.log = () => {}",
        "console = null",
        "Buffer.leak = require('path').leak = process.env.leak = 1",
        "Promise.resolve().then(() => console.log('late')); throw 1",
        "setTimeout(() => console.log('late')); throw 1",
    ]
    leaks = "typeof leak, Buffer.leak, require('path').leak, process.env.leak"
    look = f"console.log({leaks}, Math.max(...[1]), [2].at(0))"
    seen = DIALECT.run_all(workbench, [program for change in changes for program in (change, look)])
    clean = ok("undefined undefined undefined undefined 1 2\n")
    assert dict(zip(changes, seen[1::2], strict=True)) == dict.fromkeys(changes, clean)


def test_the_batch_goes_on_after_a_program_that_kills_node(workbench):
    fatal = "require('node:vm').runInThisContext('process.exit(3)')"
    seen = DIALECT.run_all(workbench, ["console.log(1)", fatal, "console.log(2)"])
    assert seen == [ok("1\n"), QuickRun(Ending.ERROR, error="crash"), ok("2\n")]


def test_a_look_at_the_source_is_no_difference(workbench):
    look = "console.log(`${F}`, F, new Error('a')); try { (F).a(); } catch (e) { console.log(e.message); }"
    one, other = DIALECT.run_all(workbench, [look.replace("F", f) for f in ("function a() {}", "() => {}")])
    assert one == other
    assert one.ending is Ending.OK


def test_every_seed_runs_and_prints(workbench):
    seeds = [variants.runnable(DIALECT, seed, Random(0))[0] for seed in examples.built_in("javascript")]
    seen = dict(zip(seeds, DIALECT.run_all(workbench, seeds), strict=True))
    assert len(seeds) > 250
    assert [seed for seed in seeds if seen[seed].ending is not Ending.OK or not seen[seed].output] == []


@pytest.mark.parametrize(
    ("example", "printed"),
    [
        ("foo.trimLeft();", "a b"),
        ("for (const item of items) { use(item); }", "use 3"),
        ("const size = box.inner.list.map((n) => n * 2);", "[ 2, 4, 6 ]"),
        ("function first(list) { return list[0] + 40; }", "41"),
        ("class A extends Base { static make() { return 'made'; } }", "made"),
        ("const shapes = { area() { return 'area'; } };", "area"),
        ("if (ready) { state = 'set'; }", "set"),
        ("const link = <a href={target}>go</a>;", '<a {"href":'),
        ("it('adds', () => { expect([1].length).not.toBeGreaterThan(1); });", "true"),
        ("const page = await load('url');", "load url"),
    ],
)
def test_a_documented_example_is_made_to_run(workbench, example, printed):
    seen = DIALECT.run_all(workbench, DIALECT.runnable(example, Random(0)))
    assert any(each.ending is Ending.OK and printed in each.output for each in seen), seen


def test_a_hunt_finds_and_shrinks_a_faulty_fix():
    options = HuntOptions(ToolChoice("biome"), rules=("useArrayLiterals",), jobs=1)
    result = hunt(options, load_settings())
    assert result.problem is None
    programs = {each.reproducer.cause: each.reproducer.program for each in result.findings}
    assert len(programs["semicolon insertion"].splitlines()) <= 3


def test_modules_that_are_slow_to_load_work_in_every_program(workbench):
    names = ("assert", "crypto", "http", "readline", "stream", "zlib")
    programs = [f"console.log(Object.keys(require('node:{name}')).length > 3)" for name in names] * 2
    assert DIALECT.run_all(workbench, programs) == [ok("true\n")] * len(programs)
