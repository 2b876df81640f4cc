import re
from textwrap import dedent

import pytest

from fixhunt.languages.language import OUTSIDE_RUNNER
from tests.languages.running import probe, trials_in
from tests.projects import write

# Each name says whether the code that it stands in runs.
PROGRAM = """\
#!/usr/bin/env node
'use strict'
const face = '😀é', yes1 = 1
function called(yes2) { return face ? 'yes3' : 'no1' }
function idle(no2) {}
function thrower() { JSON.parse('{'); 'no3'.length }
const arrow = (no4) => 0, short = face || 'no5', both = face && 'yes4'
if (!face) 'no6'.length
else if ('yes5') called()
else 'no7'.length
for (let n = 0; n < 0; n += 'no8'.length) 'no9'.length
try { thrower() } catch (yes6) {}
try {} catch (no10) {}
switch (1) { case 0: 'no11'.length; case 1: 'yes7'.length; break; default: 'no12'.length }
class Idle { field = 'no13'; static shared = 'yes8'; method(no14) {} }
((given = 'no15', missing = 'yes9') => 0)(1);
null?.call('no16')
outer: for (const each of ['yes10']) continue outer
if ((function () { return this })()) throw new Error('strict mode was lost')
"""


@pytest.mark.parametrize(
    ("file", "start", "newline"), [("main.cjs", "", "\n"), ("é x.mjs", "\ufeff", "\r\n")]
)
def test_only_code_that_ran_is_exercised(tmp_path, file, start, newline):
    text = start + (PROGRAM.partition("\n")[2] if start else PROGRAM).replace("\n", newline)
    parent = f"require('child_process').execFileSync('node', ['{file}'])"
    write(tmp_path, {file: text.encode(), "parent.js": parent, "unused.js": "let no17"})
    with trials_in(tmp_path, "node parent.js") as trials:
        reach, reached, run = probe(trials, r"\b(?:yes|no)\d+")
    assert (run.exit, reach.loaded, reach.stale) == (0, True, {}), run.stderr
    assert {name: bool(tests) for name, tests in reached.items() if tests is not None} == {
        name: name.startswith("yes") for name in [*re.findall(r"\b(?:yes|no)\d+", PROGRAM), "no17"]
    }


TYPESCRIPT = {
    "package.json": '{"name": "sums"}',
    "src/index.ts": dedent("""
        export interface Shape { no1: string }
        export function add(a: number): number | string;
        export function add(yes1: number | string) { return typeof yes1 === "number" && yes1 > 0 ? 1 : "no2" }
        export function idle(no3: Shape) {}
    """),
    "dist/index.js": "exports.add = () => 1",
    "test.js": "require('./dist').add(1)",
}


def test_marks_pass_through_a_strict_compiler(tmp_path):
    command = (
        "node_modules/.bin/tsc --strict --lib es5 --typeRoots none --outDir dist src/index.ts && node test.js"
    )
    with trials_in(write(tmp_path, TYPESCRIPT), command, with_runners=True) as trials:
        reach, reached, run = probe(trials, r"\b(?:yes|no)\d+")
    assert (run.exit, reach.stale) == (0, {}), run.stdout
    assert reached == {"no1": set(), "yes1": {""}, "no2": set(), "no3": set()}


@pytest.mark.parametrize(
    ("files", "loaded"),
    [
        ({}, "dist/index.js"),
        ({"dist/all.min.js": "", "test.js": "require('./dist/all.min.js')"}, "dist/all.min.js"),
        ({"lib/index.mjs": "", "test.js": "import('./lib/index.mjs')"}, "lib/index.mjs"),
        (
            {
                "node_modules/sums/package.json": '{"name": "sums"}',
                "node_modules/sums/index.js": "",
                "test.js": "require('sums')",
            },
            "node_modules/sums/index.js",
        ),
    ],
)
def test_an_old_build_or_an_installed_copy_is_stale(tmp_path, files, loaded):
    with trials_in(write(tmp_path, TYPESCRIPT | files), "node test.js") as trials:
        assert probe(trials, "no3")[0].stale == {"src/index.ts": loaded}


def test_a_tool_may_depend_on_a_release_of_the_project(tmp_path):
    files = {"package.json": '{"name": "sums"}', "index.js": "", "extra.js": "let no1"}
    files |= {f"node_modules/sums/{name}": text for name, text in files.items()}
    write(tmp_path, files | {"test.js": "require('sums/extra'); require('./index')"})
    with trials_in(tmp_path, "node test.js") as trials:
        reach, reached, _ = probe(trials, "no1")
    assert (reach.stale, reached) == ({}, {"no1": set()})


def test_what_cannot_be_marked_is_unknown(tmp_path):
    write(tmp_path, {"main.js": "var Object = {}, site1", "page.vue": "site2", "karma.conf.js": "let site3"})
    with trials_in(tmp_path, "node main.js") as trials:
        assert probe(trials, r"site[12]")[1] == {"site1": None, "site2": None}
    with trials_in(tmp_path, "node karma.conf.js") as trials:
        assert not probe(trials, r"site\d")[0].loaded


@pytest.mark.parametrize(
    ("runner", "imports"),
    [
        ("node --test", "const {test} = require('node:test');"),
        ("node_modules/.bin/jest", ""),
        ("node_modules/.bin/mocha", "const test = it;"),
        ("node_modules/.bin/vitest run --globals", ""),
    ],
)
def test_a_step_besides_the_tests_is_told_apart(tmp_path, runner, imports):
    files = {
        "package.json": '{"name": "sums"}',
        "index.js": "exports.tested = () => 'site1'; exports.shown = () => 'site2'",
        "a.test.js": f"{imports} const sums = require('./index'); 'site3'.length;"
        "test('a', () => { sums.tested() })",
        "smoke.js": "console.log(require('./index').shown())",
    }
    with trials_in(write(tmp_path, files), f"{runner} a.test.js && node smoke.js", with_runners=True) as run:
        reached = probe(run, r"site\d")[1]
    assert all(reached.values())
    assert [site for site, tests in reached.items() if OUTSIDE_RUNNER in tests] == ["site2"]
