import json

import pytest

from fixhunt.languages.registry import language_named
from fixhunt.project import Project
from tests.projects import write

LAZY = "from __future__ import annotations\n"
PYTHON_37 = {"setup.cfg": "[options]\npython_requires = >=3.7\n"}


def warnings(folder, declared, file, after, before=""):
    language = language_named("python" if ".py" in file else "javascript")
    project = Project.at(write(folder, declared))
    oldest = language.oldest_runtime(project)
    by_line = oldest.too_new(file, before.encode(), after.encode()) if oldest else {}
    return [oldest.shortfall(feature) for feature in by_line.values()]


@pytest.mark.parametrize(
    "declared",
    [
        PYTHON_37,
        {"pyproject.toml": b'\xef\xbb\xbf[project]\r\nrequires-python = "!=3.0.*, >= 3.7, <4"\r\n'},
        {"pyproject.toml": '[tool.poetry.dependencies]\npython = "^3.7"'},
        {"setup.py": "setup(python_requires='~=3.7', version='2.1')"},
        {"setup.py": '"Programming Language :: Python :: 3.10",\n"Programming Language :: Python :: 3.7"'},
    ],
)
def test_the_oldest_python_is_read_wherever_it_is_declared(tmp_path, declared):
    assert warnings(tmp_path, declared, "a.py", "def f(a: int | None): ...") == [
        f"`X | Y` as a type needs Python 3.10, but {next(iter(declared))} declares support for 3.7"
    ]


@pytest.mark.parametrize(
    ("source", "needs"),
    [
        ("def f(a: list[int]): ...", "3.9"),
        (LAZY + "def f(a: list[int] | None): ...", None),
        (LAZY + "Alias = str | bytes", "3.10"),
        (LAZY + "from collections.abc import Iterable\nAlias = Iterable[int]", "3.9"),
        ("def f():\n    a: list[int] = []", None),
        ("if TYPE_CHECKING:\n    Alias = str | bytes", None),
        ("flags = a | b[0]  # zip(strict=True)", None),
        ("isinstance(a, A | B)", "3.10"),
        ("zip(a, b, strict=False)", "3.10"),
        ("import datetime as dt\ndt.UTC", "3.11"),
        ("def f():\n    global dt\n    import datetime as dt\ndef g():\n    dt.UTC", "3.11"),
        ("def f():\n    from a import zip\nzip(a, b, strict=False)", "3.10"),
        ("from datetime import UTC", "3.11"),
        ("with (\n    a as b,\n    c,\n):\n    pass", "3.9"),
        ("type A = int", "3.12"),
        ("a = f'{b}'", None),
    ],
)
def test_python_features(tmp_path, source, needs):
    found = warnings(tmp_path, PYTHON_37, "a.py", source)
    assert [text.split("needs Python ")[1].split(",")[0] for text in found] == [needs] * bool(needs)


@pytest.mark.parametrize(
    ("before", "after"),
    [
        ("from typing import Iterable\n", "from collections.abc import Iterable\n"),
        (LAZY + "from collections.abc import Iterable\n", "from collections.abc import Iterable\n"),
    ],
)
def test_a_changed_import_makes_an_unchanged_line_too_new(tmp_path, before, after):
    use = "def f(a: Iterable[int]): ..."
    [warning] = warnings(tmp_path, PYTHON_37, "a.py", after + use, before + use)
    assert "needs Python 3.9" in warning


def test_no_warning_without_a_declaration_or_for_what_the_file_had(tmp_path):
    assert warnings(tmp_path, {}, "a.py", "a: list[int]") == []
    assert warnings(tmp_path, PYTHON_37, "a.py", "a: list[int]\nb: set[int]", "a: list[int]") == []


@pytest.mark.parametrize(
    ("engines", "file", "source", "needs"),
    [
        (">= 0.4", "a.js", "let a", "4"),
        ("^12.22.0 || >=14", "a.js", "a?.b", "14"),
        (">=12", "a.ts", "a?.b", None),
        (">=14", "a.ts", "a.at(-1)", "16.6"),
        (">=16", "a.js", "Object.hasOwn(a, b)", "16.9"),
        (">=16.9.0", "a.js", "Object.hasOwn(a, b)", None),
        ("14.x", "a.js", "require('node:fs')", "14.18"),
        (">=12", "a.js", "a = 'b?.c' // d.at(1)", None),
        (">=8", "a.js", "class A { b = 1 }", "12"),
        (">=8", "a.js", "class A { b(c = 1) { this.d = c } }", None),
        (">=4", "a.js", "function a(b = 1) {}", "6"),
        (">=14", "a.js", "class A { static { b() } }", "16.11"),
        (">=0.10", "a.js", "a = {b}", "4"),
        (">=0.10", "a.js", "a = {b() {}}", "4"),
        (">=0.10", "a.js", "a = {b: b, of: function () { c(d[0], e) }}", None),
        (">=8", "a.js", "a = /(?<b>c)/", "10"),
        (">=8", "a.js", "a = 10n", "10.4"),
        ("*", "a.js", "a?.b", None),
    ],
)
def test_javascript_features(tmp_path, engines, file, source, needs):
    found = warnings(tmp_path, {"package.json": json.dumps({"engines": {"node": engines}})}, file, source)
    assert [text.split("needs Node.js ")[1].split(",")[0] for text in found] == [needs] * bool(needs)


@pytest.mark.parametrize(
    ("before", "after", "feature"),
    [
        ("def f(): pass", "def f() -> None: pass", "a function annotation"),
        ("def f(a): pass", "def f(*, a): pass", "a keyword-only parameter"),
        ("a + [b]", "[*a, b]", "unpacking in a list, tuple, set or dict"),
        ("raise A", "raise A from None", "`raise … from`"),
        ("super(A, a).f()", "super().f()", "`super()` without arguments"),
        ("class A(object): pass", "class A: pass", "a new-style class without a base"),
        ("from __future__ import division\n1 / 2", "1 / 2", "doing without `division`"),
        ("f(\n    **a\n)", "f(\n    **a,\n)", "a comma after `*args` or `**kwargs`"),
        ("def f(\n    *a\n): pass", "def f(\n    *a,\n): pass", "a comma after `*args` or `**kwargs`"),
        ("def f(a): return g(*a)", "def f(a):\n    return g(*a, b=1)", None),
    ],
)
def test_what_python_2_lacks(tmp_path, before, after, feature):
    found = warnings(tmp_path, {"setup.py": "setup(python_requires='>=2.7')"}, "a.py", after, before)
    assert [text.partition(" needs ")[0] for text in found] == [feature] * bool(feature)
