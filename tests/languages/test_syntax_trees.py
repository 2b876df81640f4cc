import pytest

from fixhunt.domain.fix import Edit
from fixhunt.languages.registry import language_named
from tests.languages.running import fix_at

LANGUAGES = {"rb": "ruby", "cpp": "cpp"}


def is_same(suffix, before, after):
    source = before.encode()
    edit = Edit(0, len(source), after.encode()).trimmed(source)
    fix = fix_at(f"a.{suffix}", edit.start, edit.end, edit.text)
    return bool(language_named(LANGUAGES.get(suffix, "javascript")).same_syntax_tree(fix.file, source, [fix]))


@pytest.mark.parametrize(
    "case",
    [
        ("js", "\ufeffa = 1;\r\nb = '😀';\r\n", '\ufeffa = 1\r\nb = "😀"\r\n'),
        ("js", "f('it\\'s')", 'f("it\'s")'),
        ("js", "f([1, 2], {a})", "f([1, 2,], {\n  a,\n},)"),
        ("js", "x = (a * b) + (c)", "x = a * b + c"),
        ("js", "f(x => x) // one", "f((x) => x) // One more"),
        ("js", "function f() {};", "function f() {}"),
        ("ts", "interface A { a: 1, b: 2 }\nf(x => x)", "interface A { a: 1; b: 2; }\nf((x) => x)"),
        ("tsx", "<a b='c' />", '<a b="c"/>'),
        ("cpp", "int  f(){return 1;}", "int f() { return 1; } // one"),
        ("rb", "puts( 'a' )", 'puts("a") # one'),
    ],
)
def test_layout(case):
    assert is_same(*case)


@pytest.mark.parametrize(
    "case",
    [
        ("js", "a = b;\n(c)()", "a = b\n(c)()"),
        ("js", "a = b;\n[c] = d", "a = b\n[c] = d"),
        ("js", "if (a); b()", "if (a) b()"),
        ("js", "for (a;;) {}", "for (;a;) {}"),
        ("js", "function f() { return (\n1) }", "function f() { return \n1 }"),
        ("js", "function f() { return 1 }", "function f() { return /*\n*/ 1 }"),
        ("js", "('use strict'); a", "'use strict'; a"),
        ("js", ";'use strict'; a", "'use strict'; a"),
        ("js", "x = [1,,]", "x = [1,]"),
        ("js", "x = [,]", "x = []"),
        ("js", "(a + b) * c", "a + b * c"),
        ("js", "(a?.b).c", "a?.b.c"),
        ("js", "new (a())()", "new a()()"),
        ("js", "(0, a.b)()", "(a.b)()"),
        ("js", "x = 'a b'", "x = 'a  b'"),
        ("js", "x = `a ${b}`", "x = `a${b}`"),
        ("js", "x = /a b/", "x = /ab/"),
        ("js", "a = 1; let let let", "a = 1 ; let let let"),
        ("jsx", "<a><b/> <b/></a>", "<a><b/><b/></a>"),
        ("jsx", "/** @jsx h */ <a/>", "/** @Jsx h */ <a/>"),
        ("ts", "let a: (b | c)[]", "let a: b | c[]"),
        ("vue", "a;", "a"),
        ("cpp", "#define A (x)\n", "#define A(x)\n"),
        ("cpp", 'auto s = "a b";', 'auto s = "ab";'),
        ("rb", "puts 'a\\n'", 'puts "a\\n"'),
        ("rb", "puts '#{a}'", 'puts "#{a}"'),
        ("rb", "a = 1\n", "# frozen_string_literal: true\na = 1\n"),
        ("rb", "a = <<X\n b\nX\n", "a = <<X\n  b\nX\n"),
    ],
)
def test_more_than_layout(case):
    assert not is_same(*case)


def test_one_semicolon_that_matters_among_many():
    source = b"a;\n" * 500 + b"(b);\n" + b"a;\n" * 500
    fixes = [fix_at("a.js", at, at + 1, b"") for at, byte in enumerate(source) if byte == ord(";")]
    assert set(fixes) - language_named("javascript").same_syntax_tree("a.js", source, fixes) == {fixes[499]}
