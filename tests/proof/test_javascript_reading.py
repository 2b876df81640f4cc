"""What the examiner reads from JavaScript and TypeScript, before anything runs."""

import subprocess

import pytest

from fixhunt.domain.evidence import Evidence
from fixhunt.domain.finding import HUNK_RULE, Site
from fixhunt.domain.fix import Edit, Fix
from fixhunt.languages.examiner import Alters
from fixhunt.languages.javascript.evidence.examiner import JavaScriptExaminer
from fixhunt.languages.javascript.evidence.instrument import Marks, guide
from fixhunt.languages.javascript.evidence.modules import parse
from fixhunt.languages.javascript.evidence.watching import watched
from fixhunt.languages.javascript.marks import marked


def examine(file, source, old, new):
    start = source.index(old)
    edit = Edit(start, start + len(old), new.encode())
    fix = Fix((Site(file, 1, 1, 1, HUNK_RULE, ""),), (edit,), edit.start, edit.end)
    return JavaScriptExaminer(None, [file], {file: source.encode()}.get, [fix]), fix


@pytest.mark.parametrize(
    ("source", "old", "new", "alters"),
    [
        ("export const f = (a: Array<1>) => a;", "Array<1>", "1[]", Alters.NOTHING),
        ("type A = 1; export const f = () => 1;", "type A = 1;", "interface A {}", Alters.NOTHING),
        ("export const f = (a) => g(a!);", "a!", "a", Alters.NOTHING),
        ("export function f(a) { if (a) g(0xff); }", "g(0xff);", "{ g(255); }", Alters.NOTHING),
        ("export class A { @read() b: string; }", "string", "number", Alters.CODE),
        ("export class A { constructor(private b) {} }", "private ", "", Alters.CODE),
        ("export const f = (a) => a?.b;", "a?.b", "a['b']", Alters.CODE),
        ("if (a) { if (b) c(); } else d();", "{ if (b) c(); }", "if (b) c();", Alters.CODE),
        ('import { a } from "fs"; export const f = () => a;', '"fs"', '"node:fs"', Alters.DECLARATION),
        ('import { a } from "./b"; export const f = () => a;', "./b", "./c", Alters.CODE),
        ("var a = [1]; export const f = () => a;", "var", "const", Alters.DECLARATION),
        ("const a = 'x'; export const f = () => a;", "'x'", "'y'", Alters.CODE),
        ("export const a = 'x';", "'x'", "'y'", Alters.DECLARATION),
    ],
)
def test_what_a_change_alters(source, old, new, alters):
    examiner, fix = examine("a.ts", source, old, new)
    assert examiner.targets[fix].alters is alters


def test_a_new_branch_is_never_safe():
    examiner, fix = examine(
        "a.js", "function f(a) {\n  return a;\n}", "  return", "  if (a.b) return 1;\n  return"
    )
    assert "adds a branch" in examiner.targets[fix].obstacle


NUMBER, STRING = {"kind": "number"}, {"kind": "string"}
NULL = {"kind": "literal", "value": None}
POINTS = {"kind": "array", "item": {"kind": "object", "members": [["x", NUMBER, True]], "isExact": True}}


@pytest.mark.parametrize(
    ("file", "head", "shape"),
    [
        ("a.ts", "interface P<T> { x?: T }\nexport function f(a: P<number>[])", POINTS),
        ("a.js", "/** @param {Object[]} a\n * @param {number} [a[].x] */\nexport function f(a)", POINTS),
        (
            "a.js",
            "/** @typedef {Object} P\n * @property {number=} x */\n/** @param {P[]} a */\nfunction f(a)",
            POINTS,
        ),
        ("a.js", "/** @param {?string} a */\nfunction f(a)", {"kind": "union", "options": [NULL, STRING]}),
        ("a.js", "function f(a = 'x')", STRING),
        ("a.js", "function f(a, b = a * 2)", NUMBER),
        ("a.js", "function f(a)", {"kind": "guess", "name": "a"}),
    ],
)
def test_the_type_of_a_parameter(file, head, shape):
    examiner, fix = examine(file, head + " { return g(a); }", "g(a)", "h(a)")
    program = examiner.explore(Evidence.CALLS, examiner.subjects(Evidence.CALLS, [fix]), [])
    [function] = program.request["explore"][0]["functions"].values()
    assert function["parameters"][0]["shape"] == shape


AWKWARD = b"""\
"use strict"
const seen = []
seen.length < 1 && seen.push("no semicolon")
class A { constructor(...given) { this.given = given } }
class B extends A { late = () => this.given; constructor(x) { super(x); if (!x) return } }
const curried = ({ a, b: [c] = [1], ...rest }) => d => ({ a, c, d, rest })
function* counts() { "use strict"; return(yield 1, yield) }
function twice() { function f() { return 1 } function f() { return 2 } return f() }
function empty() {}
const named = async function () { try { return await 1 } finally { seen.push("finally") } }
function choose(n) { switch (n) { case 1: case 2: return n > 1 ? "b" : "a"; default: do n--; while (n > 0) } }
named().then((one) => console.log(one, seen, new B(1).late(), curried({ a: 1, z: 2 })(3), [...counts()]))
console.log(twice(), empty(), named.name, curried.length, choose(2), choose(3))"""


def test_marks_and_wrappers_leave_a_program_as_it_is():
    module = parse("a.js", AWKWARD)
    marks = Marks(module, 0)
    guide(module, marks)
    subjects = {"a.js": {}} | {each.subject: {} for each in module.functions.values()}
    instrumented = watched("a.js", marked(AWKWARD, marks.placed), subjects)

    plain, other = (
        subprocess.run(["node"], input=each, capture_output=True) for each in (AWKWARD, instrumented)
    )

    assert instrumented.count(b".enter(") == len(subjects) - 1
    assert (other.stdout, other.stderr) == (plain.stdout, b"")
